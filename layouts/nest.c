/* Builds and simplifies loop nests. A nest is a list of loop sizes and a list of affine indices,
 * each a start plus the sum of every loop's index times a step. An affine index is an operand's
 * address, a blocked operand's channel, or a bounds check, which must lie in [0, limit). */
#include "layouts/nest.h"

#include <stdlib.h>

#include "base/integers.h"

const char *weft_affine_role_name(weft_affine_role role) {
    static const char *const roles[] = {
        [WEFT_AFFINE_ADDRESS] = "ADDRESS",   [WEFT_AFFINE_CHANNEL] = "CHANNEL",
        [WEFT_AFFINE_POSITION] = "POSITION", [WEFT_AFFINE_FILL] = "FILL",
        [WEFT_AFFINE_ZERO] = "ZERO",         [WEFT_AFFINE_SKIP] = "SKIP"};
    return roles[role];
}

weft_index_map weft_index_map_identity(int rank) {
    weft_index_map index_map = {0};
    for (int loop = 0; loop < WEFT_NEST_LOOPS; loop++) {
        index_map.axis[loop] = loop < rank ? loop : -1;
        index_map.step[loop] = 1;
    }
    return index_map;
}

weft_affine_index *weft_nest_add_affine(weft_nest *nest, weft_affine_role role, int64_t limit) {
    /* Without room, the last index is overwritten, since an overflowed nest never runs. */
    if (nest->affine_count == WEFT_NEST_AFFINES)
        nest->overflowed = true;
    else
        nest->affine_count++;
    weft_affine_index *affine = &nest->affines[nest->affine_count - 1];
    *affine = (weft_affine_index){.role = role, .limit = limit};
    return affine;
}

static void remove_affine(weft_nest *nest, int affine) {
    nest->affines[affine] = nest->affines[--nest->affine_count];
}

/* Steps are never negative, so an affine index is highest where every loop is at its last index. */
static int64_t highest_value(const weft_nest *nest, const weft_affine_index *affine) {
    int64_t highest = affine->start;
    for (int loop = 0; loop < nest->loop_count; loop++)
        highest += affine->step[loop] * (nest->size[loop] - 1);
    return highest;
}

/* Adds `scale` times an operand's index along an axis to an affine index. */
static void add_index(const weft_nest *nest, weft_affine_index *affine,
                      const weft_index_map *index_map, int axis, int64_t scale) {
    affine->start += index_map->start[axis] * scale;
    for (int loop = 0; loop < nest->loop_count; loop++)
        if (index_map->axis[loop] == axis)
            affine->step[loop] += index_map->step[loop] * scale;
}

/* Adds a bounds check on the index along an axis, unless that index always lies in [0, limit). */
static void check_axis_bounds(weft_nest *nest, const weft_index_map *index_map, int axis,
                              weft_affine_role role, int64_t limit) {
    weft_affine_index index = {.role = role, .limit = limit};
    add_index(nest, &index, index_map, axis, 1);
    if (index.start < 0 || highest_value(nest, &index) >= limit)
        *weft_nest_add_affine(nest, role, limit) = index;
}

/* Grows the outermost loop of the output's blocked axis until it reaches the last padding lane. */
static void cover_padding(weft_nest *nest, const weft_view *output,
                          const weft_index_map *index_map) {
    int axis = output->block_axis, outermost = 0;
    int64_t longest = 0;
    for (int loop = 0; loop < nest->loop_count; loop++) {
        int64_t length = index_map->step[loop] * nest->size[loop];
        if (index_map->axis[loop] == axis && length > longest) {
            outermost = loop;
            longest = length;
        }
    }
    int64_t end = weft_view_padded_shape(output).size[axis] - index_map->start[axis];
    nest->size[outermost] =
        weft_max(nest->size[outermost], weft_divide_up(end, index_map->step[outermost]));
}

/* Sets an operand's address. A blocked axis is not affine in its index, so it gets a CHANNEL index
 * of its own, whose `limit` is the stride between blocks. */
static void place_operand(weft_nest *nest, int operand, const weft_view *view,
                          const weft_index_map *index_map) {
    nest->affines[operand] =
        (weft_affine_index){.start = view->offset, .limit = weft_view_end(view)};
    for (int axis = 0; axis < view->shape.rank; axis++) {
        if (axis != view->block_axis) {
            add_index(nest, &nest->affines[operand], index_map, axis, view->stride[axis]);
            continue;
        }
        weft_affine_index *channel =
            weft_nest_add_affine(nest, WEFT_AFFINE_CHANNEL, view->stride[axis]);
        channel->operand = operand;
        channel->block = view->block;
        add_index(nest, channel, index_map, axis, 1);
    }
}

void weft_nest_place(weft_nest *nest, const weft_view *views, const weft_index_map *index_maps,
                     int operand_count) {
    nest->operand_count = nest->affine_count = operand_count;
    /* The inputs get their checks before a loop grows over the padding lanes. What is read for
     * those lanes is never stored, so it needs no FILL check. */
    for (int input = 1; input < operand_count; input++)
        for (int axis = 0; axis < views[input].shape.rank; axis++)
            check_axis_bounds(nest, &index_maps[input], axis, WEFT_AFFINE_FILL,
                              views[input].shape.size[axis]);
    const weft_view *output = &views[0];
    weft_shape padded = weft_view_padded_shape(output);
    if (!weft_shape_equal(&padded, &output->shape)) {
        cover_padding(nest, output, &index_maps[0]);
        check_axis_bounds(nest, &index_maps[0], output->block_axis, WEFT_AFFINE_ZERO,
                          output->shape.size[output->block_axis]);
    }
    for (int axis = 0; axis < padded.rank; axis++)
        check_axis_bounds(nest, &index_maps[0], axis, WEFT_AFFINE_SKIP, padded.size[axis]);
    for (int operand = 0; operand < operand_count; operand++)
        place_operand(nest, operand, &views[operand], &index_maps[operand]);
}

void weft_nest_set_fixed_runs(weft_nest *nest, const int64_t *fixed_runs) {
    unsigned open = 0, fixed = 0;
    for (int operand = 0; operand < nest->operand_count; operand++) {
        int64_t run = nest->affines[operand].fixed_run = fixed_runs[operand];
        for (int loop = 0; loop < nest->loop_count; loop++) {
            int64_t reach = nest->affines[operand].step[loop] * nest->size[loop];
            if (reach > 0 && nest->size[loop] > 1)
                *(run && reach > run ? &open : &fixed) |= 1U << loop;
        }
    }
    nest->open_loops = open & ~fixed;
}

int64_t weft_nest_typical_size(const weft_nest *nest, int loop) {
    const int64_t large_prime = 4099;
    return nest->open_loops >> loop & 1 ? large_prime : nest->size[loop];
}

weft_nest weft_nest_typical(const weft_nest *nest) {
    const int64_t far = (int64_t)1 << 32;
    weft_nest typical = *nest;
    for (int loop = 0; loop < nest->loop_count; loop++) {
        typical.size[loop] = weft_nest_typical_size(nest, loop);
        for (weft_affine_index *address = typical.affines;
             address < typical.affines + nest->operand_count; address++)
            address->step[loop] +=
                address->fixed_run && address->step[loop] > address->fixed_run ? far : 0;
    }
    return typical;
}

int weft_nest_split(weft_nest *nest, int loop, int64_t size) {
    if (nest->loop_count == WEFT_NEST_LOOPS) {
        nest->overflowed = true;
        return loop;
    }
    unsigned is_open = nest->open_loops >> loop & 1;
    if (is_open || nest->size[loop] % size != 0)
        weft_nest_add_affine(nest, WEFT_AFFINE_SKIP, nest->size[loop])->step[loop] = 1;
    int outer = nest->loop_count++;
    nest->size[outer] = weft_divide_up(nest->size[loop], size);
    nest->size[loop] = size;
    nest->open_loops = (nest->open_loops & ~(1U << loop)) | is_open << outer;
    for (int affine = 0; affine < nest->affine_count; affine++)
        nest->affines[affine].step[outer] = nest->affines[affine].step[loop] * size;
    return outer;
}

int weft_nest_channel(const weft_nest *nest, int operand) {
    for (int affine = nest->operand_count; affine < nest->affine_count; affine++)
        if (nest->affines[affine].role == WEFT_AFFINE_CHANNEL &&
            nest->affines[affine].operand == operand)
            return affine;
    return 0;
}

bool weft_nest_is_linear(const weft_nest *nest, int operand, int loop) {
    int channel = weft_nest_channel(nest, operand);
    return !channel || nest->affines[channel].step[loop] == 0;
}

bool weft_nest_moves(const weft_nest *nest, int operand, int loop) {
    return nest->affines[operand].step[loop] != 0 || !weft_nest_is_linear(nest, operand, loop);
}

void weft_nest_unblock(weft_nest *nest, int operand) {
    int affine = weft_nest_channel(nest, operand);
    if (!affine)
        return;
    weft_nest trial = *nest;
    const weft_affine_index *channel = &trial.affines[affine];
    weft_affine_index *address = &trial.affines[operand];
    int64_t block = channel->block, first_lane = (channel->start % block + block) % block;
    for (int loop = 0; loop < nest->loop_count; loop++) {
        int64_t step = channel->step[loop];
        /* Split a loop that runs through several blocks in steps that divide a block. */
        if (step % block != 0 && block % step == 0 && trial.size[loop] > block / step)
            weft_nest_split(&trial, loop, block / step);
    }
    /* Each loop now moves either by whole blocks or within a block. The address is affine if the
     * loops of the second kind never carry into the next block. */
    int64_t last_lane = first_lane;
    address->start += (channel->start - first_lane) / block * channel->limit + first_lane;
    for (int loop = 0; loop < trial.loop_count; loop++) {
        int64_t step = channel->step[loop];
        bool by_lanes = step % block != 0;
        address->step[loop] += by_lanes ? step : step / block * channel->limit;
        last_lane += by_lanes ? step * (trial.size[loop] - 1) : 0;
    }
    remove_affine(&trial, affine);
    if (last_lane < block)
        *nest = trial;
}

static void remove_loop(weft_nest *nest, int loop) {
    int last = --nest->loop_count;
    nest->size[loop] = nest->size[last];
    unsigned is_open = nest->open_loops >> last & 1;
    nest->open_loops = ((nest->open_loops & ~(1U << loop)) | is_open << loop) & ~(1U << last);
    for (int affine = 0; affine < nest->affine_count; affine++)
        nest->affines[affine].step[loop] = nest->affines[affine].step[last];
}

/* Whether one step of `outer` continues where `inner` ends, in every affine index. */
static bool continues(const weft_nest *nest, int inner, int outer) {
    for (int affine = 0; affine < nest->affine_count; affine++)
        if (nest->affines[affine].step[outer] !=
            nest->affines[affine].step[inner] * nest->size[inner])
            return false;
    return true;
}

/* Merges one loop into another, if it has size 1 or continues the other. Returns false if none
 * does. */
static bool merge_a_pair(weft_nest *nest) {
    for (int inner = 0; inner < nest->loop_count; inner++) {
        for (int outer = 0; outer < nest->loop_count; outer++) {
            if (inner != outer && (nest->size[outer] == 1 || continues(nest, inner, outer))) {
                nest->size[inner] *= nest->size[outer];
                nest->open_loops |= (nest->open_loops >> outer & 1) << inner;
                remove_loop(nest, outer);
                return true;
            }
        }
    }
    return false;
}

void weft_nest_simplify(weft_nest *nest) {
    while (merge_a_pair(nest))
        continue;
}

/* Whether an affine index allows steps 2i and 2i + 1 of the loop `inner` to be treated as one. */
static bool stays_in_pairs(const weft_nest *nest, const weft_affine_index *affine, int inner) {
    if (affine->role != WEFT_AFFINE_ADDRESS)
        return affine->role != WEFT_AFFINE_CHANNEL && affine->step[inner] == 0;
    for (int loop = 0; loop < nest->loop_count; loop++)
        if (loop == inner ? affine->step[loop] != 1 : affine->step[loop] % 2 != 0)
            return false;
    return affine->start % 2 == 0 && affine->fixed_run % 2 == 0;
}

bool weft_nest_pair_elements(weft_nest *nest) {
    int inner = 0;
    /* The pairs lie along the loop that has a step of 1 in the output. */
    while (inner < nest->loop_count - 1 && nest->affines[0].step[inner] != 1)
        inner++;
    for (int affine = 0; affine < nest->affine_count; affine++)
        if (nest->size[inner] % 2 != 0 || !stays_in_pairs(nest, &nest->affines[affine], inner))
            return false;
    nest->size[inner] /= 2;
    for (weft_affine_index *affine = nest->affines; affine < nest->affines + nest->operand_count;
         affine++) {
        affine->start /= 2;
        affine->limit /= 2;
        affine->fixed_run /= 2;
        for (int loop = 0; loop < nest->loop_count; loop++)
            affine->step[loop] /= loop == inner ? 1 : 2;
    }
    return true;
}

bool weft_nest_fits_32_bits(const weft_nest *nest) {
    /* The margin lets a kernel compute addresses a little past the last element. */
    const int64_t most = INT32_MAX - 1024;
    for (int index = 0; index < nest->affine_count; index++) {
        const weft_affine_index *affine = &nest->affines[index];
        /* A bound on the magnitude of the index and of each partial sum of it. For a CHANNEL index,
         * the bound also covers the address that it is part of. */
        int64_t largest = llabs(affine->start) + highest_value(nest, affine) - affine->start;
        if (affine->role == WEFT_AFFINE_CHANNEL) {
            const weft_affine_index *address = &nest->affines[affine->operand];
            largest +=
                (largest / affine->block + 1) * affine->limit + llabs(highest_value(nest, address));
        }
        if (largest > most)
            return false;
    }
    return !nest->overflowed;
}
