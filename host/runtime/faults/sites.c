/* Interprets what kernels leave in a status buffer. A site is a launch that can report there. Its
 * report has any index that lay outside its axis, the peak (the largest magnitude among its
 * results), and the condition (the factor by which the op multiplies the relative error of its
 * input). */
#include "runtime/faults/sites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* A result is still right up to this factor past the safe limits. The functions below take a
 * `margin` of 1 to ask whether a tensor should be in f32, and of `slack` to ask whether a run was
 * spoiled. */
static const float slack = 4;

weft_status weft_sites_create(int capacity, weft_sites **sites) {
    *sites = calloc(1, sizeof **sites + (size_t)capacity * sizeof(weft_site));
    if (!*sites)
        return WEFT_NO_HOST_MEMORY();
    (*sites)->references = 1;
    return WEFT_OK;
}

void weft_sites_release(weft_sites *sites) {
    if (!sites || --sites->references > 0)
        return;
    for (int index = 0; index < sites->count; index++)
        free(sites->sites[index].name);
    free(sites);
}

static float float_of(unsigned bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* The result's largest magnitude is too large or too small for halves. */
static bool lacks_range(const weft_site *site, const fault_report *report, float margin) {
    float peak = float_of(report->peak);
    return site->least_peak > 0 &&
           (peak > SAFE_PEAK * margin || (peak > 0 && peak < site->least_peak / margin));
}

/* The op magnifies the rounding error of halves too much. */
static bool lacks_precision(const weft_site *site, const fault_report *report, float margin) {
    return site->heeds_condition && float_of(report->condition) > SAFE_CONDITION * margin;
}

static bool has_spoiled_halves(const weft_site *site, const fault_report *report) {
    return lacks_range(site, report, slack) || lacks_precision(site, report, slack);
}

void weft_sites_mark(weft_sites *sites, const fault_report *reports) {
    for (int index = 0; index < sites->count; index++) {
        weft_site *site = &sites->sites[index];
        site->lacks_range |= lacks_range(site, &reports[index], 1);
        site->lacks_precision |= lacks_precision(site, &reports[index], 1);
        site->has_spoiled_run |= has_spoiled_halves(site, &reports[index]);
        sites->has_findings |= site->lacks_range || site->lacks_precision;
    }
}

int weft_sites_find_fault(const weft_sites *sites, const fault_report *reports) {
    for (int index = 0; index < sites->count; index++)
        if (reports[index].has_bad_index ||
            has_spoiled_halves(&sites->sites[index], &reports[index]))
            return index;
    return -1;
}

weft_status weft_refuse_index(const char *name, int64_t index, int axis, int64_t size) {
    return WEFT_REFUSE("%s: the index %" PRId64 " is outside axis %d, which has %" PRId64
                       " elements",
                       name, index, axis, size);
}

weft_status weft_site_fail(const weft_site *site, const fault_report *report) {
    static const char mend[] = "the graph uses f32 there from now on, so run it again";
    int axis = (int)((site->axis + report->has_bad_index - 1) % WEFT_MAX_RANK);
    if (report->has_bad_index)
        return weft_refuse_index(site->name,
                                 (int64_t)((uint64_t)report->index[1] << 32 | report->index[0]),
                                 axis, site->indexed.size[axis]);
    if (lacks_range(site, report, slack))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "%s: halves can't hold a result whose peak is %g; %s",
                         site->name, (double)float_of(report->peak), mend);
    return WEFT_FAIL(WEFT_UNSUPPORTED, "%s: halves are too coarse for what it reads; %s",
                     site->name, mend);
}
