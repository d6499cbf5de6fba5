/* A site is a launch that may meet a fault which only its kernel can see: an index outside its
 * axis, or numbers that halves can't hold. The kernel leaves a report in a status buffer, and the
 * site says what that means. */
#ifndef WEFT_RUNTIME_FAULTS_SITES_H
#define WEFT_RUNTIME_FAULTS_SITES_H

#include "base/digest.h"
#include "cl_kernels/common/fault_args.h"

typedef struct {
    char *name; /* of its op or its nodes */
    int axis;   /* of a lookup, which has `size` elements along it */
    int64_t size;
    float least_peak;     /* that its result needs to keep its digits; 0 if it is not of halves */
    bool heeds_condition; /* its input could have more digits, or its sum could be in floats */
    weft_digest key;      /* what its graph knows it by */
    bool lacks_range;     /* a report has shown that its result should not be of halves */
    bool lacks_digits;    /* a report has shown that it should not read or add halves */
    bool has_spoiled_run; /* and that the results of that run were wrong */
} weft_site;

/* The sites of one status buffer. The context's lock guards them, since checks that are in flight
 * share them with their maker. */
typedef struct {
    int references, count;
    bool has_findings; /* some site lacks range or digits */
    weft_site sites[];
} weft_sites;

/* With one reference, and no site yet. */
weft_status weft_sites_create(int capacity, weft_sites **sites);
/* NULL is ignored. */
void weft_sites_release(weft_sites *sites);

/* Gives a zeroed site, and its place. */
static inline weft_site *weft_sites_add(weft_sites *sites, int *place) {
    *place = sites->count++;
    return &sites->sites[*place];
}

static inline size_t weft_sites_bytes(const weft_sites *sites) {
    return (size_t)sites->count * sizeof(fault_report);
}

/* Marks the sites that halves do not suit. */
void weft_sites_mark(weft_sites *sites, const fault_report *reports);
/* The first site whose report shows that the results are wrong, or -1. */
int weft_sites_find_fault(const weft_sites *sites, const fault_report *reports);
/* Fails with a message that describes such a report. */
weft_status weft_site_fail(const weft_site *site, const fault_report *report);
weft_status weft_refuse_index(const char *name, int64_t index, int axis, int64_t size);

#endif
