/* A site is a launch that may meet a fault which only its kernel can see: an index outside its
 * axis, or numbers that halves can't hold. The kernel leaves a fault_report in a status buffer, and
 * the site has what the host needs to judge that report and to word an error.
 *
 * A report's peak is the largest magnitude among the results. Its condition is the factor by which
 * the op multiplies the relative error of its input. */
#ifndef WEFT_RUNTIME_FAULTS_SITES_H
#define WEFT_RUNTIME_FAULTS_SITES_H

#include "base/digest.h"
#include "cl_kernels/common/fault_args.h"

typedef struct {
    char *name; /* the op's or the nodes', for error messages */
    /* The shape that an index op indexes, and the axis, or for tuples of indices the first. */
    weft_shape indexed;
    int axis;
    /* A result in halves loses precision if its peak is below this. It is 0 if the peak is not
     * measured. */
    float least_peak;
    /* The report's condition counts, since an input in f32 or sums in floats would help. */
    bool heeds_condition;
    weft_digest key;      /* identifies the node in its graph */
    bool lacks_range;     /* a report has shown that the result should not be in halves */
    bool lacks_precision; /* a report has shown that the op should not read or add halves */
    bool has_spoiled_run; /* a report was so far past the limits that its run was wrong */
} weft_site;

/* The sites of one status buffer. They are reference-counted, under the context's lock, since
 * checks in flight share them with the op or the executable that made them. */
typedef struct {
    int references, count;
    bool has_findings; /* some site has `lacks_range` or `lacks_precision` set */
    weft_site sites[];
} weft_sites;

/* Creates an empty list with room for `capacity` sites, and one reference. */
weft_status weft_sites_create(int capacity, weft_sites **sites);
/* NULL is ignored. */
void weft_sites_release(weft_sites *sites);

/* Appends a zeroed site. `place` gets the index of its report in the status buffer. */
static inline weft_site *weft_sites_add(weft_sites *sites, int *place) {
    *place = sites->count++;
    return &sites->sites[*place];
}

static inline size_t weft_sites_bytes(const weft_sites *sites) {
    return (size_t)sites->count * sizeof(fault_report);
}

/* Sets the flags of each site whose report shows that halves do not suit it. */
void weft_sites_mark(weft_sites *sites, const fault_report *reports);
/* Returns the first site whose report shows that the results are wrong, or -1. */
int weft_sites_find_fault(const weft_sites *sites, const fault_report *reports);
/* Fails with a message that describes such a report. */
weft_status weft_site_fail(const weft_site *site, const fault_report *report);
/* Fails with the message for an index outside its axis. */
weft_status weft_refuse_index(const char *name, int64_t index, int axis, int64_t size);

#endif
