/* A tensor as a case writes it: a file or a shape, and then its tags. */
#ifndef WEFT_HARNESS_CASES_OPERAND_H
#define WEFT_HARNESS_CASES_OPERAND_H

#include "harness/cases/random_data.h"

/* What scale=FILE and qaxis= say. The tensor's own scale is then 1. */
typedef struct {
    const char *path;
    bool has_axis;
    int axis;
} weft_channel_scales;

typedef struct {
    const char *path;              /* NULL for a shape */
    weft_description description;  /* what is not tagged stays at its default until it is bound */
    bool is_view;                  /* a window of a larger, poisoned tensor */
    bool is_mixed;                 /* its random floats differ widely in magnitude */
    bool is_extreme;               /* its random data has NaN, infinities and the widest integers */
    bool is_constant, is_variable; /* as tagged; untagged, only weights are constant */
    bool is_filled;                /* with `value` */
    double value;
    bool is_integer; /* `value` was written in digits, and `integer` has all 64 bits of it */
    int64_t integer;
    weft_channel_scales scales; /* until the case has taken them */
    bool has_steps;             /* of such scales, so its file must hold integers */
    weft_array array;           /* its elements. For a path, the caller loads them. */
} weft_operand;

/* Whether the word starts with a shape or with the path of a file that exists. */
bool weft_operand_matches(char *word);
/* These cut the text up in place, and `path` points into it. */
weft_status weft_operand_parse(char *word, weft_operand *operand);
/* With NULL for `scales`, it refuses those. */
weft_status weft_result_tags_parse(char *tags, weft_description *result,
                                   weft_channel_scales *scales);

/* The tagged type, unless a scale comes between a file's numbers and its elements. */
static inline weft_type weft_plain_type(const weft_description *tags) {
    return weft_is_quantized(tags->quantization) ? WEFT_DEFAULT_TYPE : tags->type;
}

/* Settles what the tags left open, and gives a loaded array the type of its tag. */
weft_status weft_operand_complete(weft_operand *operand, bool channels_last);
/* Makes the elements of one that is a shape. */
weft_status weft_operand_fill(weft_operand *operand, weft_data_kind kind, uint64_t seed);

#endif
