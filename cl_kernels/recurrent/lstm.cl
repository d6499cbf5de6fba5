/* The cell of a long short-term memory, as steps.cl takes it:
 *
 *     i = f(x_i + R_i h + p_i * c)      the input gate; p are the peepholes
 *     k = f(x_k + R_k h + p_k * c)      the forget gate
 *     c = k * c + i * g(x_c + R_c h)
 *     o = f(x_o + R_o h + p_o * c)      the output gate
 *     h = o * e(c), or its projection
 *
 * The arithmetic is that of lstm_floats.cl or lstm_integers.cl. The plain cell is one phase. A
 * projection adds one. So does each use of a layer norm's statistics, which need a whole gate.
 *
 * Options:
 *   HAS_PEEPHOLES   1 if three gates see the cell state
 *   HAS_NORM        1 if each gate's sums are normalized before their activation
 *   HAS_PROJECTION  1 if the hidden state is projected */
enum { INPUT_GATE, OUTPUT_GATE, FORGET_GATE, CANDIDATE, GATES };
enum { CELL_PLANE = HIDDEN_PLANES, UNPROJECTED_PLANE, STATISTICS_PLANE, FIRST_SUM_PLANE };
enum { INPUT_PHASES = 1 };
/* The phases of a cell with a norm. Without one, they all happen in the first. */
enum { SUM_GATES, MEASURE_GATES, UPDATE_CELL, MEASURE_OUTPUT_GATE, UPDATE_HIDDEN };

INLINE bool projects_in(int phase) {
    return HAS_PROJECTION && phase == PHASES - 1;
}

INLINE product product_in(int phase) {
    if (projects_in(phase))
        return (product){UNPROJECTED_PLANE, 0, 1, true};
    return (product){LAST_HIDDEN, 0, phase == SUM_GATES ? GATES : 0, false};
}

INLINE number with_peephole(const recurrence_args *args, INPUT(VECTORS) vectors, place at, int gate,
                            number sum, number cell) {
    if (!HAS_PEEPHOLES || gate == CANDIDATE)
        return sum;
    number weight = load_parameters(args, vectors, at, gate * args->hidden, args->hidden);
    return plus_peephole(args, gate, sum, weight, cell);
}

INLINE STATE NUMBER *statistics_of(const recurrence_args *args, place at, int gate) {
    return at.state + STATISTICS_PLANE * args->plane_size + gate * STATISTICS;
}

/* Each of the first units measures one gate. */
INLINE void measure_gates(const recurrence_args *args, place at, bool takes_output_gate) {
    ROLLED(int gate = at.unit; gate < min(at.unit + UNIT_LANES, (int)GATES); gate++) {
        if ((gate == OUTPUT_GATE) == takes_output_gate)
            measure(args, gate, at.state + (FIRST_SUM_PLANE + gate) * args->plane_size,
                    statistics_of(args, at, gate));
    }
}

/* The input of a gate's activation. With a norm, an earlier phase has left the sum in a plane. */
INLINE number settled(const recurrence_args *args, INPUT(VECTORS) vectors, place at, int gate,
                      number sum) {
    if (!HAS_NORM)
        return sum;
    int first_scale = args->first_norm + gate * args->hidden;
    return normalized(
        args, gate, load_plane(args, at, FIRST_SUM_PLANE + gate), statistics_of(args, at, gate),
        load_parameters(args, vectors, at, first_scale, args->hidden),
        load_parameters(args, vectors, at, first_scale + GATES * args->hidden, args->hidden));
}

INLINE number updated_cell(const recurrence_args *args, INPUT(VECTORS) vectors, place at,
                           const number *sums, number cell) {
    number input = gate_of(args, settled(args, vectors, at, INPUT_GATE, sums[INPUT_GATE]));
    number forget = gate_of(args, settled(args, vectors, at, FORGET_GATE, sums[FORGET_GATE]));
    number candidate = candidate_of(args, settled(args, vectors, at, CANDIDATE, sums[CANDIDATE]));
    input = args->lacks_input_gate ? OPEN_GATE - forget : input;
    forget = args->lacks_forget_gate ? OPEN_GATE - input : forget;
    return next_cell(args, forget, cell, input, candidate);
}

/* Whether the phase does the work that has that name in a cell with a norm. */
INLINE bool does(int phase, int work) {
    return !HAS_NORM || phase == work;
}

INLINE number run_phase(const recurrence_args *args, INPUT(VECTORS) vectors, place at, int phase,
                        int hidden_plane, const number *x, const number *products) {
    if (projects_in(phase))
        return projected(args, products[0],
                         load_parameters(args, vectors, at, args->first_bias, args->outputs));
    if (HAS_NORM && (phase == MEASURE_GATES || phase == MEASURE_OUTPUT_GATE))
        measure_gates(args, at, phase == MEASURE_OUTPUT_GATE);
    number cell = load_plane(args, at, CELL_PLANE), sums[GATES], hidden = 0;
    EACH_INDEX(gate, GATES) {
        sums[gate] = gate_sum(args, gate, x[gate], products[gate]);
        if (gate != OUTPUT_GATE && does(phase, SUM_GATES))
            sums[gate] = with_peephole(args, vectors, at, gate, sums[gate], cell);
        if (HAS_NORM && phase == SUM_GATES)
            store_plane(args, at, FIRST_SUM_PLANE + gate, args->hidden, sums[gate]);
    }
    if (does(phase, UPDATE_CELL)) {
        cell = updated_cell(args, vectors, at, sums, cell);
        store_plane(args, at, CELL_PLANE, args->hidden, cell);
        if (HAS_NORM)
            sums[OUTPUT_GATE] = load_plane(args, at, FIRST_SUM_PLANE + OUTPUT_GATE);
        sums[OUTPUT_GATE] = with_peephole(args, vectors, at, OUTPUT_GATE, sums[OUTPUT_GATE], cell);
        if (HAS_NORM)
            store_plane(args, at, FIRST_SUM_PLANE + OUTPUT_GATE, args->hidden, sums[OUTPUT_GATE]);
    }
    if (does(phase, UPDATE_HIDDEN)) {
        number output = gate_of(args, settled(args, vectors, at, OUTPUT_GATE, sums[OUTPUT_GATE]));
        hidden = next_hidden(args, output, cell);
        if (HAS_PROJECTION)
            store_plane(args, at, UNPROJECTED_PLANE, args->hidden, hidden);
    }
    return hidden;
}
