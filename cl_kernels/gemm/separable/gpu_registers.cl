/* separable_conv2d of floats on a GPU, the `registers` variant, for layers of few output channels.
 *
 * A work-item computes all the output channels of a strip: ROWS neighbouring pixels of one line. It
 * goes through the input's channels four at a time. For each four it sums the strip's depthwise
 * layer, and at once adds that to all its outputs, so the middle never leaves the registers. All
 * work-items read the same weights at the same time, and neighbours read neighbouring pixels.
 *
 * Options, besides those of the included files. The channels are whole vec4s, x lies in runs, and
 * the weights and the filters are row-major buffers, so the loop steps one address for each:
 * ROWS, VEC4S     the strip's pixels, and the vec4s of output channels
 * CHANNELS        those of x
 * Y_TAPS, X_TAPS  the window's size
 * SHIFT           by how many taps a pixel's window lies after that of the one before, at most
 *                 X_TAPS. A strip of several pixels has no dilation */
#include "cl_kernels/gemm/gpu_terms.cl"
#include "cl_kernels/gemm/separable/middle.cl"

enum { INPUTS = (ROWS - 1) * SHIFT + X_TAPS };
#define EACH_ROW(row) EACH_INDEX(row, ROWS)

/* Loads the four channels from `first` on, which lie along `axis` from `base`. */
#define ONE_FLOAT(operand, memory, address) decode(operand, LOAD_ONE(operand, memory, address), 0)
#define LOAD_FOUR(operand, memory, base, axis, first)                                              \
    (IS_RUN(operand) ? LOAD_VEC4(operand, memory, (base) + along(axis, first))                     \
                     : (float4)(ONE_FLOAT(operand, memory, (base) + along(axis, first)),           \
                                ONE_FLOAT(operand, memory, (base) + along(axis, (first) + 1)),     \
                                ONE_FLOAT(operand, memory, (base) + along(axis, (first) + 2)),     \
                                ONE_FLOAT(operand, memory, (base) + along(axis, (first) + 3))))

/* A vec4 of x is found by its line, its place in the line, and its channels, as in
 * gemm/gpu_lines.cl. A line or a place in the padding is negative. */
#if IS_IMAGE(OPERAND_X)
constant sampler_t with_border =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
typedef float coordinate;
#define OUTSIDE -0x1p20f
#define LINE_AT(address) (texel_at(address).y + 0.5f)
#define PLACE_AT(offset, address) (texel_at((offset) + (address)).x + 0.5f)
#define CHANNELS_AT(address) texel_at(address).y

INLINE float4 load_x(INPUT(OPERAND_X) x, float line, float place, float channels) {
    return read_imagef(x, with_border, (float2)(place, line + channels));
}
#else
typedef int coordinate;
#define OUTSIDE -1
#define LINE_AT(address) (address)
#define PLACE_AT(offset, address) (address)
#define CHANNELS_AT(address) (address)

/* The padding is read too, since a branch would keep the loads from being issued together. */
INLINE float4 load_x(INPUT(OPERAND_X) x, int line, int place, int channels) {
    float4 values = LOAD_VEC4(OPERAND_X, x, max(line, 0) + channels + max(place, 0));
    return (line | place) < 0 ? 0 : values;
}
#endif

typedef struct {
    int image, y, x; /* of its first pixel */
    coordinate lines[Y_TAPS], places[INPUTS];
} strip;

INLINE void find_inputs(const product_args *product, strip *own) {
    const operand_args *axes = &product->operands[OPERAND_X];
    int image = axes->offset + along(axes->image, own->image);
    EACH_INDEX(line, Y_TAPS) {
        uint y = own->y * product->y.stride + (int)line * product->y.dilation - product->y.padding;
        own->lines[line] =
            y < product->y.input_size ? LINE_AT(image + y * axes->y.stride) : OUTSIDE;
    }
    EACH_INDEX(input, INPUTS) {
        int row = ROWS > 1 ? (int)input / SHIFT : 0, tap = (int)input - row * SHIFT;
        uint x =
            (own->x + row) * product->x.stride + tap * product->x.dilation - product->x.padding;
        own->places[input] =
            x < product->x.input_size ? PLACE_AT(axes->offset, x * axes->x.stride) : OUTSIDE;
    }
}

/* Sums and activates four channels of the strip's middle. `filters` starts at those channels. */
INLINE void filter_strip(INPUT(OPERAND_X) x, global const float4 *filters, float4 bias,
                         const middle_args *middle, const strip *own, coordinate channels,
                         float4 *sums) {
    EACH_ROW(row) {
        sums[row] = bias;
    }
    EACH_INDEX(line, Y_TAPS) {
        float4 weights[X_TAPS];
        EACH_INDEX(tap, X_TAPS) {
            weights[tap] = filters[(line * X_TAPS + tap) * (CHANNELS / VEC4)];
        }
        EACH_INDEX(input, INPUTS) {
            float4 values = load_x(x, own->lines[line], own->places[input], channels);
            EACH_ROW(row) {
                int tap = (int)input - (int)row * SHIFT;
                if (tap >= 0 && tap < X_TAPS)
                    sums[row] += values * weights[clamp(tap, 0, X_TAPS - 1)];
            }
        }
    }
    EACH_ROW(row) {
#define ACTIVATED(lane) activated_middle(LANE(sums[row], lane), middle)
        sums[row] = VEC4_OF(ACTIVATED);
    }
}

INLINE int address_of_pixel(const operand_args *axes, const strip *own, int row) {
    return axes->offset + along(axes->image, own->image) + own->y * axes->y.stride +
           (own->x + row) * axes->x.stride;
}

/* Finishes and stores the four sums from the output channel `column` on. */
INLINE void store_four(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const product_args *product,
                       const strip *own, int row, int column, float4 sums, peaks *seen) {
    const operand_args *axes = &product->operands[OPERAND_OUTPUT];
    float4 extras = 0;
#if HAS_EXTRA
    const operand_args *extra = &product->operands[OPERAND_EXTRA];
    extras =
        LOAD_FOUR(OPERAND_EXTRA, input4, address_of_pixel(extra, own, row), extra->channel, column);
#endif
    uint stored[VEC4];
    EACH_LANE(lane, VEC4) {
        stored[lane] = finish_sum(LANE(sums, lane), LANE(extras, lane), &product->numbers, 1, seen);
    }
    int base = address_of_pixel(axes, own, row);
#if IS_RUN(OPERAND_OUTPUT)
    STORE_RUN(output, base + along(axes->channel, column), VEC4, stored);
#else
    EACH_LANE(lane, VEC4) {
        store_one(output, base + along(axes->channel, column + lane), stored[lane]);
    }
#endif
}

KERNEL
gemm_separable_gpu_registers(OUTPUT output,
                             DECLARE_SEPARABLE_INPUTS gpu_separable_args args DECLARE_STATUS) {
    const product_args *product = &args.product;
    const operand_args *w = &product->operands[OPERAND_WEIGHTS];
    strip own;
    uint number = get_global_id(0);
    own.x = take_index(&number, args.strips) * ROWS;
    own.y = take_index(&number, args.lines);
    own.image = number;
    if (own.image >= product->images)
        return;
    find_inputs(product, &own);
    float4 sums[VEC4S][ROWS];
    EACH_INDEX(across, VEC4S) {
        float4 bias = LOAD_FOUR(OPERAND_BIAS, input3, args.middle.bias.offset,
                                args.middle.bias.axis, (int)across * VEC4);
        EACH_ROW(row) {
            sums[across][row] = bias;
        }
    }
    global const float4 *taps = (global const float4 *)filters + args.middle.filters.offset / VEC4;
    global const char *columns =
        (global const char *)input2 + (size_t)w->offset * bytes_of(OPERAND_WEIGHTS);
    ROLLED(int channel = 0; channel < CHANNELS;
           channel += VEC4, taps++, columns += VEC4 * bytes_of(OPERAND_WEIGHTS)) {
        float4 middle[ROWS];
        float4 bias = LOAD_FOUR(OPERAND_BIAS, input3, args.middle.bias.offset,
                                args.middle.bias.axis, VEC4S * VEC4 + channel);
        filter_strip(input1, taps, bias, &args.middle, &own,
                     CHANNELS_AT(along(product->operands[OPERAND_X].channel, channel)), middle);
        EACH_INDEX(across, VEC4S) {
#define ADD_COLUMN(lane)                                                                           \
    {                                                                                              \
        float4 weights = load_floats_from_buffer(OPERAND_WEIGHTS, columns,                         \
                                                 ((int)across * VEC4 + lane) * CHANNELS);          \
        EACH_ROW(row) EACH_LANE(term, VEC4) {                                                      \
            sums[across][row].s##lane += LANE(middle[row], term) * LANE(weights, term);            \
        }                                                                                          \
    }
            ADD_COLUMN(0) ADD_COLUMN(1) ADD_COLUMN(2) ADD_COLUMN(3)
        }
    }
    /* This loop stays rolled, to keep the program small. Registers can't be indexed, so each turn
     * stores the first sums and moves the others up. */
    peaks seen = NO_PEAKS;
    ROLLED(int column = 0; column < product->columns; column += VEC4) {
        EACH_ROW(row) {
            if (own.x + row < product->x.output_size)
                store_four(output, EACH_INPUT(PASS_INPUT) product, &own, row, column, sums[0][row],
                           &seen);
            UNROLLED(int across = 1; across < VEC4S; across++) {
                sums[across - 1][row] = sums[across][row];
            }
        }
    }
    REPORT_PEAKS(seen);
}
