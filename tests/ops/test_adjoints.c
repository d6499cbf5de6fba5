/* A gradient is the adjoint A' of a linear op A, so <Ax, y> = <x, A'y> for any x and y. The inverse
 * of a movement is its adjoint too. No reference is involved. */
#include <math.h>

#include "harness/device/execute.h"
#include "ops/core/op.h"
#include "support/device.h"

/* A case on random data, which is linear in its first input. */
typedef struct {
    weft_case test_case;
    weft_outcome outcome;
} application;

static void apply(const char *line, uint64_t seed, application *run) {
    assert_ok(bind_case(line, &run->test_case));
    run->test_case.seed = seed;
    assert_ok(weft_case_fill(&run->test_case));
    if (run->test_case.call.op->has_weights)
        spell_array(&run->test_case.inputs[1].array, NULL); /* the same on both sides */
    assert_ok(weft_execute(shared_context, &run->test_case, NULL, WEFT_ALLOCATED, &run->outcome));
}

/* Of one case's result with the other's input. Adds the terms' magnitudes to `magnitude`. */
static double inner_product(const application *one, const application *other, double *magnitude) {
    const weft_array *a = &one->outcome.values, *b = &other->test_case.inputs[0].array;
    assert_shape(a->shape, weft_shape_text(&b->shape).text);
    double sum = 0;
    for (int64_t at = 0; at < weft_shape_count(&a->shape); at++) {
        double term =
            weft_element_load(a->type, a->data, at) * weft_element_load(b->type, b->data, at);
        sum += term;
        *magnitude += fabs(term);
    }
    return sum;
}

/* One misplaced element moves a product by about 1, and rounding by under a hundredth of that. */
static void assert_adjoint(const char *forward, const char *backward) {
    application runs[2];
    apply(forward, 1, &runs[0]);
    apply(backward, 2, &runs[1]);
    double magnitude = 0;
    double left = inner_product(&runs[0], &runs[1], &magnitude);
    double right = inner_product(&runs[1], &runs[0], &magnitude);
    if (!(fabs(left - right) < 0x1p-23 * magnitude))
        FAIL("%s gives %.9g, and %s gives %.9g", forward, left, backward, right);
    for (int run = 0; run < 2; run++) {
        weft_outcome_free(&runs[run].outcome);
        weft_case_free(&runs[run].test_case);
    }
}

TEST(the_pools_gradient_is_its_adjoint) {
    assert_adjoint("adaptive_avg_pool2d 2x5x13x17:nhwc size=5,4",
                   "adaptive_avg_pool2d_backward 2x5x5x4:nhwc input_size=13,17");
    assert_adjoint("adaptive_avg_pool2d 2x17x9x7:nchw8c size=1",
                   "adaptive_avg_pool2d_backward 2x17x1x1 input_size=9,7 to=nchw8c");
    assert_adjoint("adaptive_avg_pool2d 1x3x4x5 size=9,7",
                   "adaptive_avg_pool2d_backward 1x3x9x7:nchw4c input_size=4,5");
}

TEST(sum_to_shape_is_the_adjoint_of_a_broadcast) {
    assert_adjoint("mul 2x17x1x1 2x17x9x7:nhwc:value=1",
                   "sum_to_shape 2x17x9x7:nhwc shape=2,17,1,1");
    assert_adjoint("mul 5x1x7 2x5x9x7:value=1", "sum_to_shape 2x5x9x7:nchw4c shape=5,1,7");
    assert_adjoint("mul scalar 3x5:value=1", "sum_to_shape 3x5");
}

TEST(a_rearrangements_inverse_is_its_adjoint) {
    assert_adjoint("pixel_shuffle 2x12x3x5:nhwc factor=2",
                   "pixel_unshuffle 2x3x6x10:nchw4c factor=2");
    assert_adjoint("depth_to_space 1x18x3x5:nchw8c block=3", "space_to_depth 1x2x9x15 block=3");
    assert_adjoint("depth_to_space 1x18x3x5 block=3 mode=crd",
                   "space_to_depth 1x2x9x15:nhwc block=3 mode=crd");
    assert_adjoint("permute 2x3x4x5:nchw4c axes=2,0,3,1", "permute 4x2x5x3:nhwc axes=1,3,0,2");
    assert_adjoint("flatten 2x3x4x5:nhwc start=1", "reshape 2x60 shape=2,3,4,5 to=nhwc");
}

TEST(cropping_is_the_adjoint_of_adding_zeros) {
    assert_adjoint("space_to_batch_nd 2x3x5x7:nhwc block=2,3 paddings=1,0,0,2 axis=2",
                   "batch_to_space_nd 12x3x3x3:nchw4c block=2,3 crops=1,0,0,2 axis=2");
    assert_adjoint("pad 2x5x4x6:nchw4c pads=0,0,1,2,-1,3,0,0",
                   "pad 2x8x6x6:nhwc pads=0,0,-1,-2,1,-3,0,0");
    assert_adjoint("concat 2x5x4x6:nhwc 2x3x4x6:value=0 axis=1", "slice 2x8x4x6:nchw4c stops=2,5");
}

TEST(conv_transpose2d_is_the_adjoint_of_conv2d) {
    assert_adjoint("conv2d 1x4x8x9:nhwc 6x2x3x2 stride=2,3 padding=1,0 groups=2",
                   "conv_transpose2d 1x6x4x3:nchw4c 6x2x3x2 stride=2,3 padding=1,0 groups=2 "
                   "output_padding=1");
    assert_adjoint("conv2d 2x3x14x15 5x3x2x2 padding=0,1,2,3 dilation=3,2",
                   "conv_transpose2d 2x5x13x17:nhwc 5x3x2x2 padding=0,1,2,3 dilation=3,2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pools_gradient_is_its_adjoint),
        cmocka_unit_test(sum_to_shape_is_the_adjoint_of_a_broadcast),
        cmocka_unit_test(a_rearrangements_inverse_is_its_adjoint),
        cmocka_unit_test(cropping_is_the_adjoint_of_adding_zeros),
        cmocka_unit_test(conv_transpose2d_is_the_adjoint_of_conv2d),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
