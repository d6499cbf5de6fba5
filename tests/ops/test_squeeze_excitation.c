/* The mean over H and W, two linear layers, a reshape, and a multiply with the features. */
#include <math.h>

#include "support/device.h"

typedef struct {
    weft_tensor *features, *squeeze_weight, *excite_weight, *excite_bias;
} block;

static weft_tensor *matrix(weft_shape shape, const char *numbers) {
    return tensor_of(shared_context, WEFT_F32, shape, WEFT_NCHW, numbers);
}

/* The channels' means are 1.5, 5.5 and 9.5. The first layer makes relu(4, -4) of them, and the
 * second 2, 0 and -1.5, whose hardsigmoid is 5/6, 1/2 and 1/4. */
static block create_block(weft_layout layout) {
    return (block){ramp(shared_context, WEFT_SHAPE(1, 3, 2, 2), layout),
                   matrix(WEFT_SHAPE(2, 3), "-1 1 0 0 1 -1"),
                   matrix(WEFT_SHAPE(3, 2), "0.5 9 0.25 9 -0.5 9"),
                   matrix(WEFT_SHAPE(3), "0 -1 0.5")};
}

static weft_tensor *run_block(const block *layers) {
    weft_tensor *means, *squeezed, *excited, *gate, *scaled;
    assert_ok(weft_mean(layers->features, WEFT_LIST(2, 3), false, NULL, &means));
    assert_ok(
        weft_linear(means, layers->squeeze_weight, NULL, WEFT_RESULT(.then = "relu"), &squeezed));
    assert_ok(weft_linear(squeezed, layers->excite_weight, layers->excite_bias,
                          WEFT_RESULT(.then = "hardsigmoid"), &excited));
    assert_ok(weft_reshape(excited, WEFT_SHAPE(1, 3, 1, 1), NULL, &gate));
    assert_ok(weft_mul(gate, layers->features, NULL, &scaled));
    RELEASE(means, squeezed, excited, gate);
    return scaled;
}

static void assert_block_works_in(weft_layout layout) {
    static const double gates[] = {5.0 / 6, 0.5, 0.25};
    block layers = create_block(layout);
    weft_statistics before = statistics_of(shared_context);
    weft_tensor *scaled = run_block(&layers);
    weft_statistics after = statistics_of(shared_context);
    assert_int_equal(after.launches - before.launches, 4);
    assert_int_equal(after.allocations + after.reuses - before.allocations - before.reuses, 4);
    assert_layout(scaled, layout);

    float values[3][4];
    assert_ok(weft_tensor_read(scaled, values, WEFT_NCHW));
    for (int channel = 0; channel < 3; channel++)
        for (int pixel = 0; pixel < 4; pixel++)
            assert_true(fabs(values[channel][pixel] - (channel * 4 + pixel) * gates[channel]) <
                        1e-5);
    RELEASE(scaled, layers.features, layers.squeeze_weight, layers.excite_weight,
            layers.excite_bias);
}

TEST(takes_one_launch_per_op_on_nhwc) {
    assert_block_works_in(WEFT_NHWC);
}

TEST(takes_one_launch_per_op_on_blocks) {
    assert_block_works_in(WEFT_NCHW8C);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_one_launch_per_op_on_nhwc),
        cmocka_unit_test(takes_one_launch_per_op_on_blocks),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
