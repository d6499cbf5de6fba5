/* Every op that only moves data is one recipe: take a window of the source, reshape it to a few
 * parts, reorder those, and reshape to a window of the target. */
#ifndef WEFT_LAYOUTS_MOVEMENT_H
#define WEFT_LAYOUTS_MOVEMENT_H

#include "layouts/nest.h"
#include "layouts/transform.h"

enum { WEFT_MOVEMENT_PARTS = 2 * WEFT_MAX_RANK + 2 };

typedef struct {
    weft_window source; /* what it covers outside the source is padding */
    weft_window target; /* what it covers outside the target is cropped; its steps are 1 */
    int part_count;
    int64_t size[WEFT_MOVEMENT_PARTS]; /* in the source's order */
    int order[WEFT_MOVEMENT_PARTS];    /* the target's part k is the source's part order[k] */
} weft_movement;

/* The whole source to the whole target, in the same order: a reshape. */
weft_movement weft_movement_between(const weft_shape *source, const weft_shape *target);
void weft_movement_reorder(weft_movement *movement, int count, const int64_t *size,
                           const int *order);
weft_movement weft_movement_inverse(const weft_movement *movement);
/* How far the source window's row-major index moves with each step of a source part. */
int64_t weft_movement_source_stride(const weft_movement *movement, int part);

/* Fails for a reshape whose two shapes cut the elements at places that don't divide each other. */
bool weft_movement_nest(const weft_movement *movement, const weft_view *source,
                        const weft_view *target, weft_nest *nest);

#endif
