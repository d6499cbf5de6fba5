/* Checks the format of weights by blocks, and tells it to the kernels. */
#include "ops/core/blocks/format.h"

#include <inttypes.h>

#include "base/type.h"

weft_status weft_check_block_format(const weft_call *call) {
    int64_t bits = weft_arguments_integer(&call->arguments, "bits");
    int64_t size = weft_arguments_integer(&call->arguments, "block");
    if (bits != 2 && bits != 4 && bits != 8)
        return WEFT_REFUSE("bits=%" PRId64 " must be 2, 4 or 8", bits);
    if (size > WEFT_LARGEST_BLOCK)
        return WEFT_REFUSE("block=%" PRId64 " must be at most %d", size, WEFT_LARGEST_BLOCK);
    return WEFT_OK;
}

weft_status weft_check_packed_rows(const weft_call *call, int input, const char *name,
                                   int64_t weights) {
    WEFT_TRY(weft_check_block_format(call));
    const weft_description *packed = &call->inputs[input];
    weft_block_format format = weft_block_format_of(&call->arguments);
    if (packed->type != WEFT_I32)
        return WEFT_REFUSE("%s is %s, and must be the i32 words that pack_blocks gives", name,
                           weft_type_of(packed->type)->name);
    int64_t words = weft_block_row_words(format, weights);
    if (packed->shape.rank < 1 || weft_shape_size_from_end(&packed->shape, 1) != words)
        return WEFT_REFUSE("%s is %s, and a row of %" PRId64 " weights has %" PRId64
                           " words at bits=%d block=%d header=%s; give the format that "
                           "pack_blocks was given",
                           name, weft_shape_text(&packed->shape).text, weights, words, format.bits,
                           format.size, weft_block_headers[format.header]);
    return WEFT_OK;
}

void weft_add_block_options(const weft_call *call, weft_text *options) {
    weft_block_format format = weft_block_format_of(&call->arguments);
    if (format.bits)
        weft_text_add(options, " -DBLOCK_BITS=%d -DBLOCK_TERMS=%d -DBLOCK_HEADER=header_%s",
                      format.bits, format.size, weft_block_headers[format.header]);
}
