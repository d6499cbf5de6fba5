/* The cell of a gated recurrent unit, as steps.cl takes it:
 *
 *     z = f(x_z + R_z h)            the update gate
 *     r = f(x_r + R_r h)            the reset gate
 *     n = g(x_n + R_n (r * h))      the candidate, or g(x_n + r * (R_n h + bias))
 *     h = (1 - z) * n + z * h
 *
 * The first form of the candidate needs all of r for its product, and so a second phase. */
enum { UPDATE, RESET, CANDIDATE, GATES };
enum { UPDATE_PLANE = HIDDEN_PLANES, RESET_HIDDEN_PLANE };
enum { INPUT_PHASES = PHASES, IS_LINEAR_BEFORE_RESET = PHASES == 1 };

INLINE product product_in(int phase) {
    if (phase == 0)
        return (product){LAST_HIDDEN, 0, IS_LINEAR_BEFORE_RESET ? GATES : CANDIDATE, false};
    return (product){RESET_HIDDEN_PLANE, CANDIDATE, 1, false};
}

INLINE number blended(number update, number candidate, number hidden) {
    return (1 - update) * candidate + update * hidden;
}

INLINE number run_phase(const recurrence_args *args, INPUT(VECTORS) vectors, place at, int phase,
                        int hidden_plane, const number *x, const number *sums) {
    number hidden = load_plane(args, at, hidden_plane);
    if (!IS_LINEAR_BEFORE_RESET && phase == 1)
        return blended(load_plane(args, at, UPDATE_PLANE),
                       candidate_of(args, x[CANDIDATE] + sums[0]), hidden);
    number update = gate_of(args, x[UPDATE] + sums[UPDATE]);
    number reset = gate_of(args, x[RESET] + sums[RESET]);
    if (IS_LINEAR_BEFORE_RESET) {
        number recalled =
            sums[CANDIDATE] + load_parameters(args, vectors, at, args->first_bias, args->hidden);
        return blended(update, candidate_of(args, x[CANDIDATE] + reset * recalled), hidden);
    }
    store_plane(args, at, UPDATE_PLANE, args->hidden, update);
    store_plane(args, at, RESET_HIDDEN_PLANE, args->hidden, reset * hidden);
    return 0;
}
