/* How a kernel tells the host of what went wrong: see host/runtime/faults/sites.h. If REPORTS is
 * defined, it takes the status buffer and its place there after its plan. */
#include "cl_kernels/common/element.cl"
#include "cl_kernels/common/fault_args.h"

#ifdef REPORTS
#define DECLARE_STATUS , global fault_report *status, fault_args faults
#else
#define DECLARE_STATUS
#endif

/* What a work-item has seen that decides whether halves can hold a tensor, as levels. */
typedef struct {
    word peak; /* the largest finite magnitude among its results, before they were rounded */
    /* The condition number: by how much the op multiplies the relative error of its input. */
    word condition;
} peaks;

#define NO_PEAKS ((peaks){(word)0, (word)0})

/* A level is a float's bits without the sign and with 1 more in the exponent, so that one integer
 * maximum keeps a peak. An infinity or a NaN, which would be one in f32 too, wraps to below the
 * level of zero. */
#define ZERO_LEVEL (1U << 24)

INLINE void raise_level(word *peak, word level, whole counts) {
#ifdef REPORTS
    *peak = max(*peak, counts ? level : 0);
#endif
}

INLINE void raise_peak(word *peak, real value, whole counts) {
    raise_level(peak, (AS(uint, value) << 1) + ZERO_LEVEL, counts);
}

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

INLINE float magnitude_at(word levels) {
    return as_float((max(largest_lane(levels), ZERO_LEVEL) - ZERO_LEVEL) >> 1);
}

/* A peak that is too large is rare, and any work-item reports it. To tell whether all of a tensor
 * is too small, the host needs ordinary peaks too, and a scattered sample of work-items gives it
 * those without thousands of them queueing for one word. */
INLINE void report_peaks(global fault_report *report, uint sampling, const peaks *seen) {
    const uint golden_ratio = 0x9e3779b1;
    float peak = magnitude_at(seen->peak), condition = magnitude_at(seen->condition);
    if (peak > SAFE_PEAK || (uint)get_global_id(0) * golden_ratio <= sampling)
        atomic_max(&report->peak, as_uint(peak));
    if (condition > SAFE_CONDITION)
        atomic_max(&report->condition, as_uint(condition));
}

/* A kernel's last statement. */
#ifdef REPORTS
#define REPORT_PEAKS(seen) report_peaks(status + faults.report, faults.sampling, &(seen))
#else
#define REPORT_PEAKS(seen)
#endif
