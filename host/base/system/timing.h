/* A monotonic clock, and the median of timings. */
#ifndef WEFT_BASE_SYSTEM_TIMING_H
#define WEFT_BASE_SYSTEM_TIMING_H

#include <stdint.h>

double weft_now_ms(void);
/* A seed from the clocks, for numbers that should differ each time. It is no secret. */
uint32_t weft_fresh_seed(void);
/* Sorts `times` in place, and returns their median. */
double weft_median(double *times, int count);

#endif
