/* dft and stft: the `fft` variant on a processor. A work-item takes WORK_LANES transforms at a
 * time, one in each lane of its vectors, so every length is vectorized and nothing is shuffled. Its
 * two arrays are in the scratch memory.
 *
 * Options: those of fourier/stockham.cl */
#include "cl_kernels/fourier/stockham.cl"

OUT_OF_LINE void transform_batch(global void *results,
                                 EACH_INPUT(DECLARE_INPUT) const fourier_args *restrict args,
                                 int first, global element *from) {
    global element *to = from + args->length;
    transform_place places[WORK_LANES];
    ROLLED(int lane = 0; lane < WORK_LANES; lane++) {
        places[lane] = place_of(args, first + lane);
    }
    ROLLED(int n = 0; n < args->length; n++) {
        global float *parts = (global float *)&from[n];
        ROLLED(int lane = 0; lane < WORK_LANES; lane++) {
            float2 sample = sample_of(EACH_INPUT(PASS_INPUT) args, places[lane].x_address,
                                      places[lane].first_sample, n);
            parts[lane] = sample.x;
            parts[WORK_LANES + lane] = sample.y;
        }
    }
    ROLLED(int span = 1; span < args->length;) {
        int radix = next_radix(args, span);
        run_stage(args, 0, radix, span, from, to);
        global element *filled = to;
        to = from;
        from = filled;
        span *= radix;
    }
    int count = min(WORK_LANES, args->transform_count - first);
    ROLLED(int bin = 0; bin < args->bins; bin++) {
        global const float *parts = (global const float *)&from[bin];
        ROLLED(int lane = 0; lane < count; lane++) {
            store_bin(results, args, places[lane].result_address, bin, parts[lane],
                      parts[WORK_LANES + lane]);
        }
    }
}

KERNEL fourier_cpu_fft(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global element *scratch,
                       fourier_args args) {
    int item = get_global_id(0);
    ROLLED(int batch = item; batch <= (args.transform_count - 1) / WORK_LANES;
           batch += args.group_count) {
        transform_batch(RESULTS_IN(output, scratch), EACH_INPUT(PASS_INPUT)(&args),
                        batch * WORK_LANES, scratch + item * 2 * args.length);
    }
}
