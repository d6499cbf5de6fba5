/* The state of the inner loop of gemm/gpu_registers.cl. It is worked out once for each tap, and
 * then stepped from one vec4 of channels to the next. The options are listed in gemm/gpu_tile.cl.
 */
#include "cl_kernels/gemm/gpu_lines.cl"

/* Vec4s in buffers are reached by pointers. A phone's GPU takes several instructions to make a
 * 64-bit address from an index, and one or two to step it. One row of floats keeps to indices,
 * since its loop is unrolled, and so many pointers would not fit the registers. */
#define USES_POINTERS (ROWS > 1 || REQUANTIZES)
#define POINTS_AT_X (USES_POINTERS && IS_RUN(OPERAND_X) && !IS_IMAGE(OPERAND_X))
#if IS_PACKED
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
    int channel, end_channel; /* the vec4's first channel in x, and the end of its group's */
    /* Packed weights take offset_of_term() and the number of the strip's first vec4 of columns, or
     * a pointer to that vec4. Others take address_of_tap() and offsets_of_columns(). */
    uint weights;
    int4 columns[VEC4S];
    global const char *factors;
} k_cursor;

/* The bytes in that many vec4s of an operand. */
INLINE size_t bytes_in(int operand, uint vec4s) {
    return (size_t)vec4s * VEC4 * bytes_of(operand);
}

INLINE void find_inputs(INPUT(OPERAND_X) x, const gpu_tile *tile, const strip *own,
                        k_position position, k_cursor *cursor) {
    const product_args *product = &tile->args->product;
    uint y = input_position(&tile->sub.y, own->first.y, position.y);
    bool has_line = !IS_PADDED || (has_tap(&tile->sub, position) && y < product->y.input_size);
    cursor->line = line_of(tile, own->first.image, has_line ? y : 0);
    cursor->channel = tile->sub.group * product->channels + position.channel;
    cursor->end_channel = (tile->sub.group + 1) * product->channels;
    cursor->channels = find_channels(product, cursor->channel, cursor->end_channel, 1);
    EACH_ROW(row) {
        coordinate place =
            place_in_line(tile, input_position(&tile->sub.x, own->first.x + row, position.x));
        cursor->places[row] = has_line ? place : OUTSIDE;
#if POINTS_AT_X
        uint vec4s = safe_address(cursor->line, place) + cursor->channels;
        cursor->inputs[row] = (global const char *)x + bytes_in(OPERAND_X, vec4s);
#endif
    }
}

INLINE void find_weights(DECLARE_WEIGHTS, const gpu_tile *tile, const strip *own, int k4,
                         k_position position, k_cursor *cursor) {
    const product_args *product = &tile->args->product;
    cursor->weights =
        IS_PACKED ? offset_of_term(tile, k4 * VEC4) : address_of_tap(product, &tile->sub, position);
    EACH_VEC4(across) {
        cursor->columns[across] =
            IS_PACKED ? (int4)loaded_vec4(tile, own->first_vec4, VEC4S)
                      : offsets_of_columns(product, &tile->sub, (own->first_vec4 + across) * VEC4);
    }
#if POINTS_AT_WEIGHTS
    /* Packed bytes have the four terms of each column together. */
    uint first = cursor->columns[0].x * (REQUANTIZES ? VEC4 : 1);
    cursor->factors =
        (global const char *)weights + bytes_in(OPERAND_WEIGHTS, cursor->weights + first);
#endif
}

/* Moves on to the tap's next vec4 of channels. */
INLINE void step_cursor(const gpu_tile *tile, k_cursor *cursor) {
    cursor->channel += VEC4;
    channel_offsets next =
        next_channels(&tile->args->product, cursor->channels, cursor->channel, cursor->end_channel);
#if POINTS_AT_X
    ptrdiff_t step = (ptrdiff_t)(int)(next - cursor->channels) * VEC4 * bytes_of(OPERAND_X);
    EACH_ROW(row) {
        cursor->inputs[row] += step;
    }
#endif
    cursor->channels = next;
#if POINTS_AT_WEIGHTS
    cursor->factors += bytes_in(OPERAND_WEIGHTS, VEC4 * PACKED_PITCH(tile));
#elif IS_PACKED
    cursor->weights += VEC4 * PACKED_PITCH(tile);
#endif
}

#if !REQUANTIZES
/* Loads a row's vec4 of x. */
INLINE vec4 load_terms(INPUT(OPERAND_X) x, const gpu_tile *tile, const k_cursor *cursor, int row) {
#if POINTS_AT_X
    vec4 terms = load_vec4_from_buffer(OPERAND_X, cursor->inputs[row], 0);
    terms = IS_PADDED && cursor->places[row] == OUTSIDE ? 0 : terms;
#else
    vec4 terms =
        load_x(x, &tile->args->product, cursor->line, cursor->places[row], cursor->channels);
#endif
    return without_spare_lanes(terms, cursor->channel, cursor->end_channel);
}

/* Loads a vec4 of columns of the term `lane`. */
INLINE vec4 load_factors(DECLARE_WEIGHTS, const gpu_tile *tile, const k_cursor *cursor, int lane,
                         int across) {
#if POINTS_AT_WEIGHTS
    size_t before = lane * bytes_in(OPERAND_WEIGHTS, PACKED_PITCH(tile));
    return load_vec4_from_buffer(OPERAND_WEIGHTS, cursor->factors + before, across * VEC4);
#elif IS_PACKED
    return load_packed(weights, tile, cursor->weights + lane * PACKED_PITCH(tile),
                       cursor->columns[0].x, across);
#else
    const product_args *product = &tile->args->product;
    int channel = cursor->channel + lane - (cursor->end_channel - product->channels);
    vec4 factors = load_unpacked(weights, product,
                                 cursor->weights + offset_of_channel(product, &tile->sub, channel),
                                 cursor->columns[across]);
    return IS_RAGGED && channel >= product->channels ? 0 : factors;
#endif
}
#endif
