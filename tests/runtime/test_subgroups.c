/* Merging through subgroups, on any device. A kernel folder supplies Khronos's built-ins for
 * subgroups of a chosen size, whose work-items are not in the order of their local ids. */
#include "base/integers.h"
#include "runtime/context.h"
#include "runtime/scratch.h"
#include "support/device.h"

static const char *const lines[] = {"sum 3x40:i32:extreme axes=1", "sum 2x3000:i32:extreme axes=1",
                                    "amax 300x8:extreme axes=0"};

/* Checks the lines, and returns the context's notes. `lane` is the expression for a work-item's id
 * in its subgroup. */
static weft_text check_with(int size, const char *lane, bool *is_used) {
    weft_text folder = scratch_create(), built_ins = {0}, notes = {0};
    weft_text_add(&built_ins,
                  "#undef cl_khr_subgroups\n#undef cl_khr_subgroup_shuffle\n"
                  "#define SIZE %dU\n"
                  "#define SCRAMBLED ((uint)get_local_id(0) * 5 %% GROUP_SIZE)\n"
                  "#define get_max_sub_group_size() SIZE\n"
                  "#define get_sub_group_id() (SCRAMBLED / SIZE)\n"
                  "#define get_sub_group_local_id() (%s)\n"
                  "#define sub_group_barrier barrier\n",
                  size, lane);
    scratch_write_kernel(&folder, "gpu/subgroups.cl", built_ins.text);
    weft_options options = test_options();
    options.profile = "mali";
    options.kernel_directory = folder.text;
    options.on_note = keep_note;
    options.user_data = &notes;
    weft_context *context = open_context(options);
    context->device.features[WEFT_SUBGROUPS] = "-DHAS_SUBGROUPS";
    for (int index = 0; index < WEFT_LENGTH(lines); index++)
        assert_true(line_passes(context, lines[index], "tree"));
    *is_used = context->proven_features >> WEFT_SUBGROUPS & 1;
    weft_context_release(context);
    scratch_remove(&folder);
    return notes;
}

TEST(subgroups_may_have_any_size_and_order) {
    const int sizes[] = {16, 6};
    for (int index = 0; index < WEFT_LENGTH(sizes); index++) {
        bool is_used;
        weft_text notes = check_with(sizes[index], "SCRAMBLED % SIZE", &is_used);
        assert_string_equal(notes.text, "");
        assert_true(is_used);
    }
}

TEST(subgroups_whose_ids_repeat_are_left_out) {
    bool is_used;
    weft_text notes = check_with(16, "SCRAMBLED % 8", &is_used);
    assert_non_null(strstr(notes.text, "subgroups"));
    assert_false(is_used);
}

/* This takes the device's own subgroups, or local memory alone if it has none. */
TEST(a_product_of_one_row_adds_its_layers_by_subgroups) {
    weft_context *context = open_with_profile("amd");
    bool has_subgroups = context->device.features[WEFT_SUBGROUPS] != NULL;
    context->device.compute_units = 64;
    assert_true(line_passes(context, "linear 1x2000 24x2000 24", NULL));
    assert_int_equal(context->proven_features >> WEFT_SUBGROUPS & 1, has_subgroups);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subgroups_may_have_any_size_and_order),
        cmocka_unit_test(subgroups_whose_ids_repeat_are_left_out),
        cmocka_unit_test(a_product_of_one_row_adds_its_layers_by_subgroups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
