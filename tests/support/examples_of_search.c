/* Worked examples of sorting, non-maximum suppression, nonzero and the scatters. */
#include "support/examples.h"

/* The IoU of boxes 0 and 1 is 1/2, of 1 and 2 it is 3/4, and of 0 and 2 it is 1/4. Box 3 is box 0,
 * given by its other corners. */
#define BOXES "0 0 1 2  0 0 1 4  0 1 1 4  1 0 0 2"

const example search_examples[] = {
    {"argsort 6", {"2 nan -0 0 -inf 2"}, "6:i64", "4 2 3 0 5 1"},
    {"argsort 6 descending=1", {"2 nan -0 0 -inf 2"}, "6:i64", "1 0 5 2 3 4"},
    {"argsort 3x2:i8 axis=0 k=2", {"5 -1 -7 -1 0 -2"}, "2x2:i64", "1 2 2 0"},
    {"argsort 4:i64", {"4294967297 -1 4294967296 4294967295"}, "4:i64", "1 3 2 0"},
    {"sort 2x3 descending=1", {"1 7 7 9 -2 3"}, "2x3:f32; 2x3:i64", "7 7 1 9 3 -2; 1 2 0 0 2 1"},
    {"top_k 5 k=3", {"4 9 4 1 4"}, "3:f32; 3:i64", "9 4 4; 1 0 2"},
    {"top_k 5:u8 k=2 largest=0", {"4 200 4 1 4"}, "2:u8; 2:i64", "1 4; 3 0"},

    {"nms 4x4 4 iou_threshold=0.5", {BOXES, "4 3 2 1"}, "4:i64", "0 1 -1 -1"},
    {"nms 4x4 4 iou_threshold=0.4", {BOXES, "4 3 2 1"}, "4:i64", "0 2 -1 -1"},
    {"nms 4x4 2x4 most=3 score_threshold=1",
     {BOXES, "1 1 2 2  5 nan 5 5"},
     "2x3:i64",
     "2 3 -1  0 2 -1"},
    {"nms 2x4 2 centered=1 iou_threshold=0.3", {"0 0 2 2  1 0 2 2", "1 2"}, "2:i64", "1 -1"},

    {"nonzero_padded 2x2", {"0 nan -0 3"}, "2x4:i64", "0 1 -1 -1  1 1 -1 -1"},
    {"nonzero 2x3:i32", {"0 5 0 -1 0 2"}, "2x3:i64", "0 1 1  1 0 2"},
    {"nonzero 3:bool", {"0 0 0"}, "1x0:i64", ""},
    {"compress 3x2 2:bool axis=0", {NULL, "0 1"}, "1x2:f32", "2 3"},
    {"compress 3x2 5:bool", {NULL, "0 1 0 0 1"}, "2:f32", "1 4"},

    {"gather_nd 2x3 2x2:i64", {NULL, "1 0  0 -1"}, "2:f32", "3 2"},
    {"gather_nd 2x2x2 2x1:i32 batch_axes=1", {NULL, "1 0"}, "2x2:f32", "2 3 4 5"},
    {"gather_nd 2x3 2x1:i32 outside=zero", {NULL, "2 1"}, "2x3:f32", "0 0 0 3 4 5"},
    {"scatter_nd 3x2 3x1:i64 3x2", {NULL, "2 0 -1", "6 7 8 9 10 11"}, "3x2:f32", "8 9 2 3 10 11"},
    {"scatter_nd 3 3x1:i32 3 reduction=mul", {NULL, "2 1 2", "3 4 5"}, "3:f32", "0 4 30"},
    /* Added in any other order, the 1 would be rounded away. */
    {"scatter_nd 1 3x1:i32 3 reduction=add", {"0", "0 0 0", "1e9 -1e9 1"}, "1:f32", "1"},
    {"scatter_elements 2x3 2x2:i32 2x2 axis=1 reduction=max",
     {NULL, "0 0 -1 1", "7 6 1 9"},
     "2x3:f32",
     "7 1 2 3 9 5"},
    {"scatter_elements 2:i64 2:i64 2:i64 reduction=add",
     {"0 4294967295", "1 1", "1 2"},
     "2:i64",
     "0 4294967298"},
    {"scatter_elements 3 2:i64 2 outside=skip", {NULL, "3 1", "8 9"}, "3:f32", "0 9 2"},
    {"tensor_scatter 2x3x1 2:i64 2x2x1", {NULL, "1 0", "6 7 8 9"}, "2x3x1:f32", "0 6 7 8 9 5"},
    {"tensor_scatter 4 scalar:i32 2 axis=0 outside=skip", {NULL, "-1", "8 9"}, "4:f32", "9 1 2 3"},
    {"tensor_scatter 2x3 2:i64 2x2 axis=1 outside=wrap",
     {NULL, "5000000000 -2", "6 7 8 9"},
     "2x3:f32",
     "7 1 6 3 8 9"},
    {NULL},
};
