/* A monotonic clock, and the median of timings. */
#ifndef WEFT_BASE_SYSTEM_TIMING_H
#define WEFT_BASE_SYSTEM_TIMING_H

double weft_now_ms(void);
/* Sorts `times` in place, and returns their median. */
double weft_median(double *times, int count);

#endif
