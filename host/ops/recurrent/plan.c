/* The planning that all variants of a recurrence share: the cell's options and arguments, the
 * packed weights, the scratch memory, and the passes. The scratch memory holds the states, and then
 * the results if a final kernel has to store them. */
#include <math.h>

#include "base/type.h"
#include "ops/core/general.h"
#include "ops/recurrent/parameters.h"
#include "ops/recurrent/planners.h"

enum { OUTPUT, X, WEIGHTS };
enum { RANK = 4, UNITS = RANK - 1 };
/* The terms of packed weights are padded to a multiple of this. */
enum { DEPTH_ALIGNMENT = 4 };

/* These follow the enums in the cells' files, cl_kernels/recurrent/{gru,lstm}.cl. */
static void count_phases_and_planes(weft_recurrent_plan *plan) {
    const weft_recurrence_form *form = &plan->form;
    bool has_norm = weft_recurrence_has(form, WEFT_GATE_NORM);
    bool has_projection = weft_recurrence_has(form, WEFT_PROJECTION);
    plan->phases = 1;
    plan->planes = HIDDEN_PLANES;
    if (form->cell == WEFT_LSTM_CELL) {
        plan->phases = (has_norm ? 5 : 1) + has_projection;
        plan->planes = has_norm ? WEFT_MOST_PLANES : HIDDEN_PLANES + 1 + has_projection;
    } else if (form->cell == WEFT_GRU_CELL &&
               !weft_recurrence_has(form, WEFT_LINEAR_BEFORE_RESET)) {
        plan->phases = 2;
        plan->planes = HIDDEN_PLANES + 2;
    }
}

static number_arg limit_arg(const weft_call *call, int index) {
    float limit = weft_recurrence_real(call, "limits", index);
    return weft_number_arg(limit > 0 ? limit : INFINITY);
}

static void set_float_args(const weft_call *call, recurrence_args *args) {
    args->gate_limit = limit_arg(call, WEFT_GATE_LIMIT);
    args->cell_limit = limit_arg(call, WEFT_CELL_LIMIT);
    args->projection_limit = limit_arg(call, WEFT_PROJECTION_LIMIT);
    for (int index = 0; index < WEFT_LENGTH(args->coefficients); index++)
        args->coefficients[index] =
            weft_number_arg(weft_recurrence_real(call, "coefficients", index));
}

static recurrence_args args_of(const weft_call *call, const weft_recurrence_form *form) {
    bool has_peepholes = weft_recurrence_has(form, WEFT_PEEPHOLES);
    int64_t first_norm = has_peepholes ? (WEFT_LSTM_GATES - 1) * form->hidden : 0;
    int64_t norm_size =
        weft_recurrence_has(form, WEFT_GATE_NORM) ? form->hidden * 2 * WEFT_LSTM_GATES : 0;
    return (recurrence_args){
        .steps = (int)form->steps,
        .batch = (int)form->batch,
        .hidden = (int)form->hidden,
        .outputs = (int)form->outputs,
        .result_units = (int)call->output.shape.size[UNITS],
        .plane_size = (int)weft_round_up(weft_max(form->hidden, form->outputs), PLANE_ALIGNMENT),
        .is_reverse = form->is_reverse,
        .has_state = weft_recurrence_is_given(call, WEFT_RECURRENCE_STATE),
        .has_lengths = weft_recurrence_is_given(call, WEFT_RECURRENCE_LENGTHS),
        .lacks_input_gate = weft_recurrence_has(form, WEFT_NO_INPUT_GATE),
        .lacks_forget_gate = weft_recurrence_has(form, WEFT_NO_FORGET_GATE),
        .first_norm = (int)first_norm,
        .first_bias = (int)(first_norm + norm_size),
    };
}

weft_recurrent_plan weft_recurrent_plan_begin(const weft_problem *problem, weft_launch *launch) {
    const weft_call *call = problem->call;
    weft_recurrent_plan plan = {problem, launch, weft_recurrence_form_of(call)};
    count_phases_and_planes(&plan);
    plan.args = args_of(call, &plan.form);
    if (call->domain == WEFT_FLOATING)
        set_float_args(call, &plan.args);
    else
        weft_recurrent_fixed_point_args(call, &plan.args);
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        plan.args.views[operand] = weft_view_args(&problem->views[operand], RANK);
    return plan;
}

int64_t weft_recurrent_weight_bytes(const weft_recurrent_plan *plan) {
    return weft_problem_bytes(plan->problem, WEIGHTS) / plan->form.directions;
}

static packed_args packed_args_of(const weft_recurrence_form *form, int block_units) {
    packed_args packed = {{0, (int)weft_round_up(form->hidden, block_units),
                           (int)weft_round_up(form->outputs, DEPTH_ALIGNMENT)}};
    packed.projection.first = form->gates * packed.gate.units * packed.gate.depth;
    if (weft_recurrence_has(form, WEFT_PROJECTION)) {
        packed.projection.units = (int)weft_round_up(form->outputs, block_units);
        packed.projection.depth = (int)weft_round_up(form->hidden, DEPTH_ALIGNMENT);
    }
    packed.direction_size =
        packed.projection.first + packed.projection.units * packed.projection.depth;
    return packed;
}

/* The kernel's options and arguments identify the packed copy, so they follow the weights alone. */
void weft_recurrent_plan_packing(weft_recurrent_plan *plan, int block_units, int run) {
    const weft_problem *problem = plan->problem;
    packed_args packed = plan->args.packed = packed_args_of(&plan->form, block_units);
    int64_t count = plan->form.directions * packed.direction_size;
    packing_args args = {plan->args.views[WEIGHTS],
                         packed,
                         plan->form.gates,
                         plan->args.hidden,
                         plan->args.outputs,
                         (unsigned)count,
                         weft_divisor_args(packed.direction_size),
                         weft_divisor_args((int64_t)packed.gate.units * packed.gate.depth),
                         weft_divisor_args(packed.gate.depth / run),
                         weft_divisor_args(packed.projection.depth / run)};
    const weft_type_info *type = weft_type_of(weft_problem_operand(problem, WEIGHTS)->type);
    weft_launch *packing = plan->launch->pack_kernel;
    weft_text_add(&packing->options,
                  " -DDOMAIN_BITS -DTYPES=type_%s,type_%s -DKIND_1=%s -DRANK=%d -DBLOCK_UNITS=%d "
                  "-DRUN=%d",
                  type->name, type->name,
                  weft_problem_is_image(problem, WEIGHTS) ? "image -DHAS_IMAGES" : "buffer", RANK,
                  block_units, run);
    weft_launch_set(packing, "recurrent/pack_weights", count, weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(packing, args);
    plan->launch->packed = (weft_storage){(size_t)(count * type->bytes)};
}

static void add_cell_options(const weft_recurrent_plan *plan, weft_text *options) {
    static const char *const cells[] = {
        [WEFT_LSTM_CELL] = "LSTM", [WEFT_GRU_CELL] = "GRU", [WEFT_RNN_CELL] = "RNN"};
    const weft_recurrence_form *form = &plan->form;
    const weft_call *call = plan->problem->call;
    weft_text_add(options, " -DRANK=%d -DIS_%s -DPHASES=%d -DPLANES=%d ", RANK, cells[form->cell],
                  plan->phases, plan->planes);
    weft_text_add(options, " -DHAS_PEEPHOLES=%d -DHAS_NORM=%d -DHAS_PROJECTION=%d",
                  weft_recurrence_has(form, WEFT_PEEPHOLES),
                  weft_recurrence_has(form, WEFT_GATE_NORM),
                  weft_recurrence_has(form, WEFT_PROJECTION));
    for (int index = 0; index < weft_cell_activations(WEFT_LSTM_CELL); index++)
        if (call->domain == WEFT_FLOATING)
            weft_text_add(options, " -DACTIVATION_%d=op_%s", index,
                          weft_gate_activations[weft_recurrence_activation(call, index)]);
}

/* Whether the main kernel can store the results itself. */
static bool has_plain_output(const weft_problem *problem) {
    const weft_view *output = &problem->views[OUTPUT];
    return !weft_problem_is_image(problem, OUTPUT) && output->block_axis < 0 &&
           (output->stride[UNITS] == 1 || output->shape.size[UNITS] == 1) &&
           weft_problem_element_bytes(problem, OUTPUT) <= 4;
}

/* Sends the results to the scratch memory from the element `first` on, and describes the kernel
 * that stores them. Returns the elements that they take. */
static int64_t plan_final_kernel(weft_recurrent_plan *plan, int64_t first) {
    weft_launch *final_kernel = plan->launch->final_kernel;
    weft_shape padded = plan->problem->views[OUTPUT].shape;
    padded.size[UNITS] = plan->args.plane_size;
    weft_view results = weft_view_dense(&padded, WEFT_NCHW);
    results.offset = first;
    if (plan->launch->packed.bytes)
        weft_text_add(&final_kernel->options, " -DHAS_PACKED_WEIGHTS");
    general_args args =
        weft_general_launch(plan->problem, "recurrent/store_results", 1, final_kernel);
    plan->args.views[OUTPUT] = args.views[1] = weft_view_args(&results, RANK);
    WEFT_LAUNCH_SET_ARGS(final_kernel, args);
    weft_text_add(&plan->launch->options, " -DSTORES_IN_SCRATCH");
    return weft_shape_count(&padded);
}

/* The time of a tick, in multiply-adds of the whole device. Each share streams its weights, which
 * takes as long as some 16 multiply-adds for each. Too few shares leave compute units idle. */
static double cost_of_tick(const weft_recurrent_plan *plan, weft_recurrent_division division,
                           int64_t shares) {
    double weights = (double)division.units * plan->form.gates * plan->args.plane_size;
    int64_t fewest_shares = (int64_t)plan->problem->device->compute_units * division.group_size /
                            division.items_per_share;
    return (double)weft_max(shares, fewest_shares) * weights * (double)(16 + division.rows);
}

/* A pass ends before a driver's watchdog would end it. Mesa's llvmpipe also ends all of a
 * work-item's loops once they have taken 65535 trips between them. */
static int64_t ticks_per_pass(const weft_recurrent_plan *plan, weft_recurrent_division division,
                              double cost) {
    const int64_t most_llvmpipe_trips = 1 << 15;
    if (!division.trips_per_tick)
        return 1;
    double ticks = (double)plan->problem->profile->launch_limit / cost;
    if (weft_device_mentions(plan->problem->device, "llvmpipe"))
        ticks = fmin(ticks, (double)most_llvmpipe_trips / (double)division.trips_per_tick);
    return (int64_t)fmax(fmin(ticks, plan->args.schedule.ticks), 1);
}

void weft_recurrent_plan_end(weft_recurrent_plan *plan, weft_recurrent_division division) {
    const weft_recurrence_form *form = &plan->form;
    weft_launch *launch = plan->launch;
    schedule_args *schedule = &plan->args.schedule;
    int64_t unit_shares = weft_divide_up(plan->args.plane_size, division.units);
    int64_t row_shares = weft_divide_up(form->batch, division.rows);
    int64_t shares = unit_shares * row_shares * form->directions;
    schedule->unit_shares = weft_divisor_args(unit_shares);
    schedule->directions = weft_divisor_args(form->directions);
    schedule->share_rows = (int)division.rows;
    schedule->share_units = (int)division.units;
    schedule->ticks = (int)(1 + form->steps * plan->phases);
    double cost = cost_of_tick(plan, division, shares);
    schedule->ticks_per_pass = (int)ticks_per_pass(plan, division, cost);
    launch->passes = (int)weft_divide_up(schedule->ticks, schedule->ticks_per_pass);
    launch->operations = cost * schedule->ticks_per_pass;

    plan->args.state_rows = (int)(row_shares * division.rows);
    int64_t scratch =
        form->directions * plan->args.state_rows * plan->planes * plan->args.plane_size;
    if (!has_plain_output(plan->problem))
        scratch += plan_final_kernel(plan, scratch);
    launch->scratch_bytes = (size_t)scratch * sizeof(float);

    plan->args.numbers = weft_problem_arithmetic(plan->problem, launch);
    add_cell_options(plan, &launch->options);
    weft_launch_set(launch, division.kernel_name, shares * division.items_per_share,
                    division.group_size);
    WEFT_LAUNCH_SET_ARGS(launch, plan->args);
}
