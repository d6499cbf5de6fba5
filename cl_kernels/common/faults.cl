/* Lets a kernel tell the host that halves cannot hold a tensor. A peak is the largest magnitude
 * among some results. A work-item starts a `peaks` as NO_PEAKS, raises it with each result, and
 * ends with REPORT_PEAKS(). The elementwise, GEMM and norm kernels do that, and
 * host/runtime/faults/sites.h describes the host's side.
 *
 * Options:
 *   REPORTS  defined if the launch reports. Otherwise all of this compiles to nothing. */
#include "cl_kernels/common/element.cl"
#include "cl_kernels/common/fault_args.h"

/* Ends a kernel's parameter list, after `args`, with the status buffer and this launch's slot in
 * it. */
#ifdef REPORTS
#define DECLARE_STATUS , global fault_report *status, fault_args faults
#else
#define DECLARE_STATUS
#endif

/* The maxima that a work-item has seen so far, each encoded as a level (see ZERO_LEVEL). */
typedef struct {
    word peak; /* the largest finite magnitude among its results, before they were rounded */
    /* The condition number: by how much the op multiplies the relative error of its input. */
    word condition;
} peaks;

#define NO_PEAKS ((peaks){(word)0, (word)0})

/* A level is a float's bits, shifted left to drop the sign, with 1 added to the exponent. Levels
 * order as magnitudes do, so one integer maximum keeps a peak. An infinity or a NaN is no fault of
 * halves, since f32 would have it too, and the addition wraps it to below the level of zero. */
#define ZERO_LEVEL (1U << 24)

/* Raises *peak to `level` in the lanes where `is_counted` is true. */
INLINE void raise_level(word *peak, word level, whole is_counted) {
#ifdef REPORTS
    *peak = max(*peak, is_counted ? level : 0);
#endif
}

INLINE void raise_peak(word *peak, real value, whole is_counted) {
    raise_level(peak, (AS(uint, value) << 1) + ZERO_LEVEL, is_counted);
}

/* ALL_LANES is a `whole` that is true in every lane. */
#ifdef IS_SCALAR
#define ALL_LANES 1
#define largest_lane(lanes) (lanes)
#else
#define ALL_LANES ((whole)-1)

INLINE uint largest_lane(word lanes) {
    uint8 eight = max(lanes.lo, lanes.hi);
    uint4 four = max(eight.lo, eight.hi);
    return max(max(four.x, four.y), max(four.z, four.w));
}
#endif

/* The magnitude that the highest lane's level stands for. */
INLINE float magnitude_at(word levels) {
    return as_float((max(largest_lane(levels), ZERO_LEVEL) - ZERO_LEVEL) >> 1);
}

/* Raises the launch's report to this work-item's maxima. A peak that is too large is rare, so any
 * work-item that sees one reports it. The host also needs ordinary peaks, to tell whether a whole
 * tensor is too small for halves. Only a sample of work-items reports those, so that thousands do
 * not queue for one atomic word. Multiplying a work-item's number by 2^32 / the golden ratio
 * scatters the sample evenly. */
INLINE void report_peaks(global fault_report *report, uint sampling, const peaks *seen) {
    const uint golden_ratio = 0x9e3779b1;
    float peak = magnitude_at(seen->peak), condition = magnitude_at(seen->condition);
    if (peak > SAFE_PEAK || (uint)get_global_id(0) * golden_ratio <= sampling)
        atomic_max(&report->peak, as_uint(peak));
    if (condition > SAFE_CONDITION)
        atomic_max(&report->condition, as_uint(condition));
}

/* The last statement of a kernel whose parameters end in DECLARE_STATUS. */
#ifdef REPORTS
#define REPORT_PEAKS(seen) report_peaks(status + faults.report, faults.sampling, &(seen))
#else
#define REPORT_PEAKS(seen)
#endif
