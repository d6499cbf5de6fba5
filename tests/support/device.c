#include "support/device.h"

#include <inttypes.h>
#include <string.h>

#include "harness/checks/composite.h"
#include "harness/device/device_case.h"
#include "harness/timing/bench.h"
#include "reference/estimate.h"
#include "runtime/context.h"

weft_context *shared_context;

weft_options test_options(void) {
    weft_options options = WEFT_DEFAULT_OPTIONS;
    options.strict = true;
    options.cache_directory = "";
    options.tuning_file = "";
    return options;
}

weft_context *open_context(weft_options options) {
    weft_context *context;
    assert_ok(weft_context_create(&options, &context));
    return context;
}

weft_context *open_with_profile(const char *profile) {
    weft_options options = test_options();
    options.profile = profile;
    return open_context(options);
}

void keep_note(const char *note, void *user_data) {
    weft_text_add(user_data, "%s\n", note);
}

weft_context *open_with_engine(weft_options options, const char *engine) {
    options.profile = strstr(engine, "MAD_LANES") ? "intel" : "nvidia";
    options.kernel_directory = WEFT_EMULATION;
    weft_context *context = open_context(options);
    context->device.features[WEFT_MATRIX_ENGINE] = engine;
    return context;
}

weft_statistics statistics_of(weft_context *context) {
    weft_statistics statistics = WEFT_EMPTY_STATISTICS;
    weft_context_statistics(context, &statistics);
    return statistics;
}

int open_shared_context(void **state) {
    (void)state;
    shared_context = open_context(test_options());
    return 0;
}

int open_shared_cpu_context(void **state __attribute__((unused))) {
    shared_context = open_with_profile("cpu");
    return 0;
}

int open_shared_gpu_context(void **state __attribute__((unused))) {
    shared_context = open_with_profile("nvidia");
    return 0;
}

int close_shared_context(void **state) {
    (void)state;
    weft_context_finish(shared_context);
    weft_context_release(shared_context);
    return 0;
}

weft_tensor *tensor_of(weft_context *context, weft_type type, weft_shape shape, weft_layout layout,
                       const char *numbers) {
    weft_array array = {0};
    weft_tensor *tensor = NULL;
    assert_ok(weft_array_create(type, shape, &array));
    spell_array(&array, numbers);
    assert_ok(weft_place_array(context, &array, layout, &tensor));
    weft_array_free(&array);
    return tensor;
}

weft_tensor *ramp(weft_context *context, weft_shape shape, weft_layout layout) {
    return tensor_of(context, WEFT_F32, shape, layout, NULL);
}

weft_array read_array(weft_tensor *tensor) {
    weft_description description = weft_tensor_describe(tensor);
    weft_array array = {0};
    assert_ok(weft_array_create(description.type, description.shape, &array));
    assert_ok(weft_tensor_read(tensor, array.data, WEFT_NCHW));
    return array;
}

void check_holds(weft_tensor *tensor, const char *numbers, const char *file, int line) {
    weft_array got = read_array(tensor), wanted = {0};
    assert_ok(weft_array_create(got.type, got.shape, &wanted));
    spell_array(&wanted, numbers);
    for (int64_t at = 0; at < weft_shape_count(&got.shape); at++) {
        double value = weft_element_load(got.type, got.data, at);
        double expected = weft_element_load(got.type, wanted.data, at);
        if (weft_distance(value, expected) != 0)
            fail_at(file, line, "element %" PRId64 " is %.9g, not %.9g", at, value, expected);
    }
    weft_array_free(&got);
    weft_array_free(&wanted);
}

void release_tensors(weft_tensor *const *tensors, int count) {
    for (int index = 0; index < count; index++)
        weft_tensor_release(tensors[index]);
}

static bool judge(const weft_context *context, const weft_case *test_case,
                  const weft_outcome *outcome, weft_text *fault) {
    weft_expected expected;
    assert_ok(weft_case_expect(context, test_case, &expected));
    weft_verdict verdict = weft_judge(test_case, outcome, &expected);
    weft_expected_free(&expected);
    weft_text_add(fault, "%s: ", outcome->variant);
    weft_verdict_describe(&verdict, &test_case->call.output.shape, fault);
    return weft_verdict_passes(&verdict);
}

static bool judge_composite(const weft_verdict *verdict, weft_text *fault) {
    weft_verdict_describe(verdict, &verdict->call_shape, fault);
    return weft_verdict_passes(verdict);
}

bool passes_check(weft_context *context, const weft_case *test_case, const char *variant) {
    weft_outcome outcomes[WEFT_MAX_OUTPUTS] = {0};
    weft_verdict verdict;
    weft_text fault = {0};
    bool is_composite = test_case->op->compose != NULL;
    weft_status status =
        is_composite
            ? weft_execute_composite(context, test_case, outcomes, &verdict)
            : weft_execute(context, test_case, variant, weft_destination_of(test_case), outcomes);
    bool passes = status == WEFT_OK && (is_composite ? judge_composite(&verdict, &fault)
                                                     : judge(context, test_case, outcomes, &fault));
    if (!passes)
        print_error("weft check %s --seed %" PRIu64 " --profile %s\n    %s\n", test_case->text.text,
                    test_case->seed, weft_context_profile_name(context),
                    status == WEFT_OK ? fault.text : weft_last_error());
    weft_outcomes_free(outcomes);
    return passes;
}

bool line_passes(weft_context *context, const char *line, const char *variant) {
    weft_case test_case;
    fill_case(line, &test_case);
    bool passes = passes_check(context, &test_case, variant);
    weft_case_free(&test_case);
    return passes;
}

double scratch_share(weft_context *context, const char *line, const char *variant) {
    weft_case test_case;
    weft_timing timing;
    fill_case(line, &test_case);
    assert_ok(weft_bench(context, &test_case, variant, 1, &timing));
    weft_case_free(&test_case);
    assert_true(timing.device_bytes >= timing.bytes);
    return (double)timing.device_bytes / (double)timing.bytes - 1;
}
