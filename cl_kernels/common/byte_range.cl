/* The scale and the zero point with which the 256 values of a byte span a range of floats, as
 * ONNX's DynamicQuantizeLinear defines them. The range is first widened to include 0. The op that
 * makes the bytes and the products that read them both use these functions, so they agree on every
 * device. */
#include "cl_kernels/common/division.cl"

/* NaN becomes 0. */
INLINE real within_a_byte(real steps) {
    steps = steps > 0 ? steps : 0;
    return steps > 255 ? 255 : steps;
}

/* A range of no width gets the scale 1. A limit that is NaN counts as 0. */
INLINE real scale_of_range(real lowest, real highest) {
    real width = (highest > 0 ? highest : 0) - (lowest < 0 ? lowest : 0);
    return width == 0 ? 1 : divide(width, 255);
}

/* The unsigned byte that stands for 0. */
INLINE real zero_point_of_range(real lowest, real scale) {
    return round_to_even(within_a_byte(divide(-lowest, scale)));
}
