/* The state of the inner loop of gemm/gpu_registers.cl. It is worked out once for each tap, and
 * then stepped from one vec4 of channels to the next.
 *
 * Options, besides those of gemm/gpu_tile.cl:
 * IS_IN_BLOCKS  the weights are halves, packed in blocks (gemm/gpu_pack_weights.cl) */
#include "cl_kernels/gemm/gpu_lines.cl"

#define HAS_RUNS_IN_BUFFER (IS_RUN(OPERAND_X) && !IS_IMAGE(OPERAND_X))

/* Half arithmetic keeps two sets of sums, and a Mali's 64 registers then have no room for a pointer
 * and a mask for each row. So where x's vec4s are evenly spaced, the cursor keeps only the first
 * row's offset. A row in the padding reads whatever vec4 its offset leads to within x's buffer, and
 * drop_padding() clears its running sums after the tap. */
#define DROPS_PADDING (IN_HALVES && HAS_RUNS_IN_BUFFER && !IS_X_BLOCKED)
/* Offsets into halves count bytes, since 32 bits then reach all of any tensor. */
enum { HALF4_BYTES = 8 };

/* Other vec4s in buffers are reached by pointers. A phone's GPU takes several instructions to make
 * a 64-bit address from an index, and one or two to step it. One row of floats keeps to indices,
 * since its loop is unrolled, and so many pointers would not fit the registers. */
#define USES_POINTERS (ROWS > 1 || REQUANTIZES)
#define POINTS_AT_X (USES_POINTERS && HAS_RUNS_IN_BUFFER && !DROPS_PADDING)
#if IS_PACKED && !IS_IN_BLOCKS
#define POINTS_AT_WEIGHTS (USES_POINTERS && !IS_IMAGE(packed))
#else
#define POINTS_AT_WEIGHTS 0
#endif

/* Where a strip reads x and the weights for one vec4 of K. The members that the options leave
 * unused cost nothing. */
typedef struct {
    coordinate line, places[ROWS];
    channel_offsets channels;
    global const char *inputs[ROWS];
    uint first_row;           /* with DROPS_PADDING, the first row's offset in bytes */
    int channel, end_channel; /* the vec4's first channel in x, and the end of its group's */
    /* Packed weights take offset_of_term() and the number of the strip's first vec4 of columns, or
     * a pointer to that vec4, or their block's offset in bytes. Others take address_of_tap() and
     * offsets_of_columns(). */
    uint weights;
    int4 columns[VEC4S];
    global const char *factors;
} k_cursor;

/* The bytes in that many vec4s of an operand. */
INLINE size_t bytes_in(int operand, uint vec4s) {
    return (size_t)vec4s * VEC4 * bytes_of(operand);
}

#if DROPS_PADDING
/* The bytes from one of x's vec4s of channels to the next. */
INLINE uint channel_step(const product_args *product) {
    return vec4s_between_channels(product) * HALF4_BYTES;
}

INLINE void find_inputs(INPUT(OPERAND_X) x, const gpu_product_args *args, const gpu_tile *tile,
                        const strip *own, k_position position, k_cursor *cursor) {
    const product_args *product = &args->product;
    cursor->channel = tile->sub.group * product->channels + position.channel;
    cursor->end_channel = (tile->sub.group + 1) * product->channels;
    uint line = line_of(args, tile, own->first.image,
                        input_position(&tile->sub.z, own->first.z, position.z),
                        input_position(&tile->sub.y, own->first.y, position.y));
    uint place = input_position(&tile->sub.x, own->first.x, position.x) *
                 vec4s_in(product->operands[OPERAND_X].x);
    cursor->first_row =
        (line + place) * HALF4_BYTES + (uint)cursor->channel / VEC4 * channel_step(product);
}

/* Loads each row's vec4 of x. The offsets are unsigned, so one before the buffer is clamped like
 * one past x's end. Each is found from the last, so that only one distance takes a register. */
INLINE void load_rows(INPUT(OPERAND_X) x, const gpu_product_args *args, const gpu_tile *tile,
                      const k_cursor *cursor, vec4 *terms) {
    const operand_args *axes = &args->product.operands[OPERAND_X];
    uint offset = cursor->first_row, last = (uint)(axes->end - 1) / VEC4 * HALF4_BYTES;
    EACH_ROW(row) {
        vec4 loaded =
            load_vec4_from_buffer(OPERAND_X, (global const char *)x + min(offset, last), 0);
        terms[row] = without_spare_lanes(loaded, cursor->channel, cursor->end_channel);
        offset += tile->sub.x.input_step * vec4s_in(axes->x) * HALF4_BYTES;
    }
}

/* Clears the running sums of the rows for which the tap at `position` lies in the padding. */
INLINE void drop_padding(const gpu_product_args *args, const gpu_tile *tile, const strip *own,
                         k_position position, accumulators *sums) {
    const product_args *product = &args->product;
    uint z = input_position(&tile->sub.z, own->first.z, position.z);
    uint y = input_position(&tile->sub.y, own->first.y, position.y);
    uint x = input_position(&tile->sub.x, own->first.x, position.x);
    bool has_line =
        has_tap(&tile->sub, position) & has_plane(product, z) & (y < product->y.input_size);
    EACH_ROW(row) {
        bool is_inside = has_line & (x < product->x.input_size);
        EACH_VEC4(across) {
            sums->running[row][across] = is_inside ? sums->running[row][across] : 0;
        }
        x += tile->sub.x.input_step;
    }
}
#else
INLINE void find_inputs(INPUT(OPERAND_X) x, const gpu_product_args *args, const gpu_tile *tile,
                        const strip *own, k_position position, k_cursor *cursor) {
    const product_args *product = &args->product;
    uint z = input_position(&tile->sub.z, own->first.z, position.z);
    uint y = input_position(&tile->sub.y, own->first.y, position.y);
    bool has_line = !IS_PADDED || (has_tap(&tile->sub, position) && has_plane(product, z) &&
                                   y < product->y.input_size);
    cursor->line = line_of(args, tile, own->first.image, has_line ? z : 0, has_line ? y : 0);
    cursor->channel = tile->sub.group * product->channels + position.channel;
    cursor->end_channel = (tile->sub.group + 1) * product->channels;
    cursor->channels = find_channels(product, cursor->channel, cursor->end_channel, 1);
    EACH_ROW(row) {
        coordinate place =
            place_in_line(args, input_position(&tile->sub.x, own->first.x + row, position.x));
        cursor->places[row] = has_line ? place : OUTSIDE;
#if POINTS_AT_X
        uint vec4s = safe_address(cursor->line, place) + cursor->channels;
        cursor->inputs[row] = (global const char *)x + bytes_in(OPERAND_X, vec4s);
#endif
    }
}

#if !REQUANTIZES
/* Loads each row's vec4 of x. */
INLINE void load_rows(INPUT(OPERAND_X) x, const gpu_product_args *args, const gpu_tile *tile,
                      const k_cursor *cursor, vec4 *terms) {
    EACH_ROW(row) {
#if POINTS_AT_X
        vec4 loaded = load_vec4_from_buffer(OPERAND_X, cursor->inputs[row], 0);
        loaded = IS_PADDED && cursor->places[row] == OUTSIDE ? 0 : loaded;
#else
        vec4 loaded =
            load_x(x, &args->product, cursor->line, cursor->places[row], cursor->channels);
#endif
        terms[row] = without_spare_lanes(loaded, cursor->channel, cursor->end_channel);
    }
}
#endif
#endif

/* Finds the strip's weights for the vec4 of K number `k4`, which lies at `position`. */
INLINE void find_weights(DECLARE_WEIGHTS, const gpu_product_args *args, const gpu_tile *tile,
                         const strip *own, int k4, k_position position, k_cursor *cursor) {
    const product_args *product = &args->product;
    cursor->weights = IS_PACKED ? offset_of_term(args, tile, k4 * VEC4)
                                : address_of_tap(product, &tile->sub, position);
    EACH_VEC4(across) {
        cursor->columns[across] =
            IS_PACKED ? (int4)loaded_vec4(args, own->first_vec4, VEC4S)
                      : offsets_of_columns(product, &tile->sub, (own->first_vec4 + across) * VEC4);
    }
#if IS_IN_BLOCKS
    cursor->weights = (cursor->weights + cursor->columns[0].x * VEC4) * HALF4_BYTES;
#elif POINTS_AT_WEIGHTS
    /* Packed bytes have the four terms of each column together. */
    uint first = cursor->columns[0].x * (REQUANTIZES ? VEC4 : 1);
    cursor->factors =
        (global const char *)weights + bytes_in(OPERAND_WEIGHTS, cursor->weights + first);
#endif
}

/* Moves on to the tap's next vec4 of channels. */
INLINE void step_cursor(const gpu_product_args *args, k_cursor *cursor) {
    cursor->channel += VEC4;
#if DROPS_PADDING
    cursor->first_row += channel_step(&args->product);
#else
    channel_offsets next =
        next_channels(&args->product, cursor->channels, cursor->channel, cursor->end_channel);
#if POINTS_AT_X
    ptrdiff_t step = (ptrdiff_t)(int)(next - cursor->channels) * VEC4 * bytes_of(OPERAND_X);
    EACH_ROW(row) {
        cursor->inputs[row] += step;
    }
#endif
    cursor->channels = next;
#endif
#if POINTS_AT_WEIGHTS
    cursor->factors += bytes_in(OPERAND_WEIGHTS, VEC4 * PACKED_PITCH(args));
#elif IS_PACKED
    cursor->weights += VEC4 * PACKED_PITCH(args) * (IS_IN_BLOCKS ? HALF4_BYTES : 1);
#endif
}

#if !REQUANTIZES
/* Loads a vec4 of columns of the term `lane`. */
INLINE vec4 load_factors(DECLARE_WEIGHTS, const gpu_product_args *args, const gpu_tile *tile,
                         const k_cursor *cursor, int lane, int across) {
#if IS_IN_BLOCKS
    global const uint4 *pairs =
        (global const uint4 *)((global const char *)weights + cursor->weights);
    uint4 pair = pairs[(across * VEC4 + lane) / 2];
    return as_half4(lane % 2 ? pair.hi : pair.lo);
#elif POINTS_AT_WEIGHTS
    size_t before = lane * bytes_in(OPERAND_WEIGHTS, PACKED_PITCH(args));
    return load_vec4_from_buffer(OPERAND_WEIGHTS, cursor->factors + before, across * VEC4);
#elif IS_PACKED
    return load_packed(weights, args, cursor->weights + lane * PACKED_PITCH(args),
                       cursor->columns[0].x, across);
#else
    const product_args *product = &args->product;
    int channel = cursor->channel + lane - (cursor->end_channel - product->channels);
    vec4 factors = load_unpacked(weights, product,
                                 cursor->weights + offset_of_channel(product, &tile->sub, channel),
                                 cursor->columns[across]);
    return IS_RAGGED && channel >= product->channels ? 0 : factors;
#endif
}
#endif
