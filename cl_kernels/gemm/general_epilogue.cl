/* Finishes and stores one sum, for the kernels that compute one result at a time: general_conv.cl,
 * general_matmul.cl and split_k_reduction.cl. The options are those of the two included files, of
 * which SCATTERS is defined if a shuffle of the channels is fused. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/gemm/epilogue.cl"

/* Moves a result to where a fused shuffle sends its channel. Call it before put_sum(). */
INLINE void scatter_result(const scatter_args *scatter, result *out) {
#ifdef SCATTERS
    out->displacement = scattered(scatter, out->index[1]);
#endif
}

/* Adds the bias, applies the epilogue or requantizes, and stores the result. */
INLINE void put_sum(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const general_args *general,
                    result *out, total sum, peaks *seen) {
    const numbers_args *numbers = &general->numbers;
    summed bias = 0;
    /* The fourth input is the epilogue's extra input, or the scale of quantized weights. */
    number fourth = 1;
#if HAS_BIAS
    int address = address_of(&general->views[OPERAND_BIAS], out->index);
    bias = out->is_element ? decode_bias(LOAD_ONE(OPERAND_BIAS, input3, address), numbers) : 0;
    sum = add_to_total(sum, SUMMAND_OF(bias));
#endif
#if HAS_FOURTH
    fourth = out->is_element ? NUMBER_AT(OPERAND_EXTRA, input4, general, out->index) : 0;
#endif
    result_bits finished = finish_sum(sum, ending_of(fourth, bias, numbers), numbers,
                                      out->is_element && ITEM_IN_OUTPUT == 0, seen);
    put_result(output, general, out, LOOK_UP(FIFTH_BUFFER, finished, numbers));
}
