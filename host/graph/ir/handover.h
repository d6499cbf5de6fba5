/* A net has fixed shapes and no branches. Where a shape or a branch depends on what the device
 * computes, the net ends early, and another goes on once the host has read that number. Each such
 * net is a segment of the graph, and a loop's body is a segment that follows itself.
 *
 * A handover lists the values that are live between two segments. Small constants stay on the host,
 * in the handover itself, and the others become the next net's inputs. The source of the nets gives
 * each value a key, such as a tensor's number in the model, and tells from the keys where to go
 * on. */
#ifndef WEFT_GRAPH_IR_HANDOVER_H
#define WEFT_GRAPH_IR_HANDOVER_H

#include <stdlib.h>

#include "graph/ir/net.h"

/* The first `count` places of `whole` along an axis, where only the device knows the count. */
struct weft_cut {
    weft_value *whole, *count;
    int axis;
};

/* A value that a later segment reads. */
typedef struct {
    int key;
    weft_value *value;
    /* It changes from one trip of a loop to the next. Even a constant is then handed over on the
     * device, so that one executable serves all trips, unless the host needs it. */
    bool varies;
    /* It is a stack of rows, one from each trip of a loop, that no node reads until the loop ends.
     * `more_rows`, which may be NULL, are appended to it between the segments. */
    bool is_stack;
    weft_value *more_rows;
} weft_live_value;

/* Where an input of the next segment comes from. Both members count the net's inputs and then its
 * outputs. `more_rows` is -1 if nothing is appended. */
typedef struct {
    int tensor, more_rows;
} weft_route;

struct weft_handover {
    int references;
    weft_digest place;    /* identifies the next segment */
    weft_digest contents; /* covers all that the next net depends on, apart from its inputs */
    int value_count, route_count;
    struct weft_handed_value *values;
    weft_route *routes; /* one for each input of the next segment */
};

/* Whether the host can read the value's elements between two segments. */
static inline bool weft_is_short(const weft_value *value) {
    return weft_value_count(value) <= WEFT_MAX_LIST;
}

/* Gives the first `count` places of x along an axis. Unless the host knows the count, `y` is only a
 * promise: it has a `cut`, no node may read it, and the next segment gets the real value. A net
 * that has no tensors to read guesses the count. */
weft_status weft_net_cut(weft_net *net, weft_value *x, int axis, weft_value *count, weft_value **y);

/* A loop's state that changes shape from trip to trip gets open sizes, so that no trip compiles new
 * programs. */
void weft_open_changed_axes(weft_value *state, const weft_value *before);

/* Ends the net as a segment that is not the last, which makes its outputs and its `handover`. If no
 * live value is awaited or cut, another segment would get no further, and this does nothing. */
weft_status weft_net_hand_over(weft_net *net, const weft_live_value *live, int count);
/* Starts a net that has a `takeover` and its inputs. Sets `values[key]` for each live value. */
weft_status weft_net_take_over(weft_net *net, weft_value **values);

/* Both ignore NULL. */
static inline weft_handover *weft_handover_retain(weft_handover *handover) {
    if (handover)
        handover->references++;
    return handover;
}

static inline void weft_handover_release(weft_handover *handover) {
    if (!handover || --handover->references > 0)
        return;
    free(handover->values);
    free(handover->routes);
    free(handover);
}

#endif
