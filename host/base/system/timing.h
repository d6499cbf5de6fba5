/* The clock, and what is made of its readings. */
#ifndef WEFT_BASE_SYSTEM_TIMING_H
#define WEFT_BASE_SYSTEM_TIMING_H

double weft_now_ms(void);
/* It sorts the times. */
double weft_median(double *times, int count);

#endif
