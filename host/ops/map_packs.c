/* Plans maps and movement for cl_kernels/map_packs.cl. */
#include "base/integers.h"
#include "layouts/box.h"
#include "ops/packs.h"

/* Shorter runs than this waste a part of each burst from the memory. */
enum { LONG_RUN_BYTES = 128 };

typedef struct {
    weft_job job;
    weft_packing packing;
    unsigned staged; /* the inputs that go through local memory, as a bit set */
    int box_elements;
} mapping;

static bool start(const weft_job *job, const weft_nest *nest, mapping *map) {
    if (!weft_job_suits_packs(job) || weft_job_element_bytes(job, 0) > 4)
        return false;
    *map = (mapping){.packing = {*nest, .lanes = {1, 1}}};
    weft_nest *own = &map->packing.nest;
    weft_packs_unblock(job, own);
    weft_nest_simplify(own);
    map->job = job->images || job->misaligned ? *job : weft_job_pair_elements(job, own);
    map->packing.walks[WALK_WRITTEN] = weft_walk_as_it_lies(own, weft_nest_all_digits(own), 0);
    return true;
}

/* Whether writing in the output's order would read the input in crumbs, where it has long runs. */
static bool lies_across(const mapping *map, int operand) {
    const weft_nest *nest = &map->packing.nest;
    weft_walk own = weft_walk_as_it_lies(nest, weft_nest_all_digits(nest), operand);
    int64_t run = weft_walk_run(nest, &map->packing.walks[WALK_WRITTEN], operand);
    return weft_job_streams(&map->job, operand) &&
           run * weft_job_element_bytes(&map->job, operand) < LONG_RUN_BYTES &&
           weft_walk_run(nest, &own, operand) > run;
}

static int walk_of(const mapping *map, int operand) {
    return map->staged >> operand & 1 ? WALK_READ : WALK_WRITTEN;
}

static weft_lanes access_of(const mapping *map, int operand, int lanes) {
    return weft_packs_access(&map->job, &map->packing.nest,
                             &map->packing.walks[walk_of(map, operand)], operand, lanes);
}

/* Lanes that lie apart leave gaps between neighbouring items, which single elements would not. That
 * is no loss where there are gaps anyway, and an image has a cache for it. */
static bool suits_lanes(const mapping *map, int operand, int lanes) {
    const weft_job *job = &map->job;
    bool is_indifferent =
        operand > 0 && !(map->staged >> operand & 1) &&
        (!weft_job_streams(job, operand) || job->images || lies_across(map, operand));
    return lanes <= weft_packs_lanes(job, operand) &&
           (is_indifferent || access_of(map, operand, lanes) != WEFT_LANES_APART);
}

static void choose_lanes(mapping *map, int walk) {
    int lanes = WEFT_KNOB(&map->job, "most_lanes", PACK_BYTES, 1, 2, 4, 16),
        operands = weft_job_operands(&map->job);
    for (int operand = 0; operand < operands; operand++)
        while (walk_of(map, operand) == walk && lanes > 1 && !suits_lanes(map, operand, lanes))
            lanes /= 2;
    for (int operand = 0; operand < operands; operand++)
        if (walk_of(map, operand) == walk)
            map->packing.accesses[operand] = access_of(map, operand, lanes);
    map->packing.lanes[walk] = lanes;
}

/* So many packs that an item asks for `bytes` of the operand at once. */
static int turns_for(const mapping *map, int operand, int bytes) {
    const int most_turns = 8;
    int pack_bytes =
        map->packing.lanes[walk_of(map, operand)] * weft_job_element_bytes(&map->job, operand);
    return (int)weft_clamp(bytes / pack_bytes, 1, most_turns);
}

static void add_shapes_of_packs(const weft_packing *packing, weft_text *options) {
    int even_walks = 0, covered[2];
    for (int walk = WALK_WRITTEN; walk <= WALK_READ; walk++) {
        even_walks |=
            weft_walk_is_even(&packing->nest, &packing->walks[walk], packing->lanes[walk], covered)
            << walk;
        weft_text_add(options, "%s%d,%d", walk == WALK_WRITTEN ? " -DCOVERED_SIZES=" : ",",
                      covered[0], covered[1]);
    }
    weft_text_add(options, " -DEVEN_WALKS=%d", even_walks);
}

static bool finish(const mapping *map, int turns, int read_turns, int64_t groups,
                   weft_launch *launch) {
    const weft_packing *packing = &map->packing;
    int group_size = weft_job_group_size(&map->job);
    nest_plan plan = {0};
    if (groups * group_size > INT32_MAX || !weft_packs_plan(&map->job, packing, &plan, launch))
        return false;
    add_shapes_of_packs(packing, &launch->options);
    weft_text_add(&launch->options,
                  " -DFUNCTION=op_%s -DLANES=%d -DTURNS=%d -DSTAGED=%u "
                  "-DSTAGED_COUNT=%d -DREAD_LANES=%d -DREAD_TURNS=%d -DBOX_ELEMENTS=%d",
                  weft_job_function(&map->job), map->packing.lanes[WALK_WRITTEN], turns,
                  map->staged, __builtin_popcount(map->staged), map->packing.lanes[WALK_READ],
                  read_turns, map->box_elements);
    weft_launch_set(launch, "map_packs", groups * group_size, group_size);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

bool weft_packs_vector(const weft_job *job, const weft_nest *nest, weft_launch *launch) {
    mapping map;
    if (!start(job, nest, &map))
        return false;
    choose_lanes(&map, WALK_WRITTEN);
    int lanes = map.packing.lanes[WALK_WRITTEN];
    int64_t elements = weft_walk_places(&map.packing.nest, &map.packing.walks[WALK_WRITTEN]);
    int64_t packs = weft_divide_up(elements, lanes);
    int turns = WEFT_KNOB(
        job, "turns", packs < 2 * weft_job_items_to_fill(job) ? 1 : turns_for(&map, 0, PACK_BYTES),
        1, 2, 4, 8);
    return finish(&map, turns, 1, weft_divide_up(packs, (int64_t)turns * weft_job_group_size(job)),
                  launch);
}

/* Sixteen elements for each item, if the tiles then leave room for a second group beside them, and
 * the boxes are enough to fill the device. */
static int box_elements(const mapping *map) {
    const int fewest = 64;
    const weft_job *job = &map->job;
    int group_size = weft_job_group_size(job),
        elements = WEFT_KNOB(job, "box", 16, 4, 8, 16, 32) * group_size;
    int64_t all = weft_shape_count(&job->views[0].shape),
            groups = weft_job_items_to_fill(job) / group_size / 2;
    while (elements > 4 * group_size && all / elements < groups)
        elements /= 2;
    size_t word_bytes = sizeof(cl_uint) * (size_t)__builtin_popcount(map->staged);
    while (elements >= fewest &&
           PLACE_IN_TILE(elements) * word_bytes > job->device->local_bytes / 2)
        elements /= 2;
    return elements >= fewest ? elements : 0;
}

static void cut_into_boxes(mapping *map, int lead) {
    weft_nest *nest = &map->packing.nest;
    weft_walk *walks = map->packing.walks;
    unsigned inside = weft_box_cut(nest, (weft_box_side){0, weft_job_element_bytes(&map->job, 0)},
                                   (weft_box_side){lead, weft_job_element_bytes(&map->job, lead)},
                                   map->box_elements);
    walks[WALK_WRITTEN] = weft_walk_as_it_lies(nest, inside, 0);
    walks[WALK_READ] = weft_walk_as_it_lies(nest, inside, lead);
    walks[WALK_BOXES] = weft_walk_as_it_lies(nest, weft_nest_all_digits(nest) & ~inside, 0);
    weft_form *in_box = weft_nest_add_form(nest, WEFT_FORM_POSITION, 0);
    int64_t step = 1;
    for (int place = 0; place < walks[WALK_WRITTEN].count; place++) {
        in_box->step[walks[WALK_WRITTEN].digits[place]] = step;
        step *= nest->size[walks[WALK_WRITTEN].digits[place]];
    }
}

bool weft_packs_transpose(const weft_job *job, const weft_nest *nest, weft_launch *launch) {
    /* Below this it is all in the cache, and the barrier is most of the time. */
    const int64_t fewest_elements = 1024;
    mapping map;
    if (!start(job, nest, &map) ||
        (!job->is_forced && weft_shape_count(&job->views[0].shape) < fewest_elements))
        return false;
    for (int operand = 1; operand < weft_job_operands(job); operand++)
        map.staged |= (unsigned)lies_across(&map, operand) << operand;
    map.box_elements = map.staged ? box_elements(&map) : 0;
    if (!map.box_elements)
        return false;
    int lead = __builtin_ctz(map.staged), group_size = weft_job_group_size(job);
    cut_into_boxes(&map, lead);
    choose_lanes(&map, WALK_WRITTEN);
    choose_lanes(&map, WALK_READ);
    const weft_packing *packing = &map.packing;
    int64_t read_packs =
        weft_divide_up(map.box_elements, (int64_t)group_size * map.packing.lanes[WALK_READ]);
    int read_turns = (int)weft_min(turns_for(&map, lead, 4 * PACK_BYTES), read_packs);
    return finish(&map, 1, read_turns,
                  weft_walk_places(&packing->nest, &packing->walks[WALK_BOXES]), launch);
}
