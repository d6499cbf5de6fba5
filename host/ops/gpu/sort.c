/* Chooses the tiles, segments and passes of a sort: see cl_kernels/gpu/sort.cl. */
#include "ops/gpu/sort.h"

#include "base/integers.h"

weft_status weft_check_sortable(const weft_shape *shape) {
    const int most_elements = 1 << 27;
    if (weft_shape_count(shape) <= most_elements)
        return WEFT_OK;
    return WEFT_FAIL(WEFT_UNSUPPORTED, "it must sort %s elements, and can sort %d",
                     weft_shape_text(shape).text, most_elements);
}

/* The log2 of the least power of two that is at least `count`. */
static int shift_for(int64_t count) {
    int shift = 0;
    while (INT64_C(1) << shift < count)
        shift++;
    return shift;
}

/* A tile takes at most 16 KiB, so that several work-groups fit on a compute unit. */
static int64_t tile_slots(const weft_problem *problem, int64_t entry_bytes) {
    const int64_t slots_per_item = 8, most_bytes = 16 << 10;
    int64_t slots = slots_per_item * weft_problem_group_size(problem);
    while (slots * entry_bytes > weft_min(most_bytes, (int64_t)problem->device->local_bytes))
        slots /= 2;
    return slots;
}

weft_sort_plan weft_plan_sort(const weft_problem *problem, weft_sort_task task,
                              weft_launch *launch) {
    weft_sort_plan plan = {.passes = 1, .entry_words = task.has_wide_keys ? 4 : 2};
    int64_t tile = tile_slots(problem, plan.entry_words * (int64_t)sizeof(uint32_t));
    int segment_shift = shift_for(weft_min(task.length, tile));
    int64_t segment = INT64_C(1) << segment_shift;
    int64_t segments = weft_max(weft_divide_up(task.length, segment), 1);
    int64_t all_slots = task.rows * segments * segment;
    int64_t tiles = weft_divide_up(all_slots, tile);
    /* Merging never adds entries, so the runs of pass 0 need the most room. */
    int64_t row_room = (segments - 1) * weft_min(task.wanted, segment) +
                       weft_min(task.wanted, task.length - (segments - 1) * segment);
    for (int64_t runs = segments; runs > 1; runs = weft_divide_up(runs, 1 << MERGE_SHIFT))
        plan.passes++;
    int64_t half = task.rows * row_room;
    plan.items = weft_max(tiles * weft_problem_group_size(problem), plan.passes > 1 ? half : 0);
    plan.memory_words = weft_max(weft_min(plan.passes, 2) * half, 1) * plan.entry_words;
    plan.first_result = (plan.passes - 1) % 2 * half * plan.entry_words;
    plan.args = (sort_args){.rows = (unsigned)task.rows,
                            .length = (unsigned)task.length,
                            .wanted = (unsigned)task.wanted,
                            .wanted_slots = 1U << shift_for(task.wanted),
                            .segment_shift = (unsigned)segment_shift,
                            .tiles = (unsigned)tiles,
                            .slots = (unsigned)weft_min(all_slots, tile),
                            .segments = weft_divisor_args(segments),
                            .row_room = weft_divisor_args(row_room)};
    weft_text_add(&launch->options, " -DTILE=%d%s", (int)tile,
                  task.has_wide_keys ? " -DWIDE_KEYS" : "");
    return plan;
}
