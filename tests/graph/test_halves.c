/* Tests that a net which is finite in f32 gives a close result with halves too. */
#include <math.h>

#include "base/integers.h"
#include "harness/cases/random_data.h"
#include "harness/device/device_case.h"
#include "runtime/context.h"
#include "script.h"
#include "support/device.h"

#define HALVES WEFT_GRAPH_OPTIONS(.precision = WEFT_F16)
#define IMAGE "x = input 1x16x12x12;"
/* A net whose intermediate result `big` grows with the input, and whose output is of an ordinary
 * size. */
#define LAYERS IMAGE "big = conv2d x 16x16x1x1; y = group_norm big groups=2 eps=0; output y"

static const char *const profiles[] = {"cpu", "nvidia", "adreno"};
static weft_context *contexts[WEFT_LENGTH(profiles)];

/* Random numbers between -4 and 4, times `scale`, plus `shift`. */
static weft_tensor *random_tensor(weft_context *context, weft_description kind, double scale,
                                  double shift) {
    weft_array array;
    weft_tensor *x;
    assert_ok(weft_array_create(kind.type, kind.shape, &array));
    weft_fill_random(&array, (weft_data_kind){0}, 1);
    for (int64_t at = 0; at < weft_shape_count(&kind.shape); at++)
        weft_element_store(kind.type, array.data, at,
                           weft_element_load(kind.type, array.data, at) * scale + shift);
    assert_ok(weft_place_array(context, &array, WEFT_NCHW, &x));
    weft_array_free(&array);
    return x;
}

static weft_tensor *input_for(weft_context *context, const char *text, double scale, double shift) {
    weft_net *net = net_of(text);
    weft_tensor *x = random_tensor(context, net->inputs[0]->description, scale, shift);
    weft_net_release(net);
    return x;
}

/* Compares the two to within 0.5% of the largest wanted element, and releases both. */
static void assert_close(const char *text, weft_tensor *got, weft_tensor *wanted) {
    weft_array a = read_array(got), b = read_array(wanted);
    double peak = 0;
    for (int64_t at = 0; at < weft_shape_count(&b.shape); at++)
        peak = fmax(peak, fabs(weft_element_load(b.type, b.data, at)));
    assert_true(peak > 0 && isfinite(peak));
    for (int64_t at = 0; at < weft_shape_count(&b.shape); at++) {
        double value = weft_element_load(a.type, a.data, at);
        double right = weft_element_load(b.type, b.data, at);
        if (!(fabs(value - right) <= 5e-3 * peak))
            FAIL("%s: element %d is %g, not %g", text, (int)at, value, right);
    }
    weft_array_free(&a);
    weft_array_free(&b);
    RELEASE(got, wanted);
}

static weft_tensor *result_of(weft_context *context, const weft_graph_options *options,
                              const char *text, weft_tensor *x) {
    weft_graph *graph = graph_of(context, options, text);
    weft_tensor *y = NULL;
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    weft_graph_release(graph);
    return y;
}

static void assert_halves_suit(weft_context *context, const char *text, double scale,
                               double shift) {
    weft_tensor *x = input_for(context, text, scale, shift);
    assert_close(text, result_of(context, HALVES, text, x), result_of(context, NULL, text, x));
    weft_tensor_release(x);
}

static void assert_suit_everywhere(const char *text, double scale, double shift) {
    for (int index = 0; index < WEFT_LENGTH(contexts); index++)
        assert_halves_suit(contexts[index], text, scale, shift);
}

static int count_halves(weft_graph *graph) {
    weft_graph_report report = weft_graph_describe(graph);
    int count = 0;
    for (int step = 0; step < report.step_count; step++)
        count += report.steps[step].output.type == WEFT_F16;
    return count;
}

TEST(an_overflow_in_any_kernel_is_widened_in_the_first_run) {
    const char *nets[] = {
        LAYERS,
        IMAGE "big = conv2d x 16x1x3x3 groups=16; y = mean big axes=1; output y",
        IMAGE "a = conv2d x 16x16x1x1; big = add a x; y = mean big axes=1; output y",
        IMAGE "big = relu x; y = mean big axes=1; output y",
        IMAGE "a = layer_norm x; big = mul a scalar:value=1000; c = mul big scalar:value=100; y = "
              "mean c axes=1; output y",
        IMAGE "a = layer_norm x 12:value=1e5; y = mean a axes=1; output y",
        "x = input 4x1x4096; big = linear x 300x4096; y = mean big axes=2; output y",
    };
    for (int index = 0; index < WEFT_LENGTH(nets); index++)
        assert_suit_everywhere(nets[index], 1e5, 0);
}

TEST(a_product_of_halves_is_widened_also_under_a_fused_activation) {
    assert_halves_suit(contexts[0],
                       "x = input 2x64x64; a = abs x; p = prod a axes=0; big = relu p;"
                       "y = mean big axes=1; output y",
                       1000, 0);
}

TEST(every_variant_measures_its_results) {
    const char *text = IMAGE "a = conv2d x 16x16x3x3; b = abs a; n = layer_norm b 10:value=1e5;"
                             "c = add a n; y = mean c axes=1; output y";
    const char *variants[] = {"general", "winograd"};
    for (int index = 0; index < WEFT_LENGTH(variants); index++) {
        weft_options options = test_options();
        options.profile = "cpu";
        options.variant = variants[index];
        weft_context *context = open_context(options);
        assert_halves_suit(context, text, 1e5, 0);
        weft_context_release(context);
    }
}

TEST(a_tensor_that_is_too_small_for_halves_is_widened) {
    assert_suit_everywhere(LAYERS, 1e-7, 0);
}

TEST(a_norm_or_a_softmax_of_numbers_far_from_zero_gets_their_digits) {
    assert_suit_everywhere(IMAGE "a = abs x; y = layer_norm a; output y", 0.05, 1000);
    assert_suit_everywhere(IMAGE "a = abs x; y = softmax a; output y", 1, 2000);
}

TEST(attention_with_large_scores_gets_the_digits_that_make_them) {
    const char *text =
        "x = input 2x64x16; k = add x scalar:value=200; y = attention x k x; output y";
    assert_suit_everywhere(text, 1, 0);
    text = "x = input 2x16x16; mask = add x scalar:value=3000;"
           "y = attention x x x mask scale=0.001; output y";
    assert_suit_everywhere(text, 1, 0);
}

TEST(angles_logarithms_and_divisors_keep_their_digits) {
    weft_context *context = contexts[0];
    assert_halves_suit(context,
                       "x = input 64x32; a = linear x 40x32; b = concat a a; y = cos b; output y",
                       1000, 0);
    assert_halves_suit(
        context,
        "x = input 64x32; a = linear x 40x32; p = mul a a; b = linear p 1x40:value=1;"
        "y = log b; output y",
        1, 300);
    assert_halves_suit(
        context, IMAGE "a = exp x; s = sum a axes=3 keepdims=1; y = div a s; output y", 15, 0);
    assert_halves_suit(context,
                       IMAGE "a = abs x; p = pad a pads=0,0,0,0,1,1,1,1 value=-1e9;"
                             "y = mean p axes=1; output y",
                       1, 0);
}

TEST(a_broadcast_and_a_difference_are_safe) {
    weft_context *context = contexts[0];
    assert_halves_suit(
        context,
        "x = input 1x64; e = expand x shape=32,64; j = concat e e; y = mean j axes=0; output y",
        1e5, 0);
    assert_halves_suit(
        context, IMAGE "a = abs x; m = mean a axes=3 keepdims=1; y = sub a m; output y", 1, 3000);
}

TEST(a_net_of_halves_needs_no_flag) {
#define ROOT_MEAN_SQUARE(type)                                                                     \
    "h = input 40x64:f16; x = convert h to=" type "; a = linear x 64x64:f16; s = mul a a;"         \
    "m = mean s axes=1 keepdims=1; r = sqrt m; y = div a r; output y"
    for (int index = 0; index < WEFT_LENGTH(contexts); index++) {
        weft_context *context = contexts[index];
        weft_tensor *x = input_for(context, ROOT_MEAN_SQUARE("f16"), 200, 0);
        assert_close("a root mean square", result_of(context, NULL, ROOT_MEAN_SQUARE("f16"), x),
                     result_of(context, NULL, ROOT_MEAN_SQUARE("f32"), x));
        weft_tensor_release(x);
    }
}

TEST(a_conversion_to_halves_still_rounds_and_overflows) {
    const char *text = "x = input 3; h = convert x to=f16; y = convert h to=f32; output y";
    weft_tensor *x = tensor_of(contexts[0], WEFT_F32, WEFT_SHAPE(3), WEFT_NCHW, "2049 1e5 1e-9");
    weft_tensor *y = result_of(contexts[0], HALVES, text, x);
    assert_holds(y, "2048 inf 0");
    RELEASE(x, y);
}

/* A graph of LAYERS that has had its first run, on ordinary numbers. */
static weft_graph *warm_graph(weft_context *context) {
    weft_graph *graph = graph_of(context, HALVES, LAYERS);
    weft_tensor *x = input_for(context, LAYERS, 1, 0), *y = NULL;
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_int_equal(count_halves(graph), 1);
    RELEASE(x, y);
    return graph;
}

TEST(a_later_overflow_fails_the_read_and_the_next_run_is_right) {
    weft_context *context = contexts[0];
    weft_graph *graph = warm_graph(context);
    weft_tensor *x = input_for(context, LAYERS, 1e5, 0), *y = NULL;
    float values[16 * 12 * 12];
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_fails(weft_tensor_read(y, values, WEFT_NCHW), WEFT_UNSUPPORTED, "big",
                 "halves can't hold");
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_close(LAYERS, y, result_of(context, NULL, LAYERS, x));
    assert_ok(weft_context_finish(context));
    weft_tensor_release(x);
    weft_graph_release(graph);
}

TEST(a_checked_run_is_repeated_and_the_tensor_stays_wide_at_every_shape) {
    weft_context *context = contexts[0];
    weft_graph *graph = warm_graph(context);
    weft_tensor *x = input_for(context, LAYERS, 1e5, 0), *y = NULL, *z = NULL;
    assert_ok(weft_graph_run_checked(graph, &x, 1, &y, 1));
    assert_close(LAYERS, y, result_of(context, NULL, LAYERS, x));
    weft_tensor *other =
        random_tensor(context, (weft_description){WEFT_F32, WEFT_SHAPE(2, 16, 12, 12)}, 1, 0);
    assert_ok(weft_graph_run(graph, &other, 1, &z, 1));
    assert_int_equal(count_halves(graph), 0);
    assert_ok(weft_context_finish(context));
    RELEASE(x, other, z);
    weft_graph_release(graph);
}

TEST(a_tensor_that_nears_the_limit_is_widened_before_any_run_fails) {
    weft_context *context = contexts[0];
    weft_graph *graph = warm_graph(context);
    weft_tensor *x = input_for(context, LAYERS, 5000, 0), *y = NULL;
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_ok(weft_context_finish(context));
    assert_int_equal(count_halves(graph), 1);
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_int_equal(count_halves(graph), 0);
    RELEASE(x, y);
    weft_graph_release(graph);
}

TEST(infinities_and_zeros_widen_nothing_and_a_warm_run_only_launches) {
    weft_context *context = contexts[0];
    weft_graph *graph = warm_graph(context);
    weft_tensor *zeros = input_for(context, LAYERS, 0, 0), *y = NULL;
    weft_tensor *infinities = input_for(context, LAYERS, INFINITY, 0);
    assert_ok(weft_graph_run_checked(graph, &infinities, 1, &y, 1));
    assert_ok(weft_graph_run_checked(graph, &zeros, 1, &y, 1));
    weft_statistics before = statistics_of(context);
    assert_ok(weft_graph_run_checked(graph, &zeros, 1, &y, 1));
    assert_int_equal(statistics_of(context).arguments, before.arguments);
    assert_int_equal(statistics_of(context).allocations, before.allocations);
    assert_int_equal(count_halves(graph), 1);
    RELEASE(zeros, infinities, y);
    weft_graph_release(graph);
}

TEST(a_context_that_may_not_wait_is_right_from_the_second_run) {
    const char *text =
        IMAGE "a = conv2d x 16x16x1x1; b = conv2d a 16x16x1x1; y = mean b axes=1; output y";
    weft_context *context = open_with_profile("cpu");
    context->may_await_caller = true;
    weft_graph *graph = graph_of(context, HALVES, text);
    weft_tensor *x = input_for(context, text, 1e7, 0), *y = NULL;
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_fails(weft_context_finish(context), WEFT_UNSUPPORTED, "a: halves");
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_close(text, y, result_of(context, NULL, text, x));
    weft_tensor_release(x);
    weft_graph_release(graph);
    weft_context_release(context);
}

/* On a device that computes in halves, the terms overflow before the sum can be measured. */
TEST(half_arithmetic_gives_way_where_it_overflows) {
    const char *text = "x = input 64x64; a = abs x; b = linear a 64x64:value=300;"
                       "y = mean b axes=1; output y";
    weft_options options = test_options();
    options.profile = "adreno";
    options.half_arithmetic = true;
    weft_context *context = open_context(options);
    assert_halves_suit(context, text, 1000, 0);
    weft_context_release(context);
}

static int open_contexts(void **state __attribute__((unused))) {
    for (int index = 0; index < WEFT_LENGTH(contexts); index++)
        contexts[index] = open_with_profile(profiles[index]);
    return 0;
}

static int close_contexts(void **state __attribute__((unused))) {
    for (int index = 0; index < WEFT_LENGTH(contexts); index++)
        weft_context_release(contexts[index]);
    return 0;
}

TEST(the_coordinates_of_a_warp_keep_their_digits) {
    assert_halves_suit(contexts[0],
                       "x = input 1x24x24x2; grid = mul x scalar:value=0.2;"
                       "y = grid_sample 1x2x200x200 grid; output y",
                       1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overflow_in_any_kernel_is_widened_in_the_first_run),
        cmocka_unit_test(a_product_of_halves_is_widened_also_under_a_fused_activation),
        cmocka_unit_test(every_variant_measures_its_results),
        cmocka_unit_test(a_tensor_that_is_too_small_for_halves_is_widened),
        cmocka_unit_test(a_norm_or_a_softmax_of_numbers_far_from_zero_gets_their_digits),
        cmocka_unit_test(attention_with_large_scores_gets_the_digits_that_make_them),
        cmocka_unit_test(angles_logarithms_and_divisors_keep_their_digits),
        cmocka_unit_test(a_broadcast_and_a_difference_are_safe),
        cmocka_unit_test(a_net_of_halves_needs_no_flag),
        cmocka_unit_test(a_conversion_to_halves_still_rounds_and_overflows),
        cmocka_unit_test(a_later_overflow_fails_the_read_and_the_next_run_is_right),
        cmocka_unit_test(a_checked_run_is_repeated_and_the_tensor_stays_wide_at_every_shape),
        cmocka_unit_test(a_tensor_that_nears_the_limit_is_widened_before_any_run_fails),
        cmocka_unit_test(infinities_and_zeros_widen_nothing_and_a_warm_run_only_launches),
        cmocka_unit_test(a_context_that_may_not_wait_is_right_from_the_second_run),
        cmocka_unit_test(half_arithmetic_gives_way_where_it_overflows),
        cmocka_unit_test(the_coordinates_of_a_warp_keep_their_digits),
    };
    return cmocka_run_group_tests(tests, open_contexts, close_contexts);
}
