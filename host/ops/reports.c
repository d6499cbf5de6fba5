#include "ops/reports.h"

#include "ops/map.h"

/* Work-items of a launch that report their peaks however small. */
enum { SAMPLES = 256 };

bool weft_call_can_measure(const weft_call *call) {
    const weft_op *op = call->op;
    return (op->variants == weft_map_variants || op->product || op->normalizes) &&
           call->domain == WEFT_FLOATING && !call->sums_integers;
}

void weft_launch_add_report(const weft_job *job, weft_launch *launch) {
    weft_prepared *prepared = &launch->prepared;
    uint64_t items = prepared->items;
    prepared->reports = true;
    prepared->faults =
        (fault_plan){job->call->site,
                     items <= SAMPLES ? UINT32_MAX : (uint32_t)(((uint64_t)SAMPLES << 32) / items)};
    weft_text_add(&launch->options, " -DREPORTS");
    if (job->multiplies_halves && job->call->op->product && weft_call_has_half_terms(job->call))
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
