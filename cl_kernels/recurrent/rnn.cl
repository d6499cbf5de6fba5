/* The cell of a plain recurrent network, as steps.cl takes it: h = f(x + R h). */
enum { GATES = 1, INPUT_PHASES = 1 };

INLINE product product_in(int phase) {
    return (product){LAST_HIDDEN, 0, GATES, false};
}

INLINE number run_phase(const recurrence_args *args, INPUT(VECTORS) vectors, place at, int phase,
                        int hidden_plane, const number *x, const number *sums) {
    return gate_of(args, x[0] + sums[0]);
}
