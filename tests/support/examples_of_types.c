/* Worked examples of conversions, integer arithmetic and quantization. */
#include "support/examples.h"

const example type_examples[] = {
    /* Plain integers wrap in their own type. */
    {"add 2:u8 2:u8", {"200 1", "100 2"}, "2:u8", "44 3"},
    {"add 2:u8 2:u8 to=i32", {"200 1", "100 2"}, "2:i32", "44 3"},
    {"sub 2:i8 2:i8 then=relu", {"-100 100", "100 -100"}, "2:i8", "56 0"},
    {"mul 2:i32 2:i32", {"65536 16777217", "32768 3"}, "2:i32", "-2147483648 50331651"},
    {"div 4:i32 4:i32", {"-7 7 5 -2147483648", "2 -2 0 -1"}, "4:i32", "-3 -3 0 -2147483648"},
    {"pow 6:i8 6:i8", {"3 2 -1 -1 1 0", "5 -1 -3 -2 -9 0"}, "6:i8", "-13 0 -1 1 1 1"},
    {"prelu 2:i8 2:i8", {"-100 5", "2 2"}, "2:i8", "56 5"},
    {"neg 2:u8", {"1 0"}, "2:u8", "255 0"},
    {"abs 2:i8", {"-128 -5"}, "2:i8", "-128 5"},
    {"clip 3:u8 min=-5 max=1000", {"0 7 255"}, "3:u8", "0 7 255"},
    {"sqrt 2:i32", {"9 2"}, "2:f32", "3 1.41421356", ROUNDED},

    /* An activation after a conversion sees the converted number, so it does not wrap. */
    {"convert 2:u8 to=f32 then=neg", {"1 255"}, "2:f32", "-1 -255"},
    {"convert 2:i8 to=i32 then=abs", {"-128 5"}, "2:i32", "128 5"},
    {"convert 2:u8 to=f32 then=clip:min=0.5", {"0 3"}, "2:f32", "0.5 3"},

    /* A change of type keeps the number. */
    {"convert 6 to=f16",
     {"2049 2051 65519 65520 3e-8 nan"},
     "6:f16",
     "2048 2052 65504 inf 0x1p-24 nan"},
    {"convert 6 to=i8", {"-2.9 2.9 200 -inf nan -0.5"}, "6:i8", "-2 2 127 -128 0 0"},
    {"convert 4 to=i32", {"3e9 -3e9 nan 16777216"}, "4:i32", "2147483647 -2147483648 0 16777216"},
    {"convert 4 to=i64",
     {"1e30 -inf nan 0x1p40"},
     "4:i64",
     "9223372036854775807 -9223372036854775808 0 1099511627776"},
    {"convert 4 to=bool", {"0 -0 0.25 nan"}, "4:bool", "0 0 1 1"},
    {"convert 3:i32 to=u8", {"-1 256 7"}, "3:u8", "0 255 7"},
    {"convert 2:i32 to=f32", {"16777217 16777219"}, "2:f32", "16777216 16777220"},
    {"convert 3:i64 to=i32",
     {"4294967297 -4294967297 16777217"},
     "3:i32",
     "2147483647 -2147483648 16777217"},
    {"convert 2:i64 to=bool", {"4294967296 0"}, "2:bool", "1 0"},
    {"convert 1x2x1:i64 to=nchw4c",
     {"9007199254740993 -9223372036854775807"},
     "1x2x1:i64",
     "9007199254740993 -9223372036854775807"},

    /* q stands for (q - zero) * scale. */
    {"quantize 7 to=i8:scale=0.5:zero=3",
     {"0.25 0.75 -0.25 1 100 -100 inf"},
     "7:i8",
     "3 5 3 5 127 -128 127"},
    {"quantize_by 2x2 2x1 to=i8:scale=1:zero=1", {"1 -3 1 900", "0.5 4"}, "2x2:i8", "3 -5 1 127"},
    {"dequantize_by 2x2:u8:scale=1:zero=2 2", {"0 1 2 255", "0.5 4"}, "2x2:f32", "-1 -4 0 1012"},
    {"relabel 2:u8:scale=0.5:zero=9 to=u8:scale=2", {"0 200"}, "2:u8", "0 200"},
    {"dequantize 3:u8:scale=0.25:zero=128", {"0 128 255"}, "3:f32", "-32 0 31.75"},
    {"convert 3:u8:scale=0.5:zero=128 to=i8:scale=1:zero=-1", {"129 131 0"}, "3:i8", "-1 1 -65"},
    {"convert 3:i32 to=u8:scale=2:zero=10", {"5 7 -100"}, "3:u8", "12 14 0"},
    {"add 2:u8:scale=0.5:zero=10 2:i8:scale=2:zero=-1", {"12 250", "0 99"}, "2:u8", "16 255"},
    {"relu 2:i8:scale=0.1:zero=-5", {"-20 20"}, "2:i8", "-5 20"},
    {NULL},
};
