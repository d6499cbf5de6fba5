/* What the kernels of rotary_embedding share, for scalars and vectors alike. A row is the elements
 * along x's last axis. Its first `width` elements form pairs (a, b), and each pair becomes
 * (a cos - b sin, b cos + a sin). An element's column is its index in the row.
 *
 * Options: those of common/functions.cl and layouts/accessors.cl, and
 * IS_INTERLEAVED  1 if a pair is the columns 2i and 2i + 1, and 0 if it is i and i + width / 2
 * BY_ELEMENT      1 if the tables have a column for each element, and 0 if one for each pair
 * REPORTS         if defined, a position outside the tables is reported in the status buffer */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/common/indices.cl"
#include "cl_kernels/rotary/args.h"

enum { COLUMN_AXIS = RANK - 1 };

#define HAS_POSITIONS (INPUT_COUNT == 4)
#ifdef REPORTS
#define OWN_REPORT (status + faults.report)
#else
#define OWN_REPORT 0
#endif

/* Where a row starts in the output, in x and in each table. */
typedef struct {
    int start[ROTARY_POSITIONS];
} row;

#if HAS_POSITIONS
/* The tables' row for x's row at `index`. A position outside them is reported, and reads row 0. */
INLINE int look_up(global const void *positions, const rotary_args *args, const int *index,
                   global fault_report *report) {
    int address = address_of(&args->general.views[ROTARY_POSITIONS], index);
    global const int *words = positions;
    int low = words[bytes_of(ROTARY_POSITIONS) == 8 ? 2 * (size_t)address : address];
    int high = bytes_of(ROTARY_POSITIONS) == 8 ? words[2 * (size_t)address + 1] : low >> 31;
    if (high == 0 && (uint)low < (uint)args->table_rows)
        return low;
#ifdef REPORTS
    if (!atomic_xchg(&report->has_bad_index, 1)) {
        report->index[0] = low;
        report->index[1] = high;
    }
#endif
    return 0;
}
#endif

/* Finds the row of the element at `index`. */
INLINE void find_row(EACH_INPUT(DECLARE_INPUT) const rotary_args *args, const int *index,
                     global fault_report *report, row *found) {
    const view_args *views = args->general.views;
    int first[RANK];
    EACH_AXIS(axis) {
        first[axis] = axis == COLUMN_AXIS ? 0 : index[axis];
    }
    found->start[ROTARY_OUTPUT] = address_of(&views[ROTARY_OUTPUT], first);
    found->start[ROTARY_X] = address_of(&views[ROTARY_X], first);
#if HAS_POSITIONS
    first[COLUMN_AXIS - 1] = look_up(input4, args, first, report);
#endif
    found->start[ROTARY_COS] = address_of(&views[ROTARY_COS], first);
    found->start[ROTARY_SIN] = address_of(&views[ROTARY_SIN], first);
}

INLINE place address_in(const rotary_args *args, const row *at, int operand, place column) {
    return at->start[operand] + offsets_along(&args->general.views[operand], COLUMN_AXIS, column);
}

INLINE mask is_second_of_pair(const rotary_args *args, place column) {
    return IS_INTERLEAVED ? (column & 1) != 0 : column >= args->width / 2;
}

/* The column of the pair's other element. */
INLINE place partner_of(const rotary_args *args, place column) {
    int apart = args->width / 2;
    if (IS_INTERLEAVED)
        return column ^ 1;
    return is_second_of_pair(args, column) ? column - apart : column + apart;
}

/* The tables' column for an element. */
INLINE place angle_of(const rotary_args *args, place column) {
    if (BY_ELEMENT)
        return column;
    return IS_INTERLEAVED ? column >> 1 : min(column, partner_of(args, column));
}

INLINE real rotated(real x, real partner, real cosine, real sine, mask is_second) {
    return x * cosine + (is_second ? partner : -partner) * sine;
}
