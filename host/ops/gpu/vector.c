/* Plans the `vector` and `transpose` variants, from a loop nest (layouts/nest.h) that an op's
 * family has built. Both run cl_kernels/elementwise/gpu_vector.cl. Elementwise ops use them, and so
 * do transposes and all other copies, with the function `copy`.
 *
 * `vector` goes through the nest in the output's memory order, ORDER_WRITTEN. `transpose` gives
 * each work-group a box of the nest, and stages the inputs that lie in another order: it first
 * copies them into local memory, in ORDER_READ. A work-item's turns are the vectors that it takes
 * at once. */
#include "base/integers.h"
#include "layouts/box.h"
#include "ops/gpu/nest.h"

/* A run shorter than this wastes a part of each burst from the GPU's memory. */
enum { LONG_RUN_BYTES = 128 };

/* The choices made so far for one launch. */
typedef struct {
    weft_problem problem; /* with narrow elements paired into wider ones, where possible */
    weft_gpu_nest gpu_nest;
    unsigned staged;  /* bit k is set if operand k goes through local memory */
    int box_elements; /* the most elements in a box; 0 for `vector` */
} choices;

/* What both variants begin with: simplifies the nest, and orders its loops as the output lies. */
static bool start(const weft_problem *problem, const weft_nest *nest, choices *chosen) {
    /* A power of 64 bits is a long loop, around which Mesa keeps a vector in private memory. */
    bool has_long_loop = problem->call->domain == WEFT_INTEGRAL &&
                         weft_problem_has_wide_input(problem) &&
                         strcmp(weft_problem_function(problem), "pow") == 0;
    if (!weft_problem_suits_gpu_nests(problem) || has_long_loop)
        return false;
    *chosen = (choices){.gpu_nest = {*nest, .lanes = {1, 1}}};
    weft_nest *simplified = &chosen->gpu_nest.nest;
    weft_gpu_unblock(problem, simplified);
    weft_nest_simplify(simplified);
    chosen->problem = problem->images || problem->misaligned
                          ? *problem
                          : weft_problem_pair_elements(problem, simplified);
    chosen->gpu_nest.orders[ORDER_WRITTEN] =
        weft_order_in_memory(simplified, weft_nest_all_loops(simplified), 0);
    return true;
}

/* Whether a large input would be read in short runs in the output's order, and in longer ones in
 * its own. Such an input gains from going through local memory. */
static bool gains_from_staging(const choices *chosen, int operand) {
    const weft_nest *nest = &chosen->gpu_nest.nest;
    weft_iteration_order input_order =
        weft_order_in_memory(nest, weft_nest_all_loops(nest), operand);
    int64_t run = weft_order_run(nest, &chosen->gpu_nest.orders[ORDER_WRITTEN], operand);
    return weft_problem_is_large_operand(&chosen->problem, operand) &&
           run * weft_problem_element_bytes(&chosen->problem, operand) < LONG_RUN_BYTES &&
           weft_order_run(nest, &input_order, operand) > run;
}

static int order_of(const choices *chosen, int operand) {
    return chosen->staged >> operand & 1 ? ORDER_READ : ORDER_WRITTEN;
}

static weft_lanes access_of(const choices *chosen, int operand, int lanes) {
    return weft_gpu_access(&chosen->problem, &chosen->gpu_nest.nest,
                           &chosen->gpu_nest.orders[order_of(chosen, operand)], operand, lanes);
}

/* Whether vectors of that many lanes suit the operand. If an operand's lanes lie apart, each load
 * leaves gaps between neighbouring work-items that single elements would not. That does not matter
 * for an input that is small or is read with gaps anyway, nor where images are involved, which have
 * a cache for it. */
static bool suits_lanes(const choices *chosen, int operand, int lanes) {
    const weft_problem *problem = &chosen->problem;
    bool is_indifferent = operand > 0 && !(chosen->staged >> operand & 1) &&
                          (!weft_problem_is_large_operand(problem, operand) || problem->images ||
                           gains_from_staging(chosen, operand));
    return lanes <= weft_gpu_lanes(problem, operand) &&
           (is_indifferent || access_of(chosen, operand, lanes) != WEFT_LANES_APART);
}

/* The most lanes that a vector has are a whole load of 1-byte elements. pow() is limited by its
 * arithmetic and not by memory, and more than four at once overflow a phone's registers. */
static int most_lanes(const weft_problem *problem) {
    return strcmp(weft_problem_function(problem), "pow") == 0 ? 4 : GPU_VECTOR_BYTES;
}

/* Chooses the widest vector that suits every operand which is accessed in this order. */
static void choose_lanes(choices *chosen, int order) {
    int lanes =
            WEFT_KNOB(&chosen->problem, "most_lanes", most_lanes(&chosen->problem), 1, 2, 4, 16),
        operands = weft_problem_operands(&chosen->problem);
    for (int operand = 0; operand < operands; operand++)
        while (order_of(chosen, operand) == order && lanes > 1 &&
               !suits_lanes(chosen, operand, lanes))
            lanes /= 2;
    for (int operand = 0; operand < operands; operand++)
        if (order_of(chosen, operand) == order)
            chosen->gpu_nest.accesses[operand] = access_of(chosen, operand, lanes);
    chosen->gpu_nest.lanes[order] = lanes;
}

/* How many vectors a work-item must take at once to have `bytes` of the operand in flight. */
static int turns_for(const choices *chosen, int operand, int bytes) {
    const int most_turns = 8;
    int vector_bytes = chosen->gpu_nest.lanes[order_of(chosen, operand)] *
                       weft_problem_element_bytes(&chosen->problem, operand);
    return (int)weft_clamp(bytes / vector_bytes, 1, most_turns);
}

/* Tells the kernel in which orders all vectors have one shape (EVEN_ORDERS, a bit for each), and
 * the sizes of the two fastest loops if such a vector covers them whole (COVERED_SIZES). */
static void add_vector_shapes(const weft_gpu_nest *gpu_nest, weft_text *options) {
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

/* Describes the launch, of that many work-groups. */
static bool describe_launch(const choices *chosen, int turns, int read_turns, int64_t groups,
                            weft_launch *launch) {
    const weft_gpu_nest *gpu_nest = &chosen->gpu_nest;
    int group_size = weft_problem_group_size(&chosen->problem);
    nest_args args = {0};
    if (groups * group_size > INT32_MAX ||
        !weft_gpu_nest_args(&chosen->problem, gpu_nest, &args, launch))
        return false;
    add_vector_shapes(gpu_nest, &launch->options);
    weft_text_add(&launch->options,
                  " -DFUNCTION=op_%s -DLANES=%d -DTURNS=%d -DSTAGED=%u "
                  "-DSTAGED_COUNT=%d -DREAD_LANES=%d -DREAD_TURNS=%d -DBOX_ELEMENTS=%d",
                  weft_problem_function(&chosen->problem), chosen->gpu_nest.lanes[ORDER_WRITTEN],
                  turns, chosen->staged, __builtin_popcount(chosen->staged),
                  chosen->gpu_nest.lanes[ORDER_READ], read_turns, chosen->box_elements);
    weft_launch_set(launch, "elementwise/gpu_vector", groups * group_size, group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* How many inputs are a large share of the traffic, but at least 1. */
static int large_inputs(const weft_problem *problem) {
    int count = 0;
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        count += weft_problem_is_large_operand(problem, operand);
    return (int)weft_max(count, 1);
}

bool weft_gpu_plan_vector(const weft_problem *problem, const weft_nest *nest, weft_launch *launch) {
    choices chosen;
    if (!start(problem, nest, &chosen))
        return false;
    choose_lanes(&chosen, ORDER_WRITTEN);
    int lanes = chosen.gpu_nest.lanes[ORDER_WRITTEN];
    int64_t elements =
        weft_order_positions(&chosen.gpu_nest.nest, &chosen.gpu_nest.orders[ORDER_WRITTEN]);
    int64_t vectors = weft_divide_up(elements, lanes);
    /* A work-item takes several vectors only if there are enough left to fill the device. The loads
     * of all its large inputs are in flight together, so with several it needs fewer turns. */
    int turns = WEFT_KNOB(
        problem, "turns",
        !weft_problem_is_open(problem) && vectors < 2 * weft_problem_items_to_fill(problem)
            ? 1
            : turns_for(&chosen, 0, (int)weft_divide_up(GPU_VECTOR_BYTES, large_inputs(problem))),
        1, 2, 4, 8);
    return describe_launch(
        &chosen, turns, 1,
        weft_divide_up(vectors, (int64_t)turns * weft_problem_group_size(problem)), launch);
}

/* The size of a box: 16 elements for each work-item, or fewer if the boxes would be too few to fill
 * the device, or would leave no local memory for a second work-group. Returns 0 if no useful box
 * fits. */
static int box_elements(const choices *chosen) {
    const int fewest = 64;
    const weft_problem *problem = &chosen->problem;
    int group_size = weft_problem_group_size(problem),
        elements = WEFT_KNOB(problem, "box", 16, 4, 8, 16, 32) * group_size;
    /* The boxes shrink, down to 4 elements for each work-item, until there are enough of them to
     * fill half the device. */
    int64_t output_elements = weft_problem_typical_count(problem, 0),
            fewest_boxes = weft_problem_items_to_fill(problem) / group_size / 2;
    while (elements > 4 * group_size && output_elements / elements < fewest_boxes)
        elements /= 2;
    size_t word_bytes =
        (weft_problem_has_wide_input(problem) ? sizeof(cl_ulong) : sizeof(cl_uint)) *
        (size_t)__builtin_popcount(chosen->staged);
    while (elements >= fewest &&
           PLACE_IN_BOX(elements) * word_bytes > problem->device->local_bytes / 2)
        elements /= 2;
    return elements >= fewest ? elements : 0;
}

/* Splits the nest into boxes that suit the output and the staged input `lead`, sets the three
 * iteration orders, and appends the affine index that numbers an element within its box. */
static void cut_into_boxes(choices *chosen, int lead) {
    weft_nest *nest = &chosen->gpu_nest.nest;
    weft_iteration_order *orders = chosen->gpu_nest.orders;
    unsigned inside =
        weft_box_cut(nest, (weft_box_side){0, weft_problem_element_bytes(&chosen->problem, 0)},
                     (weft_box_side){lead, weft_problem_element_bytes(&chosen->problem, lead)},
                     chosen->box_elements);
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
    /* A smaller tensor stays in the cache, and the barrier would take most of the time. */
    const int64_t fewest_elements = 1024;
    choices chosen;
    if (!start(problem, nest, &chosen) ||
        (!problem->is_forced && weft_problem_typical_count(problem, 0) < fewest_elements))
        return false;
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        chosen.staged |= (unsigned)gains_from_staging(&chosen, operand) << operand;
    chosen.box_elements = chosen.staged ? box_elements(&chosen) : 0;
    if (!chosen.box_elements)
        return false;
    int lead = __builtin_ctz(chosen.staged), group_size = weft_problem_group_size(problem);
    cut_into_boxes(&chosen, lead);
    choose_lanes(&chosen, ORDER_WRITTEN);
    choose_lanes(&chosen, ORDER_READ);
    const weft_gpu_nest *gpu_nest = &chosen.gpu_nest;
    int64_t read_vectors = weft_divide_up(chosen.box_elements,
                                          (int64_t)group_size * chosen.gpu_nest.lanes[ORDER_READ]);
    int read_turns = (int)weft_min(turns_for(&chosen, lead, 4 * GPU_VECTOR_BYTES), read_vectors);
    return describe_launch(&chosen, 1, read_turns,
                           weft_order_positions(&gpu_nest->nest, &gpu_nest->orders[ORDER_BOXES]),
                           launch);
}
