/* Reads the boxes of nms, and tells whether one suppresses another. Every step rounds as in ONNX
 * Runtime on a processor, on any device, since one box more or less changes all that follows. */
#define SORTED 2
#define NAN_IS_LAST
#include "cl_kernels/search/rows.cl"

/* The least y and x, and then the greatest. */
typedef float4 box;

/* The rounded product of two sides, or 0 if that is negative or NaN. The fmax() also keeps every
 * compiler from fusing the product with an addition. */
#define AREA(height, width) fmax((height) * (width), 0.0f)
/* A quotient within this fraction of the threshold is too close to compare by a rounded product. */
#define CLOSE 0x1p-20f

INLINE float area_of(box corners) {
    return AREA(corners.z - corners.x, corners.w - corners.y);
}

/* The candidates are the boxes whose scores have keys below this. */
INLINE uint key_limit(const boxes_args *boxes) {
    return boxes->has_score_threshold ? ~key_of_float(boxes->score_threshold) : UINT_MAX;
}

/* The address of the first box that a row of scores is about. */
INLINE int boxes_address(const rows_args *rows, const boxes_args *boxes, uint row) {
    return address_of_number(&boxes->batches, &rows->shape, row);
}

/* A box with no area, or with a NaN, becomes a point, which overlaps nothing. */
INLINE box box_at(const rows_args *rows, const boxes_args *boxes, INPUT(1) input, int start,
                  uint position) {
    start += offset_along(&boxes->view, RANK - 2, position);
#define COORDINATE(which)                                                                          \
    LOAD_NUMBER(1, input, start + offset_along(&boxes->view, RANK - 1, which), &rows->numbers)
    float2 a = (float2)(COORDINATE(0), COORDINATE(1)), b = (float2)(COORDINATE(2), COORDINATE(3));
    box corners = boxes->is_centered ? (box)(a - b * 0.5f, a + b * 0.5f)
                                     : (box)(a >= b ? b : a, a >= b ? a : b);
    return corners.z > corners.x && area_of(corners) > 0 ? corners : (box)0;
}

/* Whether the correctly rounded a / b exceeds a threshold that is CLOSE to it. It does if a exceeds
 * b times the number half way between the threshold and the next float. The leading bits cancel, so
 * the low 32 bits of the significands' product decide, as in common/division.cl. */
INLINE bool close_quotient_exceeds(float a, float b, float threshold) {
    int shift = EXPONENT_OF(a) - EXPONENT_OF(b) - EXPONENT_OF(threshold) + 151;
    uint half_way = 2 * SIGNIFICAND_OF(threshold) + 1;
    return as_int((SIGNIFICAND_OF(a) << shift) - half_way * SIGNIFICAND_OF(b)) > 0;
}

/* Whether the boxes' intersection over their union exceeds the threshold. */
INLINE bool overlap(box a, box b, float threshold) {
    float2 sides = fmax(fmin(a.hi, b.hi) - fmax(a.lo, b.lo), 0.0f);
    float shared = AREA(sides.x, sides.y), joint = area_of(a) + area_of(b) - shared;
    float limit = threshold * joint;
    if (fabs(shared - limit) < CLOSE * limit)
        return close_quotient_exceeds(shared, joint, threshold);
    return shared > limit;
}
