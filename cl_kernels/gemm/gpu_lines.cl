/* Loads x for the kernels that compute strips (gemm/gpu_strip.cl). A vec4 of x is found by three
 * coordinates, so that a kernel can work each out in the outermost loop where it changes:
 *
 *     coordinate  from                             in a buffer           in an image
 *     line        line_of(), next_line()           an address            the texel's y
 *     place       place_in_line(), or OUTSIDE      an offset from that   the texel's x
 *     channels    find_channels(), next_channels() an offset, by lane    an offset from that y
 *
 * Mesa's compiler moves nothing out of a loop, and old ones little, so the loops are written as
 * they are meant to run. The options are listed in gemm/gpu_tile.cl. */
#include "cl_kernels/gemm/gpu_strip.cl"

/* The place of a pixel in the padding, where load_x() gives zeros. */
#define OUTSIDE (-1)

/* The address at channel 0 of the line at `z` and `y`, which may lie in the padding. */
INLINE uint address_of_line(const gpu_product_args *args, const gpu_tile *tile, int image, uint z,
                            uint y) {
    const operand_args *axes = &args->product.operands[OPERAND_X];
    return tile->sub.offsets[OPERAND_X] + along(axes->image, image) + offset_of_plane(axes, z) +
           along(axes->y, y);
}

/* Without padding, only the outputs past the end of a line reach outside the input. They are never
 * stored, so they may read its last pixel. */
INLINE uint clamped(const product_args *product, uint x) {
    return min(x, (uint)product->x.input_size - 1);
}

INLINE int place_or_outside(const product_args *product, uint x, int place) {
    return !IS_PADDED || x < product->x.input_size ? place : OUTSIDE;
}

/* A buffer is read even for the padding, since a branch around the load would keep a compiler from
 * issuing a loop's loads together. */
INLINE uint safe_address(int line, int place) {
    return (uint)line + (IS_PADDED ? max(place, 0) : place);
}

#if IS_IMAGE(OPERAND_X) && IS_RUN(OPERAND_X)
/* This sampler reads zeros outside the image, so the padding costs the loops nothing. A texture
 * unit samples at floats, so the coordinates are kept as the floats of a texel's centre, which are
 * exact. The host has made sure that only the x axis runs along the image's rows. */
constant sampler_t with_border =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
typedef float coordinate;
typedef float channel_offsets;

INLINE float rows_in(axis_args axis) {
    return texel_at(axis.stride).y;
}

INLINE float line_of(const gpu_product_args *args, const gpu_tile *tile, int image, uint z,
                     uint y) {
    return texel_at(address_of_line(args, tile, image, z, 0)).y + 0.5f +
           (int)y * rows_in(args->product.operands[OPERAND_X].y);
}

INLINE float next_line(const product_args *product, float line) {
    return line + product->y.dilation * rows_in(product->operands[OPERAND_X].y);
}

INLINE float place_in_line(const gpu_product_args *args, uint x) {
    const product_args *product = &args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    float place = texel_at(axes->offset).x + 0.5f + (float)x * texel_at(axes->x.stride).x;
    return x < product->x.input_size ? place : OUTSIDE;
}

INLINE float find_channels(const product_args *product, int first, int end, uint repeats) {
    return (first >> 2) * rows_in(product->operands[OPERAND_X].channel);
}

INLINE float next_channels(const product_args *product, float channels, int first, int end) {
    return channels + rows_in(product->operands[OPERAND_X].channel);
}

INLINE vec4 load_x(INPUT(OPERAND_X) x, const product_args *product, float line, float place,
                   float channels) {
    return read_vec4(x, with_border, (float2)(place, line + channels));
}

#elif IS_RUN(OPERAND_X)
/* Runs in a buffer are counted in vec4s. Only the channels can be a blocked axis here. */
typedef int coordinate;
typedef uint channel_offsets;

INLINE uint vec4s_in(axis_args axis) {
    return (uint)axis.stride / VEC4;
}

INLINE int line_of(const gpu_product_args *args, const gpu_tile *tile, int image, uint z, uint y) {
    const operand_args *axes = &args->product.operands[OPERAND_X];
    return (uint)tile->sub.offsets[OPERAND_X] / VEC4 + image * vec4s_in(axes->image) +
           (IS_3D ? z * vec4s_in(axes->z) : 0) + y * vec4s_in(axes->y);
}

INLINE int next_line(const product_args *product, int line) {
    return line + product->y.dilation * vec4s_in(product->operands[OPERAND_X].y);
}

INLINE int place_in_line(const gpu_product_args *args, uint x) {
    const product_args *product = &args->product;
    return place_or_outside(product, x,
                            clamped(product, x) * vec4s_in(product->operands[OPERAND_X].x));
}

INLINE uint find_channels(const product_args *product, int first, int end, uint repeats) {
    return (uint)along(product->operands[OPERAND_X].channel, first) / VEC4;
}

/* Unless a block holds several vec4s, they are evenly spaced. */
INLINE uint vec4s_between_channels(const product_args *product) {
    axis_args axis = product->operands[OPERAND_X].channel;
    return axis.shift ? vec4s_in(axis) : 1;
}

INLINE uint next_channels(const product_args *product, uint channels, int first, int end) {
    if (IS_X_BLOCKED)
        return find_channels(product, first, end, 1);
    return channels + vec4s_between_channels(product);
}

INLINE vec4 load_x(INPUT(OPERAND_X) x, const product_args *product, int line, int place,
                   uint channels) {
    global const char *start =
        (global const char *)x +
        (size_t)(safe_address(line, place) + channels) * VEC4 * bytes_of(OPERAND_X);
    vec4 values =
        CENTRED(load_vec4_from_buffer(OPERAND_X, start, 0), &product->operands[OPERAND_X]);
    return IS_PADDED && place == OUTSIDE ? 0 : values;
}

#else
/* Any other layout is read by elements. */
typedef int coordinate;
typedef int4 channel_offsets;
#define line_of address_of_line
#define find_channels offsets_of_channels
#define next_channels(product, channels, first, end) offsets_of_channels(product, first, end, 1)

INLINE int next_line(const product_args *product, uint line) {
    return line + (uint)product->y.dilation * product->operands[OPERAND_X].y.stride;
}

INLINE int place_in_line(const gpu_product_args *args, uint x) {
    const product_args *product = &args->product;
    return place_or_outside(product, x, along(product->operands[OPERAND_X].x, clamped(product, x)));
}

INLINE vec4 load_x(INPUT(OPERAND_X) x, const product_args *product, int line, int place,
                   int4 channels) {
    vec4 values = load_channels(x, product, safe_address(line, place), channels);
    return IS_PADDED && place == OUTSIDE ? 0 : values;
}
#endif
