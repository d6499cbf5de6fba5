/* A movement describes any op that only moves data, in four steps: take a window of the source,
 * reshape it to a few axes called parts, permute the parts, and reshape the result to a window of
 * the target.
 *
 * For example, a pixel shuffle by r reshapes N,C*r*r,H,W to the parts N,C,r,r,H,W, permutes them to
 * N,C,H,r,W,r, and reshapes that to N,C,H*r,W*r. A permute's parts are its axes, and a slice needs
 * only the source's window. The ops in host/ops/movement/ each return a movement, and the family's
 * variants run it. */
#ifndef WEFT_LAYOUTS_MOVEMENT_H
#define WEFT_LAYOUTS_MOVEMENT_H

#include "layouts/nest.h"
#include "layouts/transform.h"

enum { WEFT_MOVEMENT_PARTS = 2 * WEFT_MAX_RANK + 2 };

typedef struct {
    weft_window source; /* what it covers outside the source is padding */
    weft_window target; /* what it covers outside the target is cropped; its steps are 1 */
    int part_count;
    int64_t size[WEFT_MOVEMENT_PARTS]; /* of each part, in the source's order */
    int order[WEFT_MOVEMENT_PARTS];    /* the target's part k is the source's part order[k] */
} weft_movement;

/* A reshape: the whole source goes to the whole target, in the same row-major order. */
weft_movement weft_movement_between(const weft_shape *source, const weft_shape *target);
/* Sets the movement's `count` parts: their sizes and their order in the target. */
void weft_movement_reorder(weft_movement *movement, int count, const int64_t *size,
                           const int *order);
/* The movement that takes each element back. The source's window must have steps of 1. */
weft_movement weft_movement_inverse(const weft_movement *movement);
/* How far one step along a part moves the row-major number in the source's window. */
int64_t weft_movement_source_stride(const weft_movement *movement, int part);

/* Builds the loop nest that performs the movement between two views. Fails if no loops suit both
 * shapes, as in a reshape from 2x3 to 3x2 when the rows of both views have gaps between them. */
bool weft_movement_nest(const weft_movement *movement, const weft_view *source,
                        const weft_view *target, weft_nest *nest);

#endif
