#include "layouts/box.h"

#include "base/integers.h"

enum { SECTOR_BYTES = 32 }; /* the least that a GPU reads or writes */

typedef struct {
    const weft_nest *nest;
    int64_t extent[WEFT_NEST_LOOPS];
    int64_t elements, most_elements;
} box;

typedef struct {
    weft_iteration_order order;
    int element_bytes;
    bool is_done;
} side;

/* The side's first digit that the box does not cover, or -1; and its bytes in a row until then. */
static int edge_of(const box *own, const side *along, int64_t *run_bytes) {
    *run_bytes = along->element_bytes;
    for (int place = 0; place < along->order.count; place++) {
        int loop = along->order.loops[place];
        *run_bytes *= own->extent[loop];
        if (own->extent[loop] < own->nest->size[loop])
            return loop;
    }
    return -1;
}

static bool extend(box *own, int loop, int64_t extent) {
    int64_t elements = own->elements / own->extent[loop] * extent;
    if (elements > own->most_elements)
        return false;
    own->elements = elements;
    own->extent[loop] = extent;
    return true;
}

/* Doubles a digit, or takes all of it where little would be left over. */
static bool grow(box *own, int loop) {
    int64_t size = own->nest->size[loop], extent = own->extent[loop];
    return (size <= 3 * extent && extend(own, loop, size)) ||
           (2 * extent < size && extend(own, loop, 2 * extent));
}

static void grow_shorter_side(box *own, side *sides) {
    int64_t bytes[2];
    int edges[] = {edge_of(own, &sides[0], &bytes[0]), edge_of(own, &sides[1], &bytes[1])};
    int shorter = sides[0].is_done || (!sides[1].is_done && bytes[1] < bytes[0]);
    sides[shorter].is_done = edges[shorter] < 0 || !grow(own, edges[shorter]);
}

/* As many boxes as before, of which the last is not nearly empty. */
static int64_t evened(int64_t size, int64_t extent, int multiple) {
    return weft_min(weft_round_up(weft_divide_up(size, weft_divide_up(size, extent)), multiple),
                    extent);
}

unsigned weft_box_cut(weft_nest *nest, weft_box_side written, weft_box_side read,
                      int64_t most_elements) {
    box own = {nest, .elements = 1, .most_elements = most_elements};
    int loop_count = nest->loop_count;
    for (int loop = 0; loop < loop_count; loop++)
        own.extent[loop] = 1;
    unsigned all = weft_nest_all_loops(nest), inside = 0;
    side sides[] = {{weft_order_in_memory(nest, all, written.operand), written.element_bytes},
                    {weft_order_in_memory(nest, all, read.operand), read.element_bytes}};
    while (!sides[0].is_done || !sides[1].is_done)
        grow_shorter_side(&own, sides);
    int per_sector = SECTOR_BYTES / (int)weft_min(written.element_bytes, read.element_bytes);
    for (int loop = 0; loop < loop_count; loop++) {
        if (own.extent[loop] == 1)
            continue;
        inside |= 1U << loop;
        if (own.extent[loop] < nest->size[loop])
            weft_nest_split(nest, loop, evened(nest->size[loop], own.extent[loop], per_sector));
    }
    return inside;
}
