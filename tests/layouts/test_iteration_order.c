/* Tests the index arithmetic of the GPU variants: iteration orders, boxes, division by magic
 * numbers, and images. */
#include "base/random.h"
#include "layouts/box.h"
#include "layouts/image.h"
#include "layouts/movement.h"
#include "ops/core/problem.h"
#include "support/testing.h"

/* The simplified nest that copies a tensor from one layout to another. */
static weft_nest conversion(weft_shape shape, weft_layout from, weft_layout to) {
    weft_movement movement = weft_movement_between(&shape, &shape);
    weft_view source = weft_view_dense(&shape, from), target = weft_view_dense(&shape, to);
    weft_nest nest;
    assert_true(weft_movement_nest(&movement, &source, &target, &nest));
    weft_nest_unblock(&nest, 0);
    weft_nest_unblock(&nest, 1);
    weft_nest_simplify(&nest);
    return nest;
}

static weft_lanes lanes_of_input(weft_nest nest, int lanes) {
    weft_iteration_order order = weft_order_in_memory(&nest, weft_nest_all_loops(&nest), 0);
    return weft_order_lanes(&nest, &order, 1, lanes);
}

TEST(lanes_are_a_run_only_where_every_vector_is_aligned) {
    assert_int_equal(lanes_of_input(conversion(WEFT_SHAPE(1, 3, 5, 7), WEFT_NCHW, WEFT_NCHW), 4),
                     WEFT_LANES_RUN);
    assert_int_equal(lanes_of_input(conversion(WEFT_SHAPE(2, 16, 5, 7), WEFT_NHWC, WEFT_NCHW8C), 8),
                     WEFT_LANES_RUN);
    assert_int_equal(lanes_of_input(conversion(WEFT_SHAPE(2, 16, 5, 7), WEFT_NHWC, WEFT_NCHW4C), 8),
                     WEFT_LANES_APART);
    assert_int_equal(lanes_of_input(conversion(WEFT_SHAPE(2, 18, 5, 7), WEFT_NHWC, WEFT_NCHW4C), 4),
                     WEFT_LANES_APART);
    assert_int_equal(lanes_of_input(conversion(WEFT_SHAPE(2, 18, 5, 7), WEFT_NHWC, WEFT_NCHW4C), 2),
                     WEFT_LANES_RUN);
    assert_int_equal(lanes_of_input(conversion(WEFT_SHAPE(2, 16, 4, 4), WEFT_NCHW, WEFT_NHWC), 4),
                     WEFT_LANES_APART);
}

/* Cuts a box of floats, and checks the length of the output's and the input's runs in it. */
static void assert_runs_in_box(weft_nest nest, int64_t written, int64_t read) {
    unsigned inside = weft_box_cut(&nest, (weft_box_side){0, 4}, (weft_box_side){1, 4}, 4096);
    weft_iteration_order writes = weft_order_in_memory(&nest, inside, 0),
                         reads = weft_order_in_memory(&nest, inside, 1);
    assert_in_range(weft_order_positions(&nest, &writes), 2048, 4096);
    assert_int_equal(weft_order_run(&nest, &writes, 0), written);
    assert_int_equal(weft_order_run(&nest, &reads, 1), read);
}

TEST(a_box_has_long_runs_on_both_sides) {
    assert_runs_in_box(conversion(WEFT_SHAPE(2, 256, 64, 64), WEFT_NCHW, WEFT_NHWC), 64, 64);
    assert_runs_in_box(conversion(WEFT_SHAPE(2, 3, 512, 512), WEFT_NHWC, WEFT_NCHW), 1024, 3072);
    /* The 65 channels are split into 40 and 25, not into 64 and 1. */
    assert_runs_in_box(conversion(WEFT_SHAPE(2, 65, 64, 64), WEFT_NHWC, WEFT_NCHW), 64, 40);
}

TEST(a_magic_number_divides_every_index_exactly) {
    weft_random random = {.seed = 1};
    for (int turn = 0; turn < 100000; turn++) {
        int64_t size = weft_random_between(&random, 1, INT32_MAX >> turn % 31);
        int64_t multiple = weft_random_between(&random, 1, INT32_MAX / size) * size;
        divisor_args divisor = weft_divisor_args(size);
        const int64_t numbers[] = {0, multiple - 1, multiple, INT32_MAX};
        for (const int64_t *number = numbers; number < numbers + 4; number++) {
            uint32_t sum = (uint32_t)((uint64_t)*number * divisor.magic >> 32) + (uint32_t)*number;
            assert_int_equal(sum >> divisor.shift, *number / size);
        }
    }
}

TEST(an_image_is_as_wide_as_w_and_as_high_as_all_its_planes) {
    weft_shape shape = WEFT_SHAPE(2, 9, 5, 7);
    weft_sides sides = weft_image_sides(WEFT_F16, &shape, 30);
    assert_true(sides.width == 7 && sides.height == 30);
    weft_view view = weft_image_view(&shape);
    int64_t x = 6, y = (1 * 3 + 2) * 5 + 4;
    assert_int_equal(weft_view_address(&view, (int64_t[]){1, 8, 4, 6}),
                     (y * TEXELS_PER_ROW + x) * TEXEL_LANES);
    assert_int_equal(weft_image_sides(WEFT_F16, &shape, 29).width, 0);
    assert_int_equal(weft_image_sides(WEFT_I32, &shape, 30).width, 0);
    assert_int_equal(weft_image_sides(WEFT_F32, &WEFT_SHAPE(9, 5, 7), 30).width, 0);
    assert_int_equal(
        weft_image_sides(WEFT_F32, &WEFT_SHAPE(1, 1, 1, TEXELS_PER_ROW + 1), 1 << 20).width, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_are_a_run_only_where_every_vector_is_aligned),
        cmocka_unit_test(a_box_has_long_runs_on_both_sides),
        cmocka_unit_test(a_magic_number_divides_every_index_exactly),
        cmocka_unit_test(an_image_is_as_wide_as_w_and_as_high_as_all_its_planes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
