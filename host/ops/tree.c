#include "ops/tree.h"

#include "base/integers.h"

enum { WAVE = 32 };        /* the work-items whose reads a GPU joins, at the least */
enum { FEWEST_PACKS = 4 }; /* that repay a member's share of the merging */
enum { MOST_RESULT_LANES = 8 };

typedef struct {
    weft_packing packing;
    int lane_walk;
    int window_strides;   /* the bits of those that a window moves the input by */
    int64_t teams, packs; /* for all the results, and of one result's terms */
    int size, spacing;    /* of a team */
} tree;

static int power_of_two_within(int64_t most) {
    return most < 2 ? 1 : 1 << (31 - __builtin_clz((unsigned)weft_min(most, 1 << 30)));
}

static bool moves_a_position(const weft_nest *nest, int digit) {
    for (const weft_form *form = nest->forms; form < nest->forms + nest->form_count; form++)
        if (form->role == WEFT_FORM_POSITION && form->step[digit] != 0)
            return true;
    return false;
}

static bool moves_the_output(const weft_nest *nest, int digit) {
    return weft_nest_moves(nest, 0, digit);
}

/* The walk that has the digit along which the operand lies closest. */
static int innermost_walk(const weft_nest *nest, unsigned results, int operand) {
    weft_walk all = weft_walk_as_it_lies(nest, weft_nest_all_digits(nest), operand);
    return results >> all.digits[0] & 1 ? WALK_RESULTS : WALK_TERMS;
}

static weft_lanes access_of(const weft_job *job, const tree *own, int operand, int lanes) {
    weft_lanes access = weft_packs_access(job, &own->packing.nest,
                                          &own->packing.walks[own->lane_walk], operand, lanes);
    bool is_ruled_out =
        access == WEFT_LANES_SAME ? operand == 0 : operand == 1 && own->window_strides % lanes != 0;
    return is_ruled_out ? WEFT_LANES_APART : access;
}

/* Lanes follow the input, unless they must make a texel of the output. They lie along one digit. */
static void choose_lanes(const weft_job *job, int lead, tree *own) {
    weft_packing *packing = &own->packing;
    int64_t size = packing->nest.size[packing->walks[own->lane_walk].digits[0]];
    int lanes = own->lane_walk == WALK_RESULTS ? MOST_RESULT_LANES : PACK_BYTES;
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        if (operand > 0 || weft_job_streams(job, 0) || own->lane_walk == WALK_RESULTS)
            lanes = (int)weft_min(lanes, weft_max(weft_packs_lanes(job, operand), TEXEL_LANES));
    while (lanes > 1 && (size % lanes != 0 || access_of(job, own, lead, lanes) != WEFT_LANES_RUN))
        lanes /= 2;
    packing->lanes[own->lane_walk] = lanes;
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        packing->accesses[operand] = access_of(job, own, operand, lanes);
}

static int lanes_of(const tree *own, int walk) {
    return own->packing.lanes[walk];
}

/* A wave should read runs, and the teams together should fill the device. */
static void choose_teams(const weft_job *job, int inner_walk, tree *own) {
    const weft_nest *nest = &own->packing.nest;
    const weft_walk *walks = own->packing.walks;
    int group_size = weft_job_group_size(job), wave = (int)weft_min(WAVE, group_size);
    own->teams = weft_walk_places(nest, &walks[WALK_RESULTS]) / lanes_of(own, WALK_RESULTS);
    own->packs = weft_walk_places(nest, &walks[WALK_TERMS]) / lanes_of(own, WALK_TERMS);
    int64_t run = weft_walk_run(nest, &walks[inner_walk], 1) / lanes_of(own, inner_walk);
    int across_run = power_of_two_within(weft_min(2 * run - 1, wave));
    int most =
        own->packs < (int64_t)4 * FEWEST_PACKS ? 1 : power_of_two_within(own->packs / FEWEST_PACKS);
    own->spacing = inner_walk == WALK_RESULTS ? across_run : 1;
    own->size = (int)weft_min(inner_walk == WALK_RESULTS ? wave / across_run : across_run, most);
    while (own->size < most && own->size * own->spacing < group_size &&
           own->teams * own->size < weft_job_items_to_fill(job))
        own->size *= 2;
    own->spacing = own->size > 1 ? own->spacing : 1;
}

static bool grow(const weft_job *job, const weft_nest *given, const tree_plan *plan,
                 bool (*is_result)(const weft_nest *nest, int digit), tree *own) {
    if (!weft_job_suits_packs(job))
        return false;
    *own =
        (tree){{*given, .lanes = {1, 1}}, .window_strides = plan->row_stride | plan->column_stride};
    weft_nest *nest = &own->packing.nest;
    weft_packs_unblock(job, nest);
    weft_nest_simplify(nest);
    unsigned results = 0;
    for (int digit = 0; digit < nest->digit_count; digit++)
        results |= (unsigned)is_result(nest, digit) << digit;
    int lead = weft_job_is_image(job, 0) ? 0 : 1;
    own->lane_walk = innermost_walk(nest, results, lead);
    for (int walk = WALK_RESULTS; walk <= WALK_TERMS; walk++)
        own->packing.walks[walk] = weft_walk_as_it_lies(
            nest, walk == WALK_RESULTS ? results : weft_nest_all_digits(nest) & ~results,
            walk == own->lane_walk ? lead : 1);
    choose_lanes(job, lead, own);
    choose_teams(job, innermost_walk(nest, results, 1), own);
    return true;
}

static bool launch_teams(const weft_job *job, const tree *own, const char *kernel_name,
                         tree_plan plan, int64_t parts, weft_launch *launch) {
    int group_size = weft_job_group_size(job);
    int64_t teams = weft_round_up(own->teams, group_size / own->size),
            items = teams * own->size * parts;
    float terms = plan.nest.numbers.terms;
    if (items > INT32_MAX || !weft_packs_plan(job, &own->packing, &plan.nest, launch))
        return false;
    plan.nest.numbers.terms = terms;
    plan.teams = weft_divisor_plan(teams);
    weft_text_add(&launch->options, " -DTEAM_SIZE=%d -DTEAM_SPACING=%d -DLANES_ARE_TERMS=%d",
                  own->size, own->spacing, own->lane_walk == WALK_TERMS);
    weft_launch_set(launch, kernel_name, items, group_size);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

/* Returns how many parts each result's terms go in. A second launch costs more than a member's few
 * packs. */
static int64_t cut_terms(const weft_job *job, const tree *own, int64_t most_parts,
                         tree_plan *plan) {
    const int64_t fewest_packs = (int64_t)4 * FEWEST_PACKS;
    int64_t wanted = weft_min(weft_job_items_to_fill(job) / (own->teams * own->size),
                              own->packs / own->size / fewest_packs);
    int64_t part_packs =
        weft_round_up(weft_divide_up(own->packs, weft_clamp(wanted, 1, most_parts)),
                      (int64_t)own->size * FEWEST_PACKS);
    plan->part_count = (unsigned)weft_divide_up(own->packs, part_packs);
    plan->part_terms = (unsigned)(part_packs * lanes_of(own, WALK_TERMS));
    return plan->part_count;
}

/* Teams that lie side by side in shorter runs can be larger, and may then need no second launch. */
static void enlarge_teams(const weft_job *job, tree *own) {
    const int fewest_run_bytes = 64;
    int pack_bytes = lanes_of(own, WALK_RESULTS) * weft_job_element_bytes(job, 1);
    tree trial = *own;
    tree_plan cut;
    while (cut_terms(job, &trial, INT32_MAX, &cut) > 1) {
        if (trial.spacing / 2 * pack_bytes < fewest_run_bytes)
            return;
        trial.spacing /= 2;
        trial.size *= 2;
    }
    *own = trial;
}

static void add_stages(const tree *own, int64_t parts, int part_bytes, weft_launch *launch) {
    weft_text_add(&launch->options, " -DIN_TWO_STAGES=%d", parts > 1);
    weft_text_add(&launch->finisher->options, "%s -DFINISHES=1", launch->options.text);
    weft_text_add(&launch->options, " -DFINISHES=0");
    if (parts > 1)
        launch->scratch_bytes =
            (size_t)(parts * own->teams * lanes_of(own, WALK_RESULTS) * part_bytes);
}

bool weft_tree_reduce(const weft_job *job, const weft_nest *nest, tree_plan plan,
                      weft_launch *launch) {
    tree own;
    if (!grow(job, nest, &plan, moves_the_output, &own))
        return false;
    enlarge_teams(job, &own);
    int64_t parts = cut_terms(job, &own, INT32_MAX, &plan);
    add_stages(&own, parts, PLAN_PARTIAL_BYTES, launch);
    if (!launch_teams(job, &own, "reduce_tree", plan, parts, launch))
        return false;
    own.size = (int)weft_min(own.size, power_of_two_within(parts));
    return parts == 1 || launch_teams(job, &own, "reduce_tree", plan, 1, launch->finisher);
}

bool weft_tree_normalize(const weft_job *job, const weft_nest *nest, tree_plan plan,
                         weft_launch *launch) {
    /* Every item of the second stage adds them all up, within the error bound. */
    const int64_t most_parts = 48;
    tree own;
    if (weft_job_element_bytes(job, 0) > 4 || !grow(job, nest, &plan, moves_a_position, &own))
        return false;
    int64_t parts = cut_terms(job, &own, most_parts, &plan);
    add_stages(&own, parts, PLAN_SUMMARY_BYTES, launch);
    return launch_teams(job, &own, "normalize_tree", plan, parts, launch) &&
           (parts == 1 || launch_teams(job, &own, "normalize_tree", plan, parts, launch->finisher));
}
