/* Tests that a movement's nest, run as a kernel would run it, does what the movement's definition
 * says. Both are simulated on an array that records, for each address of the target, which address
 * of the source it receives. */
#include "layouts/movement.h"
#include "layouts/views.h"
#include "support/testing.h"

/* What that array holds for an address that receives no element of the source. */
enum { UNTOUCHED = -1, PAD_VALUE = -2, ZERO = -3 };

typedef struct {
    weft_movement movement;
    weft_view source, target;
} movement_case;

/* The address of the window's element number `place`, or `outside` if that lies outside the
 * view. */
static int64_t through_window(const weft_view *view, const weft_window *window, int64_t place,
                              int64_t outside) {
    int64_t index[WEFT_MAX_RANK] = {0};
    index_at(&window->shape, place, index);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        index[axis] = window->start[axis] + index[axis] * window->step[axis];
        if (index[axis] < 0 || index[axis] >= view->shape.size[axis])
            return outside;
    }
    return weft_view_address(view, index);
}

/* Maps a row-major number in the target's window to the one in the source's window that it comes
 * from. */
static int64_t source_place(const weft_movement *movement, int64_t target_place) {
    int64_t indices[WEFT_MOVEMENT_PARTS] = {0}, place = 0;
    for (int part = movement->part_count - 1; part >= 0; part--) {
        indices[movement->order[part]] = target_place % movement->size[movement->order[part]];
        target_place /= movement->size[movement->order[part]];
    }
    for (int part = 0; part < movement->part_count; part++)
        place = place * movement->size[part] + indices[part];
    return place;
}

static void follow_definition(const movement_case *sample, int64_t *memory) {
    const weft_movement *movement = &sample->movement;
    weft_view padded = sample->target;
    padded.shape = weft_view_padded_shape(&padded);
    for (int64_t place = 0; place < weft_shape_count(&padded.shape); place++)
        memory[address_at(&padded, place)] = ZERO;
    for (int64_t place = 0; place < weft_shape_count(&movement->target.shape); place++) {
        int64_t address = through_window(&sample->target, &movement->target, place, -1);
        if (address >= 0)
            memory[address] = through_window(&sample->source, &movement->source,
                                             source_place(movement, place), PAD_VALUE);
    }
}

static int64_t value_of(const weft_nest *nest, const weft_affine_index *affine,
                        const int64_t *indices) {
    int64_t value = affine->start;
    for (int loop = 0; loop < nest->loop_count; loop++)
        value += indices[loop] * affine->step[loop];
    return value;
}

static bool check_fails(const weft_nest *nest, weft_affine_role role, const int64_t *indices) {
    for (const weft_affine_index *affine = nest->affines;
         affine < nest->affines + nest->affine_count; affine++) {
        int64_t value = value_of(nest, affine, indices);
        if (affine->role == role && (value < 0 || value >= affine->limit))
            return true;
    }
    return false;
}

static int64_t address_of(const weft_nest *nest, int operand, const int64_t *indices) {
    int64_t address = value_of(nest, &nest->affines[operand], indices);
    if (weft_nest_channel(nest, operand)) {
        const weft_affine_index *affine = &nest->affines[weft_nest_channel(nest, operand)];
        int64_t channel = value_of(nest, affine, indices);
        address += channel / affine->block * affine->limit + channel % affine->block;
    }
    return address;
}

static bool next_indices(const weft_nest *nest, int64_t *indices) {
    for (int loop = 0; loop < nest->loop_count; loop++) {
        if (++indices[loop] < nest->size[loop])
            return true;
        indices[loop] = 0;
    }
    return false;
}

static void follow_nest(const weft_nest *nest, int64_t *memory, int64_t end) {
    int64_t indices[WEFT_NEST_LOOPS] = {0};
    do {
        if (check_fails(nest, WEFT_AFFINE_SKIP, indices))
            continue;
        int64_t address = address_of(nest, 0, indices);
        assert_in_range(address, 0, end - 1);
        assert_int_equal(memory[address], UNTOUCHED);
        memory[address] = check_fails(nest, WEFT_AFFINE_ZERO, indices) ? ZERO
                          : check_fails(nest, WEFT_AFFINE_FILL, indices)
                              ? PAD_VALUE
                              : address_of(nest, 1, indices);
    } while (next_indices(nest, indices));
}

static int64_t *untouched_memory(int64_t end) {
    int64_t *memory = test_malloc((size_t)end * sizeof *memory);
    for (int64_t address = 0; address < end; address++)
        memory[address] = UNTOUCHED;
    return memory;
}

static void assert_nest_does(const weft_nest *nest, const movement_case *sample) {
    int64_t end = weft_view_end(&sample->target);
    int64_t *expected = untouched_memory(end), *got = untouched_memory(end);
    follow_definition(sample, expected);
    follow_nest(nest, got, end);
    assert_memory_equal(got, expected, (size_t)end * sizeof *got);
    test_free(expected);
    test_free(got);
}

/* Returns the shape of a tensor under the window, and moves the window so that it overhangs on some
 * axes. */
static weft_shape draw_inside(weft_random *random, weft_window *window) {
    weft_shape shape = window->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.size[axis] < 5 || !weft_random_one_in(random, 3))
            continue;
        window->start[axis] = -weft_random_between(random, 0, 2);
        shape.size[axis] += window->start[axis] - weft_random_between(random, 0, 2);
    }
    return shape;
}

/* A shape whose axes are products of neighbouring parts in that order, so that a nest always
 * exists. */
static weft_shape draw_grouping(weft_random *random, const weft_shape *parts, const int *order) {
    weft_shape shape = {0};
    for (int part = 0; part < parts->rank; part++) {
        if (part == 0 || !weft_random_one_in(random, 3))
            weft_shape_append(&shape, 1);
        shape.size[shape.rank - 1] *= parts->size[order[part]];
    }
    return shape;
}

static movement_case draw_case(weft_random *random) {
    static const int in_turn[] = {0, 1, 2, 3, 4, 5};
    int count = (int)weft_random_between(random, 1, WEFT_LENGTH(in_turn)), order[WEFT_MAX_RANK];
    weft_shape parts = weft_draw_shape(random, count, MOST_VIEW_ELEMENTS);
    weft_draw_order(random, order, count);
    weft_shape source = draw_grouping(random, &parts, in_turn);
    weft_shape target = draw_grouping(random, &parts, order);
    movement_case sample = {weft_movement_between(&source, &target)};
    weft_movement_reorder(&sample.movement, count, parts.size, order);
    if (weft_random_one_in(random, 2))
        source = draw_inside(random, &sample.movement.source);
    else
        target = draw_inside(random, &sample.movement.target);
    sample.source = draw_view(random, &source);
    sample.target = draw_view(random, &target);
    return sample;
}

TEST(nests_perform_their_movement_at_every_stage) {
    weft_random random = {.seed = 1};
    for (int round = 0; round < 1500; round++) {
        movement_case sample = draw_case(&random);
        weft_nest nest;
        assert_true(weft_movement_nest(&sample.movement, &sample.source, &sample.target, &nest));
        assert_nest_does(&nest, &sample);
        weft_nest_unblock(&nest, 0);
        weft_nest_unblock(&nest, 1);
        weft_nest_simplify(&nest);
        assert_nest_does(&nest, &sample);
        weft_nest_split(&nest, (int)weft_random_between(&random, 0, nest.loop_count - 1), 4);
        assert_false(nest.overflowed);
        assert_nest_does(&nest, &sample);
    }
}

TEST(a_reshape_has_a_right_nest_or_none) {
    weft_random random = {.seed = 2};
    int nests = 0;
    for (int round = 0; round < 1000; round++) {
        weft_shape source =
            weft_draw_shape(&random, weft_draw_rank(&random, 0), MOST_VIEW_ELEMENTS);
        weft_shape target = draw_reshaping(&random, weft_shape_count(&source));
        movement_case sample = {weft_movement_between(&source, &target),
                                draw_view(&random, &source)};
        sample.target = draw_view(&random, &target);
        weft_nest nest;
        if (weft_movement_nest(&sample.movement, &sample.source, &sample.target, &nest)) {
            assert_nest_does(&nest, &sample);
            nests++;
        }
    }
    assert_true(nests > 300);
}

TEST(the_inverse_takes_each_element_back) {
    weft_random random = {.seed = 3};
    for (int round = 0; round < 300; round++) {
        weft_movement forth = draw_case(&random).movement, back = weft_movement_inverse(&forth);
        for (int64_t place = 0; place < weft_shape_count(&forth.source.shape); place++)
            assert_int_equal(source_place(&forth, source_place(&back, place)), place);
    }
}

static int loops_of_conversion(weft_layout from, weft_layout to) {
    weft_shape shape = WEFT_SHAPE(2, 32, 5, 7);
    weft_view source = weft_view_dense(&shape, from), target = weft_view_dense(&shape, to);
    weft_movement movement = weft_movement_between(&shape, &shape);
    weft_nest nest;
    assert_true(weft_movement_nest(&movement, &source, &target, &nest));
    weft_nest_unblock(&nest, 0);
    weft_nest_unblock(&nest, 1);
    weft_nest_simplify(&nest);
    assert_int_equal(nest.affine_count, 2);
    return nest.loop_count;
}

TEST(even_axes_merge_into_few_loops) {
    assert_int_equal(loops_of_conversion(WEFT_NHWC, WEFT_NHWC), 1);
    assert_int_equal(loops_of_conversion(WEFT_NCHW8C, WEFT_NCHW8C), 1);
    assert_int_equal(loops_of_conversion(WEFT_NCHW, WEFT_NHWC), 3);
    assert_int_equal(loops_of_conversion(WEFT_NCHW, WEFT_NCHW16C), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nests_perform_their_movement_at_every_stage),
        cmocka_unit_test(a_reshape_has_a_right_nest_or_none),
        cmocka_unit_test(the_inverse_takes_each_element_back),
        cmocka_unit_test(even_axes_merge_into_few_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
