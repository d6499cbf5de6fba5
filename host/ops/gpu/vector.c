/* Plans maps and movement for cl_kernels/elementwise/gpu_vector.cl. */
#include "base/integers.h"
#include "layouts/box.h"
#include "ops/gpu/nest.h"

/* Shorter runs than this waste a part of each burst from the memory. */
enum { LONG_RUN_BYTES = 128 };

typedef struct {
    weft_problem problem;
    weft_gpu_nest gpu_nest;
    unsigned staged; /* the inputs that go through local memory, as a bit set */
    int box_elements;
} mapping;

static bool start(const weft_problem *problem, const weft_nest *nest, mapping *map) {
    if (!weft_problem_suits_gpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4)
        return false;
    *map = (mapping){.gpu_nest = {*nest, .lanes = {1, 1}}};
    weft_nest *own = &map->gpu_nest.nest;
    weft_gpu_unblock(problem, own);
    weft_nest_simplify(own);
    map->problem = problem->images || problem->misaligned
                       ? *problem
                       : weft_problem_pair_elements(problem, own);
    map->gpu_nest.orders[ORDER_WRITTEN] = weft_order_in_memory(own, weft_nest_all_loops(own), 0);
    return true;
}

/* Whether writing in the output's order would read the input in crumbs, where it has long runs. */
static bool lies_across(const mapping *map, int operand) {
    const weft_nest *nest = &map->gpu_nest.nest;
    weft_iteration_order own = weft_order_in_memory(nest, weft_nest_all_loops(nest), operand);
    int64_t run = weft_order_run(nest, &map->gpu_nest.orders[ORDER_WRITTEN], operand);
    return weft_problem_streams(&map->problem, operand) &&
           run * weft_problem_element_bytes(&map->problem, operand) < LONG_RUN_BYTES &&
           weft_order_run(nest, &own, operand) > run;
}

static int order_of(const mapping *map, int operand) {
    return map->staged >> operand & 1 ? ORDER_READ : ORDER_WRITTEN;
}

static weft_lanes access_of(const mapping *map, int operand, int lanes) {
    return weft_gpu_access(&map->problem, &map->gpu_nest.nest,
                           &map->gpu_nest.orders[order_of(map, operand)], operand, lanes);
}

/* Lanes that lie apart leave gaps between neighbouring items, which single elements would not. That
 * is no loss where there are gaps anyway, and an image has a cache for it. */
static bool suits_lanes(const mapping *map, int operand, int lanes) {
    const weft_problem *problem = &map->problem;
    bool is_indifferent =
        operand > 0 && !(map->staged >> operand & 1) &&
        (!weft_problem_streams(problem, operand) || problem->images || lies_across(map, operand));
    return lanes <= weft_gpu_lanes(problem, operand) &&
           (is_indifferent || access_of(map, operand, lanes) != WEFT_LANES_APART);
}

static void choose_lanes(mapping *map, int order) {
    int lanes = WEFT_KNOB(&map->problem, "most_lanes", GPU_VECTOR_BYTES, 1, 2, 4, 16),
        operands = weft_problem_operands(&map->problem);
    for (int operand = 0; operand < operands; operand++)
        while (order_of(map, operand) == order && lanes > 1 && !suits_lanes(map, operand, lanes))
            lanes /= 2;
    for (int operand = 0; operand < operands; operand++)
        if (order_of(map, operand) == order)
            map->gpu_nest.accesses[operand] = access_of(map, operand, lanes);
    map->gpu_nest.lanes[order] = lanes;
}

/* So many packs that an item asks for `bytes` of the operand at once. */
static int turns_for(const mapping *map, int operand, int bytes) {
    const int most_turns = 8;
    int pack_bytes = map->gpu_nest.lanes[order_of(map, operand)] *
                     weft_problem_element_bytes(&map->problem, operand);
    return (int)weft_clamp(bytes / pack_bytes, 1, most_turns);
}

static void add_shapes_of_packs(const weft_gpu_nest *gpu_nest, weft_text *options) {
    int even_orders = 0, covered[2];
    for (int order = ORDER_WRITTEN; order <= ORDER_READ; order++) {
        even_orders |= weft_order_is_even(&gpu_nest->nest, &gpu_nest->orders[order],
                                          gpu_nest->lanes[order], covered)
                       << order;
        weft_text_add(options, "%s%d,%d", order == ORDER_WRITTEN ? " -DCOVERED_SIZES=" : ",",
                      covered[0], covered[1]);
    }
    weft_text_add(options, " -DEVEN_ORDERS=%d", even_orders);
}

static bool finish(const mapping *map, int turns, int read_turns, int64_t groups,
                   weft_launch *launch) {
    const weft_gpu_nest *gpu_nest = &map->gpu_nest;
    int group_size = weft_problem_group_size(&map->problem);
    nest_args args = {0};
    if (groups * group_size > INT32_MAX ||
        !weft_gpu_nest_args(&map->problem, gpu_nest, &args, launch))
        return false;
    add_shapes_of_packs(gpu_nest, &launch->options);
    weft_text_add(&launch->options,
                  " -DFUNCTION=op_%s -DLANES=%d -DTURNS=%d -DSTAGED=%u "
                  "-DSTAGED_COUNT=%d -DREAD_LANES=%d -DREAD_TURNS=%d -DBOX_ELEMENTS=%d",
                  weft_problem_function(&map->problem), map->gpu_nest.lanes[ORDER_WRITTEN], turns,
                  map->staged, __builtin_popcount(map->staged), map->gpu_nest.lanes[ORDER_READ],
                  read_turns, map->box_elements);
    weft_launch_set(launch, "elementwise/gpu_vector", groups * group_size, group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_gpu_plan_vector(const weft_problem *problem, const weft_nest *nest, weft_launch *launch) {
    mapping map;
    if (!start(problem, nest, &map))
        return false;
    choose_lanes(&map, ORDER_WRITTEN);
    int lanes = map.gpu_nest.lanes[ORDER_WRITTEN];
    int64_t elements = weft_order_places(&map.gpu_nest.nest, &map.gpu_nest.orders[ORDER_WRITTEN]);
    int64_t vectors = weft_divide_up(elements, lanes);
    int turns = WEFT_KNOB(problem, "turns",
                          vectors < 2 * weft_problem_items_to_fill(problem)
                              ? 1
                              : turns_for(&map, 0, GPU_VECTOR_BYTES),
                          1, 2, 4, 8);
    return finish(&map, turns, 1,
                  weft_divide_up(vectors, (int64_t)turns * weft_problem_group_size(problem)),
                  launch);
}

/* Sixteen elements for each item, if the tiles then leave room for a second group beside them, and
 * the boxes are enough to fill the device. */
static int box_elements(const mapping *map) {
    const int fewest = 64;
    const weft_problem *problem = &map->problem;
    int group_size = weft_problem_group_size(problem),
        elements = WEFT_KNOB(problem, "box", 16, 4, 8, 16, 32) * group_size;
    int64_t all = weft_shape_count(&problem->views[0].shape),
            groups = weft_problem_items_to_fill(problem) / group_size / 2;
    while (elements > 4 * group_size && all / elements < groups)
        elements /= 2;
    size_t word_bytes = sizeof(cl_uint) * (size_t)__builtin_popcount(map->staged);
    while (elements >= fewest &&
           PLACE_IN_TILE(elements) * word_bytes > problem->device->local_bytes / 2)
        elements /= 2;
    return elements >= fewest ? elements : 0;
}

static void cut_into_boxes(mapping *map, int lead) {
    weft_nest *nest = &map->gpu_nest.nest;
    weft_iteration_order *orders = map->gpu_nest.orders;
    unsigned inside = weft_box_cut(
        nest, (weft_box_side){0, weft_problem_element_bytes(&map->problem, 0)},
        (weft_box_side){lead, weft_problem_element_bytes(&map->problem, lead)}, map->box_elements);
    orders[ORDER_WRITTEN] = weft_order_in_memory(nest, inside, 0);
    orders[ORDER_READ] = weft_order_in_memory(nest, inside, lead);
    orders[ORDER_BOXES] = weft_order_in_memory(nest, weft_nest_all_loops(nest) & ~inside, 0);
    weft_affine_index *in_box = weft_nest_add_affine(nest, WEFT_AFFINE_POSITION, 0);
    int64_t step = 1;
    for (int place = 0; place < orders[ORDER_WRITTEN].count; place++) {
        in_box->step[orders[ORDER_WRITTEN].loops[place]] = step;
        step *= nest->size[orders[ORDER_WRITTEN].loops[place]];
    }
}

bool weft_gpu_plan_transpose(const weft_problem *problem, const weft_nest *nest,
                             weft_launch *launch) {
    /* Below this it is all in the cache, and the barrier is most of the time. */
    const int64_t fewest_elements = 1024;
    mapping map;
    if (!start(problem, nest, &map) ||
        (!problem->is_forced && weft_shape_count(&problem->views[0].shape) < fewest_elements))
        return false;
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        map.staged |= (unsigned)lies_across(&map, operand) << operand;
    map.box_elements = map.staged ? box_elements(&map) : 0;
    if (!map.box_elements)
        return false;
    int lead = __builtin_ctz(map.staged), group_size = weft_problem_group_size(problem);
    cut_into_boxes(&map, lead);
    choose_lanes(&map, ORDER_WRITTEN);
    choose_lanes(&map, ORDER_READ);
    const weft_gpu_nest *gpu_nest = &map.gpu_nest;
    int64_t read_packs =
        weft_divide_up(map.box_elements, (int64_t)group_size * map.gpu_nest.lanes[ORDER_READ]);
    int read_turns = (int)weft_min(turns_for(&map, lead, 4 * GPU_VECTOR_BYTES), read_packs);
    return finish(&map, 1, read_turns,
                  weft_order_places(&gpu_nest->nest, &gpu_nest->orders[ORDER_BOXES]), launch);
}
