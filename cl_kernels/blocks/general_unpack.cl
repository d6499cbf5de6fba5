/* unpack_blocks, the `general` variant, which suits every layout. A work-item makes one weight, or
 * one texel of an image.
 *
 * The options are those of the included files. */
#include "cl_kernels/blocks/args.h"
#include "cl_kernels/common/blocks.cl"
#include "cl_kernels/common/general_output.cl"

KERNEL blocks_general_unpack(OUTPUT output, INPUT(1) input, blocks_args args) {
    EACH_RESULT(out, &args.general) {
#define WORD_AT(place) LOAD_ONE(1, input, address_in_row(&args.general.views[1], out.index, place))
        int term = out.index[RANK - 1], header = header_of_term(term);
        float weight = 0;
        if (out.is_element)
            weight = weight_in(WORD_AT(word_of_term(term)), field_of_term(term), WORD_AT(header),
                               WORD_AT(header + HEADER_WORDS - 1));
        put_result(output, &args.general, &out, finish(weight, &args.general.numbers));
    }
}
