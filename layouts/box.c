/* Chooses the box, the part of a loop nest that one work-group transposes through local memory. The
 * box starts as one element. It has two sides, the operand that is written and the one that is
 * read, and it keeps growing for the side whose run of consecutive bytes in the box is shorter. */
#include "layouts/box.h"

#include "base/integers.h"

enum { SECTOR_BYTES = 32 }; /* the least that a GPU reads from or writes to its memory */

/* A box that is being grown. */
typedef struct {
    const weft_nest *nest;
    int64_t extent[WEFT_NEST_LOOPS]; /* how many steps of each loop it covers */
    int64_t elements, most_elements;
} box;

/* The operand that is written, or the one that is read. */
typedef struct {
    weft_iteration_order order; /* all the loops, in its memory order */
    int element_bytes;
    bool is_done; /* the box cannot grow any further for it */
} side;

/* Returns the first loop in the side's order that the box does not cover whole, or -1. Sets
 * `run_bytes` to the length of the side's run in the box, up to and including that loop. */
static int loop_to_grow(const box *growing, const side *along, int64_t *run_bytes) {
    *run_bytes = along->element_bytes;
    for (int place = 0; place < along->order.count; place++) {
        int loop = along->order.loops[place];
        *run_bytes *= growing->extent[loop];
        if (growing->extent[loop] < weft_nest_typical_size(growing->nest, loop))
            return loop;
    }
    return -1;
}

/* Sets the box's extent along a loop. Fails, and changes nothing, if the box would be too large. */
static bool set_extent(box *growing, int loop, int64_t extent) {
    int64_t elements = growing->elements / growing->extent[loop] * extent;
    if (elements > growing->most_elements)
        return false;
    growing->elements = elements;
    growing->extent[loop] = extent;
    return true;
}

/* Doubles the box along a loop, or takes the whole loop if that at most triples it. Fails if
 * the box would become too large. */
static bool grow(box *growing, int loop) {
    int64_t size = weft_nest_typical_size(growing->nest, loop), extent = growing->extent[loop];
    return (size <= 3 * extent && set_extent(growing, loop, size)) ||
           (2 * extent < size && set_extent(growing, loop, 2 * extent));
}

/* Grows the box once, for the side that has the shorter run among those that are not done. */
static void grow_shorter_side(box *growing, side *sides) {
    int64_t bytes[2];
    int loops[] = {loop_to_grow(growing, &sides[0], &bytes[0]),
                   loop_to_grow(growing, &sides[1], &bytes[1])};
    int shorter = sides[0].is_done || (!sides[1].is_done && bytes[1] < bytes[0]);
    sides[shorter].is_done = loops[shorter] < 0 || !grow(growing, loops[shorter]);
}

/* Shrinks an extent, to a multiple of `multiple`, as far as the number of boxes along the loop
 * stays the same. The last box is then not nearly empty. */
static int64_t evened_extent(int64_t size, int64_t extent, int multiple) {
    return weft_min(weft_round_up(weft_divide_up(size, weft_divide_up(size, extent)), multiple),
                    extent);
}

unsigned weft_box_cut(weft_nest *nest, weft_box_side written, weft_box_side read,
                      int64_t most_elements) {
    box growing = {nest, .elements = 1, .most_elements = most_elements};
    int loop_count = nest->loop_count;
    for (int loop = 0; loop < loop_count; loop++)
        growing.extent[loop] = 1;
    unsigned all_loops = weft_nest_all_loops(nest), inside = 0;
    side sides[] = {{weft_order_in_memory(nest, all_loops, written.operand), written.element_bytes},
                    {weft_order_in_memory(nest, all_loops, read.operand), read.element_bytes}};
    while (!sides[0].is_done || !sides[1].is_done)
        grow_shorter_side(&growing, sides);
    int per_sector = SECTOR_BYTES / (int)weft_min(written.element_bytes, read.element_bytes);
    for (int loop = 0; loop < loop_count; loop++) {
        if (growing.extent[loop] == 1)
            continue;
        inside |= 1U << loop;
        int64_t size = weft_nest_typical_size(nest, loop);
        if (growing.extent[loop] < size || nest->open_loops >> loop & 1)
            weft_nest_split(nest, loop, evened_extent(size, growing.extent[loop], per_sector));
    }
    return inside;
}
