/* What the samplers draw from: sizes that lie on the kernels' edges, in shapes that stay small. */
#ifndef WEFT_HARNESS_SAMPLERS_DRAW_H
#define WEFT_HARNESS_SAMPLERS_DRAW_H

#include "base/integers.h"
#include "base/random.h"
#include "base/shape.h"
#include "harness/samplers/samplers.h"

enum { WEFT_SAMPLE_ELEMENTS = 60000 };

/* Around the layouts' blocks and the kernels' tiles of 16, and now and then far past them. */
int64_t weft_draw_size(weft_random *random);
/* From 1 to `highest`, and often the same twice. */
void weft_draw_pair(weft_random *random, int64_t highest, int64_t *pair);
/* Mostly 4, the rank of an image. */
int weft_draw_rank(weft_random *random, int lowest);
/* Of at most `most` elements, and never empty. */
weft_shape weft_draw_shape(weft_random *random, int rank, int64_t most);
/* The same, of any rank from `lowest_rank`, and often with channels that fit no block. */
weft_shape weft_draw_features(weft_random *random, int lowest_rank, int64_t most);
/* A count that fits no block. */
int64_t weft_draw_awkward_channels(weft_random *random);
/* Now and then sets the size of one of the first `axis_count` axes to 0. */
void weft_draw_emptiness(weft_random *random, weft_shape *shape, int axis_count);
/* The axis as a user may write it: from the front or, negative, from the back. */
int64_t weft_draw_spelling(weft_random *random, int axis, int rank);
/* The numbers from 0 to count - 1, shuffled. */
void weft_draw_order(weft_random *random, int *order, int count);

void weft_sample_add_input(weft_sample *sample, weft_shape shape);
/* As one number where the two are the same. */
void weft_sample_add_pair(weft_sample *sample, const char *name, const int64_t *pair);
/* An empty list adds nothing, which asks for the default. */
void weft_sample_add_list(weft_sample *sample, const char *name, const int64_t *values, int count);
void weft_sample_add_integer(weft_sample *sample, const char *name, int64_t value);

#endif
