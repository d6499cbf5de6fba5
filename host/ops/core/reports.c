/* Makes a kernel report what only it can see: an index outside its axis, or its peak, the largest
 * magnitude among its results, which shows whether halves can hold them. A launch that reports is a
 * site, and has a slot in the device's status buffer. */
#include "ops/core/reports.h"

#include "base/integers.h"

/* The fraction of a launch's work-items that report their peaks even if those are small, in units
 * of 2^-32. Each report costs an atomic operation, so the fraction is just enough to cover about a
 * thousand results. */
static uint32_t reporting_fraction(const weft_problem *problem, int64_t items) {
    enum { SEEN_RESULTS = 1024, FEWEST_ITEMS = 8 };
    int64_t results = weft_max(weft_shape_count(&problem->views[0].shape), 1);
    int64_t sampled = weft_max(SEEN_RESULTS * items / results, FEWEST_ITEMS);
    return sampled >= items ? UINT32_MAX : (uint32_t)(((uint64_t)sampled << 32) / (uint64_t)items);
}

bool weft_call_can_measure(const weft_call *call) {
    const weft_op *op = call->op;
    return (op->family == WEFT_FAMILY_ELEMENTWISE || op->family == WEFT_FAMILY_GEMM ||
            op->family == WEFT_FAMILY_NORM) &&
           call->domain == WEFT_FLOATING && !call->sums_integers;
}

void weft_launch_add_report(const weft_problem *problem, weft_launch *launch) {
    weft_prepared_kernel *prepared = &launch->prepared;
    prepared->reports = true;
    prepared->faults =
        (fault_args){problem->call->site, reporting_fraction(problem, (int64_t)prepared->items)};
    weft_text_add(&launch->options, " -DREPORTS");
    if (problem->multiplies_halves && problem->call->op->family == WEFT_FAMILY_GEMM &&
        weft_call_has_half_terms(problem->call))
        weft_text_add(&launch->options, " -DMAY_SUM_HALVES");
}

weft_status weft_site_describe(weft_site *site, const weft_call *call, const char *name) {
    if (call->op->arithmetic == WEFT_LOOKS_UP) {
        WEFT_TRY(weft_call_axis(call, &site->axis));
        site->size = call->inputs[0].shape.size[site->axis];
    }
    site->name = strdup(name);
    return site->name ? WEFT_OK : WEFT_NO_HOST_MEMORY();
}
