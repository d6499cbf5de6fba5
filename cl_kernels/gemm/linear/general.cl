/* fused_linear and block_linear, the `general` variant, which suits every layout and type. A
 * work-item computes one element of the output, or one texel of an image, by compensated sums.
 *
 * The options are those of the included files. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/gemm/linear/fusions.cl"

/* An input's element in the output's row `index`, at `place` along the last axis. A vector has a
 * stride of 0 on all other axes. */
#define NUMBER_IN_ROW(operand, args, index, place)                                                 \
    LOAD_NUMBER(operand, JOIN(input, operand),                                                     \
                address_in_row(&(args)->general.views[operand], index, place),                     \
                &(args)->general.numbers)

INLINE float weight_at(INPUT(OPERAND_WEIGHTS) weights, const linear_args *args, int n, int k) {
    const view_args *view = &args->general.views[OPERAND_WEIGHTS];
    int row = view->offset + offset_along(view, RANK - 2, n);
#define STORED(place) LOAD_ONE(OPERAND_WEIGHTS, weights, row + offset_along(view, RANK - 1, place))
#if BLOCK_BITS
    return weight_in(STORED(word_of_term(k)), field_of_term(k), STORED(header_of_term(k)),
                     STORED(header_of_term(k) + HEADER_WORDS - 1));
#else
    return decode(OPERAND_WEIGHTS, STORED(k), &args->general.numbers);
#endif
}

INLINE float factor_of_row(INPUT(OPERAND_X) input1, const linear_args *args, const int *index) {
    partial squares = partial_of_nothing();
    ROLLED(int k = 0; k < args->depth; k++) {
        float x = NUMBER_IN_ROW(OPERAND_X, args, index, k);
        squares = merge(squares, partial_of(x * x, 0));
    }
    return norm_factor(squares.value, args->depth, &args->general.numbers);
}

/* The sum by row n of the weights, with its bias. */
INLINE float side_at(EACH_INPUT(DECLARE_INPUT) const linear_args *args, const int *index,
                     float factor, int n) {
    partial sum = partial_of_nothing();
    ROLLED(int k = 0; k < args->depth; k++) {
        float x = NUMBER_IN_ROW(OPERAND_X, args, index, k);
#if NORMALIZES
        x = x * factor * NUMBER_IN_ROW(OPERAND_EXTRA, args, index, k);
#endif
        sum = merge(sum, partial_of(x * weight_at(input2, args, n, k), 0));
    }
#if HAS_BIAS
    return sum.value + NUMBER_IN_ROW(OPERAND_BIAS, args, index, n);
#else
    return sum.value;
#endif
}

KERNEL gemm_linear_general(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) linear_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        float first = 0, last = 0, extra = 0;
        if (out.is_element) {
            float factor = NORMALIZES ? factor_of_row(input1, &args, out.index) : 1;
            ROLLED(int side = 0; side < SIDES; side++) {
                last = side_at(EACH_INPUT(PASS_INPUT)(&args), out.index, factor,
                               side * args.columns + out.index[RANK - 1]);
                first = side == 0 ? last : first;
            }
#if HAS_EXTRA
            extra = NUMBER_AT(OPERAND_EXTRA, input4, &args.general, out.index);
#endif
        }
        put_result(
            output, &args.general, &out,
            finish_sum(gated(first, last), extra, &args.general.numbers, out.is_element, &seen));
    }
    REPORT_PEAKS(seen);
}
