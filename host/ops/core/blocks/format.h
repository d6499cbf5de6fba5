/* What the ops on weights by blocks (base/blocks.h) share: their parameters, the checks of those,
 * and the options of cl_kernels/common/blocks.cl. */
#ifndef WEFT_OPS_CORE_BLOCKS_FORMAT_H
#define WEFT_OPS_CORE_BLOCKS_FORMAT_H

#include "base/blocks.h"
#include "base/text/text.h"

/* Three entries of a row's `parameters`. */
#define WEFT_BLOCK_PARAMETERS                                                                      \
    {"bits", "of a weight: 2, 4 or 8", WEFT_INTEGER, WEFT_POSITIVE, .fallback = 4},                \
        {"block", "the weights that share a scale", WEFT_INTEGER, WEFT_POSITIVE, .fallback = 32},  \
    {                                                                                              \
        "header", "what a block stores: its scale, or a pair of its scale and zero point",         \
            WEFT_CHOICE, .choices = weft_block_headers                                             \
    }

/* For an op's `infer`: refuses a format that no kernel reads. */
weft_status weft_check_block_format(const weft_call *call);
/* Also refuses an input that is not packed rows of that many weights. `name` is for the message. */
weft_status weft_check_packed_rows(const weft_call *call, int input, const char *name,
                                   int64_t weights);
/* Adds nothing if the op has no blocks. */
void weft_add_block_options(const weft_call *call, weft_text *options);

#endif
