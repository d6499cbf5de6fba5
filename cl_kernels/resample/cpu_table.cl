/* The table of resample/cpu_rows.cl, which says where the elements of a piece come from. The head
 * of that file explains rows, pieces and taps. */
#include "cl_kernels/resample/cpu_lane_offsets.cl"

#include "cl_kernels/resample/sources.cl"

#ifdef BLENDS
enum { TAPS = MAX_ROWS_TAPS };
#else
enum { TAPS = 1 };
#endif
/* LANE_AXES has the bits of a row's axes. The two shifts give no bit for an OUTER_AXIS of -1. */
enum { LANE_AXES = 1 << INNER_AXIS | 1 << (OUTER_AXIS + 1) >> 1, VECTORS = MAX_PIECE_VECTORS };
/* The taps along the width are in the table if a row runs along it, and are otherwise each row's
 * own. A row that is one pixel's channels, in a part of a channels-last concat, is of that kind. */
enum { TABLE_TAPS = LANE_AXES >> COLUMN & 1 ? TAPS : 1, OWN_TAPS = TAPS / TABLE_TAPS };
/* The sources that the other axes give a row. */
enum { TAP_ROWS = (IS_3D ? TAPS * TAPS : TAPS) * OWN_TAPS };

#define EACH_OPERAND(operand) UNROLLED(int operand = 1; operand <= INPUT_COUNT; operand++)
#define EACH_TAP(number) UNROLLED(int number = 0; number < TABLE_TAPS; number++)
#define EACH_ROW_OF_TAPS(number) UNROLLED(int number = 0; number < TAP_ROWS; number++)

/* The sources of each vector of a piece, along the row's own axes. */
typedef struct {
    int first;              /* where the piece starts in its row */
    int corner;             /* where the row starts along INNER_AXIS: 0, or a block's start */
    bool is_whole[VECTORS]; /* all 16 lanes are elements, and are stored */
    mask is_stored[VECTORS], is_element[VECTORS]; /* a stored lane may be a padding lane */
    pattern patterns[VECTORS][INPUT_COUNT][TABLE_TAPS];
    int16 distances[VECTORS][INPUT_COUNT][TABLE_TAPS];
    real weights[VECTORS][TABLE_TAPS];
} table;

/* What the other axes contribute to one row's sources, for each input and each row of
 * taps. */
typedef struct {
    int base[INPUT_COUNT][TAP_ROWS];
    bool exists[INPUT_COUNT][TAP_ROWS];
    float weight[TAP_ROWS];
    ptrdiff_t ahead[MAX_OPERANDS]; /* where a later row is likely to start, for prefetches */
} row_sources;

/* Fills in the table for one vector, whose lanes have the output's `index`. */
INLINE void tabulate_vector(const resample_args *args, const place *index, mask exists, int vector,
                            table *piece) {
    mask is_element = exists & (index[INNER_AXIS] < args->rows.size[INNER_AXIS]);
    piece->is_element[vector] = is_element;
    piece->is_stored[vector] = exists & IS_WRITTEN(args, INNER_AXIS, index[INNER_AXIS]);
    piece->is_whole[vector] = !any_lane(~(is_element & piece->is_stored[vector]));
    EACH_OPERAND(operand) {
        EACH_TAP(right) {
            source from = source_of(args, operand, LANE_AXES, index, 0, right);
            piece->patterns[vector][operand - 1][right] =
                pattern_of(from.offset, is_element & from.exists,
                           &piece->distances[vector][operand - 1][right]);
            if (TAPS > 1)
                piece->weights[vector][right] = from.weight;
        }
    }
}

/* Builds the table for the piece that `first` and `corner` name, which has `length` elements. */
INLINE void tabulate(const resample_args *args, int length, table *piece) {
    /* Element k of a row is k % depth along INNER_AXIS, and k / depth along OUTER_AXIS. */
    int depth = args->rows.depth;
    place along = piece->first + LANE_NUMBERS, outer = along / depth, inner = along - outer * depth;
    ROLLED(int vector = 0; vector * LANES < length; vector++) {
        place index[RANK];
        EACH_AXIS(axis) {
            index[axis] = axis == INNER_AXIS ? piece->corner + inner : outer;
        }
        tabulate_vector(args, index, lanes_below(vector * LANES, length), vector, piece);
        inner += LANES % depth;
        /* A true lane is -1, so subtracting the mask adds the carry. */
        mask carries = inner >= depth;
        inner -= carries & depth;
        outer += LANES / depth - carries;
    }
}
