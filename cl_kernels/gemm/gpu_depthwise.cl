/* Depthwise convolution on a GPU, the `slices` variant. Each input channel is a group of its own,
 * and makes `multiplier` output channels. For output channel n at the pixel (h, w):
 *
 *     output[n, h, w] = bias[n] + the sum over taps (i, j) of
 *         weights[n, i, j] * input[n / multiplier, h * stride + i * dilation - padding,
 *                                                  w * stride + j * dilation - padding]
 *
 * The host describes all the groups as a single GEMM (gemm/args.h), whose rows (M) are the output
 * pixels, whose columns (N) are all the output channels, and whose terms (K) are the taps. The code
 * calls the input `x`.
 *
 * A work-item computes a strip (gemm/gpu_strip.cl) of ROWS outputs, for a slice of four channels.
 * It loops over the window's planes and lines, and the taps of a line are unrolled. The outputs'
 * windows overlap, so each input is loaded once for all the outputs that read it: three taps at a
 * stride of 1 take 6 loads for 4 outputs, not 12. With a dilation, it is the outputs that far apart
 * that share their inputs, so the host spaces a strip's outputs accordingly.
 *
 * Options, besides those of gemm/gpu_strip.cl, of which VEC4S and IS_PADDED are always 1:
 * TAPS     the taps of a line that are unrolled
 * IS_WIDE  a line has more taps than that, and is taken TAPS at a time
 * SHIFT    by how many taps an output's window lies after that of the one before, at most TAPS */
#include "cl_kernels/gemm/gpu_lines.cl"

/* The inputs that a strip reads from one line. With its tap t, output r reads the input number
 * r * SHIFT + t. */
enum { INPUTS = (ROWS - 1) * SHIFT + TAPS };
#define EACH_LOAD(input) EACH_INDEX(input, INPUTS)
#define EACH_TAP(tap) UNROLLED(int tap = 0; tap < TAPS; tap++)

/* sum + x * weights, lane by lane. */
INLINE running4 add_by_lane(running4 sum, vec4 x, vec4 weights) {
#if REQUANTIZES
    return as_uint4(mad24(x, weights, as_int4(sum)));
#else
    return sum + x * weights;
#endif
}

/* Adds TAPS taps of one line of the window. The first is at `first`, and at `offset` in the packed
 * weights. */
INLINE void add_line(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                     const gpu_tile *tile, k_position first, uint offset, coordinate line,
                     const coordinate *places, channel_offsets channels, int slice,
                     accumulators *sums) {
    const product_args *product = &args->product;
    int taps = IS_WIDE ? min(product->x.taps - first.x, TAPS) : TAPS;
    vec4 factors[TAPS];
    EACH_TAP(tap) {
        int loaded = min(tap, taps - 1);
#if IS_PACKED
        factors[tap] = load_packed(weights, args, offset + loaded * PACKED_PITCH(args), slice, 0);
#else
        k_position position = first;
        position.x += loaded;
        factors[tap] = gather_weights(weights, product, &tile->sub, position, 0, slice * VEC4);
#endif
    }
    EACH_LOAD(input) {
        vec4 values = load_x(x, product, line, places[input], channels);
        EACH_ROW(row) {
            int tap = (int)input - row * SHIFT;
            if (tap >= 0 && tap < taps)
                sums->running[row][0] =
                    add_by_lane(sums->running[row][0], values, factors[clamp(tap, 0, TAPS - 1)]);
        }
    }
}

/* Adds TAPS taps of every line of one plane of the window, from the tap `first` on. A line in the
 * padding adds nothing. */
INLINE void add_plane(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                      const gpu_tile *tile, const strip *own, k_position first,
                      const coordinate *places, channel_offsets channels, int slice,
                      accumulators *sums) {
    const product_args *product = &args->product;
    uint z = input_position(&tile->sub.z, own->first.z, first.z);
    if (!has_plane(product, z))
        return;
    uint y = input_position(&tile->sub.y, own->first.y, 0);
    uint offset = (first.z * product->y.taps * product->x.taps + first.x) * PACKED_PITCH(args);
    coordinate line = line_of(args, tile, own->first.image, z, y);
    ROLLED(first.y = 0; first.y < product->y.taps; first.y++) {
        if (y < product->y.input_size)
            add_line(x, weights, args, tile, first, offset, line, places, channels, slice, sums);
        y += product->y.dilation;
        line = next_line(product, line);
        offset += product->x.taps * PACKED_PITCH(args);
    }
}

/* Adds TAPS taps of every line of the window, from the tap `first_x` of each on. */
INLINE void add_taps(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                     const gpu_tile *tile, const strip *own, int first_x, accumulators *sums) {
    const product_args *product = &args->product;
    int slice = loaded_vec4(args, own->first_vec4, 1);
    channel_offsets channels =
        find_channels(product, slice * VEC4, product->columns, product->multiplier);
    coordinate places[INPUTS];
    EACH_LOAD(input) {
        uint output = own->first.x + (int)input / SHIFT * args->spacing.size;
        places[input] =
            place_in_line(args, input_position(&tile->sub.x, output, first_x + (int)input % SHIFT));
    }
    k_position first;
    first.x = first_x;
    first.z = first.y = first.channel = 0;
#if IS_3D
    do {
        add_plane(x, weights, args, tile, own, first, places, channels, slice, sums);
    } while (++first.z < product->z.taps);
#else
    add_plane(x, weights, args, tile, own, first, places, channels, slice, sums);
#endif
}

KERNEL gemm_gpu_depthwise(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    TAKE_RANGE(args.product);
    gpu_tile tile;
    find_tile(&args, &tile);
    strip own = find_strip(&args, &tile, get_local_id(0), args.spacing.size);
    if (own.is_spare)
        return;
    accumulators sums;
    start_sums(&sums);
#if IS_WIDE
    ROLLED(int first_x = 0; first_x < args.product.x.taps; first_x += TAPS) {
        add_taps(input1, WEIGHTS, &args, &tile, &own, first_x, &sums);
    }
#else
    add_taps(input1, WEIGHTS, &args, &tile, &own, 0, &sums);
#endif
    settle(&sums);
    peaks seen = NO_PEAKS;
    store_strip(TARGET, EACH_INPUT(PASS_INPUT)(&args), &tile, &own, args.spacing.size, &sums,
                &seen);
    REPORT_PEAKS(seen);
}
