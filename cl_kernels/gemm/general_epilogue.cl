/* The last step of the products' kernels that make one result at a time. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/gemm/epilogue.cl"

/* Comes before put_sum() in a kernel that may store through a shuffle. */
INLINE void scatter_result(const scatter_args *scatter, result *here) {
#ifdef SCATTERS
    here->displacement = scattered(scatter, here->index[1]);
#endif
}

INLINE void put_sum(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const general_args *map, result *here,
                    total sum, peaks *seen) {
    const numbers_args *numbers = &map->numbers;
    summed bias = 0;
    number fourth = 1;
#if HAS_BIAS
    int address = address_of(&map->views[OPERAND_BIAS], here->index);
    bias = here->is_element ? decode_bias(LOAD_ONE(OPERAND_BIAS, input3, address), numbers) : 0;
    sum = add_to_total(sum, bias);
#endif
#if HAS_FOURTH
    fourth = here->is_element ? NUMBER_AT(OPERAND_EXTRA, input4, map, here->index) : 0;
#endif
    put_result(output, map, here,
               finish_sum(sum, ending_of(fourth, bias, numbers), numbers,
                          here->is_element && TEAM_MEMBER == 0, seen));
}
