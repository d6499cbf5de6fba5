/* Reads the indices of a gather or a scatter, which are its operand 2 and may be any plain
 * integers. Only scalar kernels use this file. */
#include "cl_kernels/common/element.cl"

/* An index as an i64. A u64 too large for that saturates, and so stays outside every axis. */
INLINE wide load_index(global const void *indices, int address) {
    if (bytes_of(2) == 8) {
        wide given = ((global const wide *)indices)[address];
        return type_of(2) == type_u64 && has_top_bit(given) ? LARGEST_WIDE : given;
    }
    bits stored = load_one(2, indices, address);
#ifdef WIDE_INPUT
    uint narrow = stored.x;
#else
    uint narrow = stored;
#endif
    return type_of(2) == type_u32 ? zero_extended(narrow)
                                  : sign_extended(decode_whole(type_of(2), narrow));
}
