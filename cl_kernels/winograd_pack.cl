/* Transforms 3x3 weights for `winograd`. A work-item takes 16 input by 16 output channels. */
#include "cl_kernels/product_terms.cl"
#include "cl_kernels/winograd_transforms.cl"

enum { WINDOW = TAPS * TAPS };

INLINE void transform_window(const real *taps, real *points) {
    real columns[TAPS][POINTS];
    UNROLLED(int j = 0; j < TAPS; j++) {
        transform_taps(taps + j, TAPS, columns[j]);
    }
    UNROLLED(int i = 0; i < POINTS; i++) {
        transform_taps(&columns[0][i], POINTS, points + i * POINTS);
    }
}

OUT_OF_LINE void pack_square(int item, global real *packed, global const void *weights,
                             const product_plan *restrict plan) {
    const operand_plan *axes = &plan->operands[OPERAND_WEIGHTS];
    int first = next_digit(&item, divide_up(plan->channels, LANES)) * LANES;
    int count = min(plan->channels - first, LANES), places[LANES * WINDOW];
    ROLLED(int index = 0; index < count * WINDOW; index++) {
        places[index] = axes->offset + along(axes->channel, first + index / WINDOW) +
                        along(axes->y, index / TAPS % TAPS) + along(axes->x, index % TAPS);
    }
    real taps[LANES * WINDOW], points[LANES][SQUARE];
    channels columns = weight_columns(plan, 0, item);
    load_places(OPERAND_WEIGHTS, weights, places, count * WINDOW, &columns, taps);
    ROLLED(int channel = 0; channel < count; channel++) {
        transform_window(taps + channel * WINDOW, points[channel]);
    }
    ROLLED(int point = 0; point < SQUARE; point++) {
        ROLLED(int channel = 0; channel < count; channel++) {
            packed[transformed_address(plan, item, point) + first + channel] =
                points[channel][point];
        }
    }
}

KERNEL winograd_pack(global real *packed, global const void *weights, product_plan plan) {
    pack_square(get_global_id(0), packed, weights, &plan);
}
