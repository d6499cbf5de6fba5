/* An input as a case writes it: a file or a shape, and then tags after colons, as in
 * 2x3:f16:nhwc. */
#ifndef WEFT_HARNESS_CASES_OPERAND_H
#define WEFT_HARNESS_CASES_OPERAND_H

#include "harness/cases/random_data.h"

/* The tags scale=FILE and qaxis=. With them, the tensor's own scale is 1. */
typedef struct {
    const char *path;
    bool has_axis;
    int axis;
} weft_channel_scales;

typedef struct {
    const char *path;             /* NULL for a shape */
    weft_description description; /* untagged fields are 0 until it is completed */
    bool is_absent;  /* it is written `none`: an optional input of a composite that is left out */
    bool is_view;    /* it is placed as a window of a larger, poisoned tensor */
    bool is_mixed;   /* its random floats differ widely in magnitude */
    bool is_extreme; /* its random data has NaN, infinities and the widest integers */
    bool is_constant, is_variable; /* as tagged; untagged, only weights are constant */
    bool is_filled;                /* every element is `value` */
    double value;
    bool is_integer; /* `value` was written as an integer, which `integer` holds exactly */
    int64_t integer;
    weft_channel_scales scales; /* until weft_channel_scales_add() moves them */
    bool had_channel_scales;    /* it had such scales, so its file must hold integers */
    weft_array array;           /* its elements; for a path, the caller loads them */
} weft_operand;

/* Whether the word starts with a shape or with the path of a file that exists. */
bool weft_word_is_operand(char *word);
/* Both parsers cut the text up in place, and the paths point into it. */
weft_status weft_operand_parse(char *word, weft_operand *operand);
/* Parses what follows `to=`. If `scales` is NULL, it refuses per-channel scales. */
weft_status weft_result_tags_parse(char *tags, weft_description *result,
                                   weft_channel_scales *scales);

/* The type to read a file as: the tagged one, or the default if the file's numbers must first be
 * quantized. */
static inline weft_type weft_plain_type(const weft_description *tags) {
    return weft_is_quantized(tags->quantization) ? WEFT_DEFAULT_TYPE : tags->type;
}

/* Gives a default to whatever the tags left open, and converts a loaded array to the tagged
 * type. */
weft_status weft_operand_complete(weft_operand *operand, bool channels_last);
/* Makes the elements of an operand that was given as a shape. One from a file is left alone. */
weft_status weft_operand_fill(weft_operand *operand, weft_data_kind kind, uint64_t seed);

#endif
