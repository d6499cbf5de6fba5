/* The clock that Weft times things with, and the median of several timings. */
#include "base/system/timing.h"

#include <stdlib.h>
#include <time.h>

#include "base/digest.h"

double weft_now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

uint32_t weft_fresh_seed(void) {
    const double clocks[] = {weft_now_ms(), (double)time(NULL)};
    return (uint32_t)weft_digest_of(clocks, sizeof clocks).low;
}

static int compare_times(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double weft_median(double *times, int count) {
    qsort(times, (size_t)count, sizeof *times, compare_times);
    return (times[count / 2] + times[(count - 1) / 2]) / 2;
}
