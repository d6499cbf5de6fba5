/* A feature is used only after it has passed its proof. The device here claims Arm's dot product,
 * and a kernel folder supplies that function, right or wrong. Verdicts are kept in the program
 * cache. */
#include <weft/programs.h>

#include "runtime/context.h"
#include "runtime/scratch.h"
#include "support/device.h"

#define DOT_FILE "gemm/quantized/gpu_dot_instruction.cl"
#define DOT_OF(type)                                                                               \
    "#define arm_dot(a, b) (int)dot(convert_float4(as_" type "4(a)), convert_float4(b))"

static const char product[] =
    "conv2d 1x6x5x5:nchw4c:u8:zero=140:scale=0.1 5x6x3x3:u8:scale=0.0005:zero=100 padding=1";

typedef struct {
    weft_text notes;
    bool is_used;
    uint64_t programs; /* compiled or loaded */
} outcome;

static void supply_dot(const weft_text *folder, const char *definition) {
    weft_text before = {0};
    weft_text_add(&before,
                  "#ifdef HAS_ARM_DOT\n#define cl_arm_integer_dot_product_int8 1\n%s\n#endif\n",
                  definition);
    scratch_write_kernel(folder, DOT_FILE, before.text);
}

static weft_context *open_with_dot(const weft_text *folder, const char *cache, outcome *seen) {
    weft_options options = test_options();
    options.profile = "mali";
    options.kernel_directory = folder->text;
    options.cache_directory = cache;
    options.on_note = keep_note;
    options.user_data = &seen->notes;
    weft_context *context = open_context(options);
    context->device.features[WEFT_BYTE_DOT_PRODUCT] = "-DHAS_ARM_DOT";
    return context;
}

/* Checks the product in a new, strict context, whose kernel folder is also its cache's. */
static outcome check_product(const weft_text *folder) {
    outcome seen = {{0}};
    weft_context *context = open_with_dot(folder, folder->text, &seen);
    assert_true(line_passes(context, product, "registers"));
    seen.is_used = context->proven_features >> WEFT_BYTE_DOT_PRODUCT & 1;
    seen.programs = statistics_of(context).compilations + statistics_of(context).cache_loads;
    weft_context_release(context);
    return seen;
}

static void assert_is_refused(const outcome *seen, const char *reason) {
    assert_false(seen->is_used);
    assert_non_null(strstr(seen->notes.text, "the dot product of bytes"));
    assert_non_null(strstr(seen->notes.text, reason));
}

TEST(a_verdict_is_kept_until_the_source_changes) {
    weft_text folder = scratch_create();
    supply_dot(&folder, DOT_OF("uchar"));
    outcome first = check_product(&folder), second = check_product(&folder);
    assert_is_refused(&first, "wrong answer");
    assert_is_refused(&second, "wrong answer");
    assert_int_equal(second.programs, first.programs - 1);

    supply_dot(&folder, DOT_OF("char"));
    first = check_product(&folder), second = check_product(&folder);
    assert_true(first.is_used && second.is_used);
    assert_string_equal(first.notes.text, "");
    assert_int_equal(second.programs, first.programs - 1);
    scratch_remove(&folder);
}

TEST(a_verdict_travels_with_exported_programs) {
    weft_text folder = scratch_create();
    outcome first_seen = {{0}}, second_seen = {{0}};
    void *data;
    size_t bytes;
    supply_dot(&folder, DOT_OF("uchar"));
    weft_context *first = open_with_dot(&folder, "", &first_seen),
                 *second = open_with_dot(&folder, "", &second_seen);
    assert_true(line_passes(first, product, "registers"));
    assert_ok(weft_programs_export(first, &data, &bytes));
    assert_ok(weft_programs_import(second, data, bytes, NULL, NULL));
    assert_true(line_passes(second, product, "registers"));
    assert_is_refused(&second_seen, "wrong answer");
    /* The second context loads every program but the proof's. */
    assert_int_equal(statistics_of(second).compilations, 0);
    assert_int_equal(statistics_of(second).cache_loads, statistics_of(first).compilations - 1);
    weft_context_release(first);
    weft_context_release(second);
    weft_programs_free(data);
    scratch_remove(&folder);
}

TEST(a_feature_that_does_not_build_is_left_out) {
    weft_text folder = scratch_create();
    supply_dot(&folder, "#error this compiler lacks it");
    outcome seen = check_product(&folder);
    assert_is_refused(&seen, "this compiler lacks it");
    scratch_remove(&folder);
}

TEST(a_proof_that_does_nothing_fails) {
    weft_text folder = scratch_create();
    supply_dot(&folder, DOT_OF("char"));
    scratch_write(&folder, "gemm/quantized/gpu_dot_proof.cl",
                  "kernel void gemm_quantized_gpu_dot_proof(global uchar *marks, uint seed) {}\n");
    outcome seen = check_product(&folder);
    assert_is_refused(&seen, "wrong answer");
    scratch_remove(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_is_kept_until_the_source_changes),
        cmocka_unit_test(a_verdict_travels_with_exported_programs),
        cmocka_unit_test(a_feature_that_does_not_build_is_left_out),
        cmocka_unit_test(a_proof_that_does_nothing_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
