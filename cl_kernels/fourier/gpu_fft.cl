/* dft and stft: the `fft` variant on a GPU. A work-group loads a batch of transforms into local
 * memory, runs all the stages there, and stores the results, so global memory is crossed once. A
 * transform that is too long for local memory is worked on in the scratch memory.
 *
 * While loading and storing, a work-item stays with one transform. Its neighbours have the next
 * samples or the next transforms, whichever lie closer in x.
 *
 * Options, besides those of fourier/stockham.cl:
 *   CAPACITY  the elements in each of the two local arrays; 0 if they are in the scratch memory */
#include "cl_kernels/fourier/stockham.cl"

/* Mesa 22 loses stores of floats through a pointer that was declared to point at structs. */
#if IS_STAGED || !CAPACITY
#define DECLARE_SCRATCH global float *scratch,
#else
#define DECLARE_SCRATCH
#endif

#define FENCE (CAPACITY ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE)

/* Work-groups with arrays in the scratch memory are few, so they take several transforms in turn.
 * The others take one batch. Without the loop, no registers hold what finds a transform. */
#if CAPACITY
#define EACH_BATCH(batch, group, args) int batch = (group);
#else
#define EACH_BATCH(batch, group, args)                                                             \
    ROLLED(int batch = (group); batch < (args).transform_count; batch += (args).group_count)
#endif

KERNEL fourier_gpu_fft(OUTPUT output, EACH_INPUT(DECLARE_INPUT) DECLARE_SCRATCH fourier_args args) {
    int group = get_global_id(0) / GROUP_SIZE, shift = CAPACITY ? args.batch_shift : 0;
    int size = args.length << shift;
#if CAPACITY
    local element arrays[2 * CAPACITY];
#else
    global element *arrays = (global element *)scratch + group * 2 * size;
#endif
    uint item = get_local_id(0), step = GROUP_SIZE >> shift;
    int in_batch = args.is_interleaved ? item & ((1 << shift) - 1) : item / step;
    int start = args.is_interleaved ? item >> shift : item % step;
    EACH_BATCH(batch, group, args) {
        int transform = (batch << shift) + in_batch, from = 0;
        transform_place place = place_of(&args, transform);
        ROLLED(int n = start; n < args.length; n += step) {
            float2 sample =
                sample_of(EACH_INPUT(PASS_INPUT)(&args), place.x_address, place.first_sample, n);
            arrays[(n << shift) + in_batch] = element_of(sample.x, sample.y);
        }
        barrier(FENCE);
        ROLLED(int span = 1; span < args.length; from = size - from) {
            int radix = next_radix(&args, span);
            run_stage(&args, shift, radix, span, arrays + from, arrays + size - from);
            span *= radix;
            barrier(FENCE);
        }
        int bins = transform < args.transform_count ? args.bins : 0;
        ROLLED(int bin = start; bin < bins; bin += step) {
            element value = arrays[from + (bin << shift) + in_batch];
            store_bin(RESULTS_IN(output, scratch), &args, place.result_address, bin, value.re,
                      value.im);
        }
        barrier(FENCE);
    }
}
