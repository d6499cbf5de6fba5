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
            op->family == WEFT_FAMILY_EXCITE || op->family == WEFT_FAMILY_NORM ||
            op->family == WEFT_FAMILY_ROTARY || op->family == WEFT_FAMILY_ATTENTION ||
            (op->family == WEFT_FAMILY_WARP && op->arithmetic != WEFT_FINDS_INDICES)) &&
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

weft_indexed_axes weft_call_indexed_axes(const weft_call *call) {
    weft_indexed_axes axes = {&call->inputs[call->op->indexes_tables].shape, .count = 1};
    if (call->op->indexes_by_tuples) {
        axes.first = (int)weft_arguments_integer(&call->arguments, "batch_axes");
        axes.count = (int)weft_shape_size_from_end(&call->inputs[1].shape, 1);
    } else {
        weft_call_axis(call, &axes.first);
    }
    const int64_t *sizes = axes.shape->size + axes.first;
    for (int entry = 0; entry < axes.count; entry++)
        axes.least_size = entry ? weft_min(axes.least_size, sizes[entry]) : sizes[entry];
    if (call->op->updates_first_input)
        axes.overhang = call->inputs[2].shape.size[axes.first] - 1;
    axes.least_size -= axes.overhang;
    return axes;
}

weft_status weft_site_describe(weft_site *site, const weft_call *call, const char *name) {
    if (weft_op_index_input(call->op)) {
        weft_indexed_axes axes = weft_call_indexed_axes(call);
        site->axis = axes.first;
        site->indexed = *axes.shape;
    }
    site->name = strdup(name);
    return site->name ? WEFT_OK : WEFT_NO_HOST_MEMORY();
}
