/* random_uniform and random_normal: the `rows` variant, for processors. The output is dense and
 * row-major, and a work-item makes a run of it, 16 elements at a time. The input is not read.
 *
 * Options: those of cpu/vectors.cl and random/generator.cl */
#include "cl_kernels/cpu/vectors.cl"
#include "cl_kernels/random/generator.cl"

OUT_OF_LINE void fill_run(int first, global void *output, const random_rows_args *restrict args) {
    int length = min(args->per_item, args->count - first);
    ROLLED(int done = 0; done < length; done += LANES) {
        real value =
            random_number(&args->generator, (uint)(first + done) + as_uint16(LANE_NUMBERS));
        store_masked_vector(output, args->offset + first + done, lanes_below(done, length),
                            CONVERT(WORD, finish(value, &args->numbers)));
    }
}

KERNEL random_cpu_rows(global void *output, global const void *like, random_rows_args args) {
    fill_run(get_global_id(0) * args.per_item, output, &args);
}
