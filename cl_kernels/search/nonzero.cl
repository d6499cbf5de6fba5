/* Tests the elements of x for both variants of nonzero_padded. */
#include "cl_kernels/common/memory.cl"
#include "cl_kernels/search/args.h"
#include "layouts/accessors.cl"

/* Whether the element at `address` is not zero. A NaN is not, and neither is a denormal. */
INLINE bool is_nonzero_at(const nonzero_args *args, INPUT(1) x, int address) {
    bits stored = LOAD_ONE(1, x, address);
#ifdef WIDE_INPUT
    return stored.x | stored.y;
#else
    switch (type_of(1)) {
    case type_f32: return stored << 1;
    case type_f16: return stored << 17;
    default: return decode_whole(type_of(1), stored) != (int)args->numbers.zero_point[1];
    }
#endif
}

/* The same, for element `number` in row-major order. */
INLINE bool is_nonzero(const nonzero_args *args, INPUT(1) x, uint number) {
    int address = args->is_dense ? args->view.offset + number
                                 : address_of_number(&args->view, &args->shape, number);
    return is_nonzero_at(args, x, address);
}

/* One past the number of a chunk's last element. */
INLINE uint end_of_chunk(const nonzero_args *args, uint chunk) {
    return min((chunk + 1) * args->chunk_length, args->count);
}

/* With one chunk there is nothing before it to count, and so only one pass. */
INLINE bool is_counting_pass(const nonzero_args *args) {
    return args->pass == 0 && args->chunks > 1;
}
