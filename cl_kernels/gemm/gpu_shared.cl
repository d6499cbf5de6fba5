/* Products, the `shared` variant, for desktop GPUs. In each step a group fetches STEP_VEC4S quads
 * of its tile's terms and their weights once, and shares them through local memory. The next step's
 * are on their way while it multiplies.
 *
 * FETCHES_DOWN  neighbouring items fetch neighbouring rows, since x lies that way */
#include "cl_kernels/gemm/gpu_store.cl"

enum {
    X_VEC4S = TILE_ROWS * STEP_VEC4S,
    WEIGHT_VEC4S = STEP_VEC4S * VEC4 * TILE_VEC4S,
    X_TURNS = (X_VEC4S + GROUP_SIZE - 1) / GROUP_SIZE,
    WEIGHT_TURNS = (WEIGHT_VEC4S + GROUP_SIZE - 1) / GROUP_SIZE,
    X_PITCH = STEP_VEC4S + 1, /* odd, so that neighbouring rows lie in different banks */
};

/* Runs the statement after it for each of `count` quads that is this item's to fetch. */
#define EACH_FETCH(turn, count)                                                                    \
    UNROLLED(int turn = 0; turn * GROUP_SIZE < (count); turn++)                                    \
    if ((turn + 1) * GROUP_SIZE <= (count) || FETCHED(turn) < (count))
#define FETCHED(turn) ((uint)get_local_id(0) + (turn)*GROUP_SIZE)
#define FETCHED_ROW(turn) (FETCHES_DOWN ? FETCHED(turn) % TILE_ROWS : FETCHED(turn) / STEP_VEC4S)
#define FETCHED_TERMS(turn) (FETCHES_DOWN ? FETCHED(turn) / TILE_ROWS : FETCHED(turn) % STEP_VEC4S)

/* The spare quad after a row says which of its quads are terms. */
#define HAS_TERMS(row) ((local ushort *)((row) + STEP_VEC4S))

typedef struct {
    pixel pixels[X_TURNS];
    quartet x[X_TURNS], weights[WEIGHT_TURNS];
    bool has_terms[X_TURNS];
} fetched;

INLINE void fetch(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const tile *here, int first, fetched *next) {
    EACH_FETCH(turn, X_VEC4S) {
        int number = first + FETCHED_TERMS(turn);
        next->has_terms[turn] = has_terms(here, next->pixels[turn], number);
        next->x[turn] =
            number < here->end_term ? load_terms(x, here, next->pixels[turn], number) : (quartet)0;
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        uint in_step = FETCHED(turn) / TILE_VEC4S;
        int number = first + in_step / VEC4, column = column_of(here, FETCHED(turn) % TILE_VEC4S);
        next->weights[turn] = number < here->end_term
                                  ? load_weights(weights, here, number, in_step % VEC4, column)
                                  : (quartet)0;
    }
}

INLINE void share(const fetched *next, local quartet *x, local quartet *weights) {
    EACH_FETCH(turn, X_VEC4S) {
        x[FETCHED_ROW(turn) * X_PITCH + FETCHED_TERMS(turn)] = next->x[turn];
        if (TRANSPOSED)
            HAS_TERMS(x + FETCHED_ROW(turn) * X_PITCH)[FETCHED_TERMS(turn)] = next->has_terms[turn];
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        weights[FETCHED(turn)] = next->weights[turn];
    }
}

INLINE void multiply(local quartet *x, local const quartet *weights, int terms, sums *all) {
    quartet factors[VEC4S][VEC4];
    EACH_VEC4(across) {
        EACH_LANE(lane, VEC4) {
            factors[across][lane] =
                weights[(terms * VEC4 + lane) * TILE_VEC4S + ITEM_ACROSS + across * ITEMS_ACROSS];
        }
    }
    EACH_SUM(row, across) {
        local quartet *own = x + (ITEM_DOWN + row * ITEMS_DOWN) * X_PITCH;
        if (!TRANSPOSED || HAS_TERMS(own)[terms])
            all->running[row][across] =
                add_products(all->running[row][across], own[terms], factors[across]);
    }
}

KERNEL gemm_gpu_shared(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    local quartet x[TILE_ROWS * X_PITCH], weights[WEIGHT_VEC4S];
    tile here = tile_of(&args);
    fetched next;
    sums all;
    UNROLLED(int turn = 0; turn < X_TURNS; turn++) {
        next.pixels[turn] = pixel_of(&here, OPERAND_X, FETCHED_ROW(turn));
    }
    start_sums(&all);
    fetch(input1, WEIGHTS, &here, here.first_term, &next);
    ROLLED(int first = here.first_term; first < here.end_term; first += STEP_VEC4S) {
        share(&next, x, weights);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch(input1, WEIGHTS, &here, first + STEP_VEC4S, &next);
        settle_if_due(&all, first - here.first_term);
        UNROLLED(int terms = 0; terms < STEP_VEC4S; terms++) {
            multiply(x, weights, terms, &all);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    peaks seen = NO_PEAKS;
    store_sums(TARGET, EACH_INPUT(PASS_INPUT) & here, &all, &seen);
    REPORT_PEAKS(seen);
}
