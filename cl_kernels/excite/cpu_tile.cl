/* squeeze_excite on a CPU, the `tile` variant. A work-item takes one box (excite/args.h). If that
 * is its whole image, it goes on from pass 0 to pass 1 in the same launch.
 *
 * The options are those of the included files. Every operand's rows are contiguous, and the pixels
 * of x and of the output are evenly spaced. */
#include "cl_kernels/cpu/vectors.cl"

#include "cl_kernels/excite/layers.cl"

typedef union {
    real vectors[MOST_EXCITE_UNITS / LANES];
    float numbers[MOST_EXCITE_UNITS];
} row_of_sums;

#define EACH_VECTOR(vector, length) ROLLED(int vector = 0; vector * LANES < (length); vector++)

INLINE real load_row(int operand, global const void *data, int start, int length, int vector) {
    return decode(operand,
                  load_masked_vector(operand, data, start + vector * LANES,
                                     lanes_below(vector * LANES, length)),
                  0);
}

/* Adds `count` rows of that length, which are `step` apart, each times its factor if there are
 * any. Taking several at once spares loads of the sums, and shortens their chains of additions. */
INLINE void add_rows(int operand, global const void *data, int start, int step, int count,
                     int length, const float *factors, row_of_sums *sums) {
#define TERM(row)                                                                                  \
    (load_row(operand, data, start + (row)*step, length, vector) * (factors ? factors[row] : 1))
#define FOUR_TERMS(row) ((TERM(row) + TERM(row + 1)) + (TERM(row + 2) + TERM(row + 3)))
    int row = 0;
    ROLLED(; row + 8 <= count; row += 8) {
        EACH_VECTOR(vector, length) {
            sums->vectors[vector] += FOUR_TERMS(row) + FOUR_TERMS(row + 4);
        }
    }
    ROLLED(; row < count; row++) {
        EACH_VECTOR(vector, length) {
            sums->vectors[vector] += TERM(row);
        }
    }
}

/* From one pixel's address to the next's. */
INLINE int pixel_step(const excite_args *args, int operand) {
    return args->general.views[operand].stride[args->width.size > 1 ? W : H];
}

INLINE int first_address(const excite_args *args, int operand, const box *own) {
    return address_of_pixel(args, &args->general.views[operand], own->image, own->first_channel,
                            own->first_pixel);
}

OUT_OF_LINE void squeeze(const excite_args *restrict args, const box *restrict own,
                         global const void *x, global const void *weights, global float *share) {
    const view_args *matrix = &args->general.views[FIRST_WEIGHTS];
    row_of_sums means, hidden;
    EACH_VECTOR(vector, max(own->channels, args->units)) {
        means.vectors[vector] = hidden.vectors[vector] = 0;
    }
    add_rows(EXCITED, x, first_address(args, EXCITED, own), pixel_step(args, EXCITED),
             own->end_pixel - own->first_pixel, own->channels, 0, &means);
    EACH_VECTOR(vector, own->channels) {
        means.vectors[vector] /= args->pixels;
    }
    add_rows(FIRST_WEIGHTS, weights, address_in_matrix(matrix, own->first_channel, 0),
             matrix->stride[H], own->channels, args->units, means.numbers, &hidden);
    EACH_VECTOR(vector, args->units) {
        UNALIGNED(global, real, share + vector * LANES) = hidden.vectors[vector];
    }
}

OUT_OF_LINE void find_gates(const excite_args *restrict args, const box *restrict own,
                            EACH_INPUT(DECLARE_INPUT) global const float *shares, int pitch,
                            row_of_sums *restrict gates) {
    const view_args *views = args->general.views;
    row_of_sums hidden;
    EACH_VECTOR(vector, args->units) {
        real sum = load_row(FIRST_BIAS, input3, views[FIRST_BIAS].offset, args->units, vector);
        ROLLED(long share = 0; share < own->shares; share++) {
            sum += UNALIGNED(global const, real, shares + share * pitch + vector * LANES);
        }
        hidden.vectors[vector] = activated_unit(args, sum);
    }
    EACH_VECTOR(vector, own->channels) {
        gates->vectors[vector] =
            load_row(SECOND_BIAS, input5, views[SECOND_BIAS].offset + own->first_channel,
                     own->channels, vector);
    }
    add_rows(SECOND_WEIGHTS, input4,
             address_in_matrix(&views[SECOND_WEIGHTS], 0, own->first_channel),
             views[SECOND_WEIGHTS].stride[H], args->units, own->channels, hidden.numbers, gates);
    EACH_VECTOR(vector, own->channels) {
        gates->vectors[vector] = gate_of(args, gates->vectors[vector]);
    }
}

OUT_OF_LINE void excite(const excite_args *restrict args, const box *restrict own,
                        global void *output, global const void *x,
                        const row_of_sums *restrict gates, peaks *restrict seen) {
    int from = first_address(args, EXCITED, own), to = first_address(args, 0, own);
    int whole_vectors = own->channels / LANES;
    int16 is_in_rest = lanes_below(whole_vectors * LANES, own->channels);
#define SCALED(values, vector, lanes)                                                              \
    finish_with((values)*gates->vectors[vector], 0, &args->general.numbers, lanes, seen)
    ROLLED(int pixel = own->first_pixel; pixel < own->end_pixel; pixel++) {
        ROLLED(int vector = 0; vector < whole_vectors; vector++) {
            real values = decode(EXCITED, load_vector(EXCITED, x, from + vector * LANES), 0);
            store_vector(output, to + vector * LANES, false, SCALED(values, vector, ALL_LANES));
        }
        if (own->channels % LANES != 0) {
            real values = load_row(EXCITED, x, from, own->channels, whole_vectors);
            store_masked_vector(output, to + whole_vectors * LANES, is_in_rest,
                                SCALED(values, whole_vectors, is_in_rest));
        }
        from += pixel_step(args, EXCITED);
        to += pixel_step(args, 0);
    }
}

KERNEL excite_cpu_tile(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global float *scratch,
                       excite_args args DECLARE_STATUS) {
    box own = box_numbered(&args, get_global_id(0));
    int pitch = (args.units + LANES - 1) / LANES * LANES;
    if (args.pass == 0)
        squeeze(&args, &own, input1, input2, scratch + get_global_id(0) * pitch);
    if (args.pass == 0 && own.shares > 1)
        return;
    row_of_sums gates;
    peaks seen = NO_PEAKS;
    find_gates(&args, &own, EACH_INPUT(PASS_INPUT) scratch + (long)own.first_share * pitch, pitch,
               &gates);
    excite(&args, &own, output, input1, &gates, &seen);
    REPORT_PEAKS(seen);
}
