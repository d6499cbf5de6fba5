/* How a kernel tells the host of what went wrong: see host/runtime/sites.h. If REPORTS is defined,
 * it takes the status buffer and its place there after its plan. */
#include "cl_kernels/element.cl"
#include "cl_kernels/fault_plans.h"

#ifdef REPORTS
#define DECLARE_STATUS , global fault_report *status, fault_plan faults
#else
#define DECLARE_STATUS
#endif

/* What a work-item has seen that decides whether halves can hold a tensor. */
typedef struct {
    real peak; /* the largest finite magnitude among its results, before they were rounded */
    /* The condition number: by how much the op multiplies the relative error of its input. */
    real condition;
} peaks;

#define NO_PEAKS ((peaks){(real)0, (real)0})

/* An infinity or a NaN would be one in f32 too, so it says nothing about halves. */
INLINE void raise_peak(real *peak, real value, whole counts) {
#ifdef REPORTS
    real magnitude = AS(float, AS(uint, value) & INT_MAX);
    *peak = counts && magnitude < INFINITY && magnitude > *peak ? magnitude : *peak;
#endif
}

#ifdef IS_SCALAR
#define ALL_LANES 1
#define largest_lane(lanes) (lanes)
#else
#define ALL_LANES ((whole)-1)

/* Of floats that are not negative, whose bits are in the same order as they are. */
INLINE float largest_lane(real lanes) {
    uint8 eight = max(as_uint8(lanes.lo), as_uint8(lanes.hi));
    uint4 four = max(eight.lo, eight.hi);
    return as_float(max(max(four.x, four.y), max(four.z, four.w)));
}
#endif

/* A peak that is too large is rare, and any work-item reports it. To tell whether all of a tensor
 * is too small, the host needs ordinary peaks too, and a scattered sample of work-items gives it
 * those without thousands of them queueing for one word. */
INLINE void report_peaks(global fault_report *report, uint sampling, const peaks *seen) {
    const uint golden_ratio = 0x9e3779b1;
    float peak = largest_lane(seen->peak), condition = largest_lane(seen->condition);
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
