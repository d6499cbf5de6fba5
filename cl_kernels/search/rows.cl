/* Reads the rows that argsort and nms sort, as entries (common/sort_keys.cl).
 *
 * Options:
 *   SORTED       the number of the operand that has the rows
 *   NAN_IS_LAST  defined if a NaN takes the largest key in a descending order too */
#include "cl_kernels/common/memory.cl"
#include "cl_kernels/common/sort_keys.cl"
#include "cl_kernels/search/args.h"
#include "layouts/accessors.cl"

INLINE int row_address(const rows_args *rows, uint row) {
    return address_of_number(&rows->view, &rows->shape, row);
}

/* The entry of the element at `address`. A scale is positive, so quantized elements order as their
 * integers do. */
INLINE entry entry_at_address(const rows_args *rows, INPUT(SORTED) x, int address, uint position) {
    bits stored = LOAD_ONE(SORTED, x, address);
#ifdef WIDE_KEYS
    return (entry)(position, stored.y ^ SIGN_BIT ^ rows->flip, stored.x ^ rows->flip, 0);
#else
    int type = type_of(SORTED);
    uint key = type == type_f32 || type == type_f16
                   ? key_of_float(decode_real(SORTED, stored, &rows->numbers))
                   : key_of_int(decode_whole(type, stored));
#ifdef NAN_IS_LAST
    return (entry)(position, key == UINT_MAX ? key : key ^ rows->flip);
#else
    return (entry)(position, key ^ rows->flip);
#endif
#endif
}

/* `start` is the row_address(). */
INLINE entry entry_at(const rows_args *rows, INPUT(SORTED) x, int start, uint position) {
    int address = start + offset_along(&rows->view, RANK - 1, position);
    return entry_at_address(rows, x, address, position);
}
