/* Small files that ask for much are refused, within a cap on memory. */
#include <sys/resource.h>

#include "import/format.h"
#include "import/running.h"
#include "support/planning.h"

static weft_status check(const char *script) {
    weft_model *model;
    WEFT_TRY(script_parse(script, &model));
    weft_status status = weft_model_check(model);
    weft_model_release(model);
    return status;
}

TEST(functions_that_unfold_into_millions_of_nodes) {
    enum { LEVELS = 6, CALLS = 16 };
    weft_text script = {0};
    for (int level = 0; level < LEVELS; level++) {
        weft_text_add(&script, "function f%d t0;", level);
        for (int call = 0; call < CALLS; call++)
            if (level == 0)
                weft_text_add(&script, "t%d = Neg t%d;", call + 1, call);
            else
                weft_text_add(&script, "t%d = local.f%d t%d;", call + 1, level - 1, call);
        weft_text_add(&script, "output t%d; end;", CALLS);
    }
    weft_text_add(&script, "input x f32 4; y = local.f%d x; output y", LEVELS - 1);
    assert_refused(check(script.text), "more than 50000 nodes");
}

#define NUMBERS                                                                                    \
    "weight zero i64 scalar 0; weight one i64 scalar 1; weight far i64 scalar 2000000000;"

TEST(constants_that_grow_to_gigabytes) {
    assert_fails(check(NUMBERS "y = Range zero far one; output y"), WEFT_UNSUPPORTED, "64 MiB");
    assert_fails(check(NUMBERS "weight sides i64 2 40000 40000; e = Expand one sides;"
                               "n = ReduceMax e keepdims=0; y = Range zero n one; output y"),
                 WEFT_UNSUPPORTED, "64 MiB");
}

TEST(a_constant_that_takes_hours_to_work_out_is_left_to_the_device) {
    weft_model *model;
    weft_net *net;
    weft_memory_plan plan;
    assert_ok(script_parse("weight one f32 scalar 1; weight sides i64 4 1 1 500 500;"
                           "e = Expand one sides;"
                           "y = MaxPool e kernel_shape=[500,500] pads=[249,249,249,249]; output y",
                           &model));
    assert_ok(weft_net_create(&net));
    assert_ok(weft_model_record(model, net));
    assert_ok(plan_net(net, paper_context("cpu"), &plan));
    assert_int_equal(plan.task_count, 1);
    assert_string_equal(plan.tasks[0].node->op->name, "max_pool2d");
    weft_net_release(net);
    weft_model_release(model);
}

TEST(a_graph_of_too_many_tensors) {
    weft_net *net;
    weft_value *value;
    assert_ok(weft_net_create(&net));
    for (int index = 0; index < WEFT_MAX_VALUES; index++)
        assert_ok(weft_net_scalar(net, WEFT_F32, index, &value));
    assert_fails(weft_net_scalar(net, WEFT_F32, 0, &value), WEFT_UNSUPPORTED, "200000 tensors");
    weft_net_release(net);
}

int main(void) {
#ifndef __SANITIZE_ADDRESS__ /* which maps terabytes */
    setrlimit(RLIMIT_DATA, &(struct rlimit){256 << 20, 256 << 20});
#endif
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_that_unfold_into_millions_of_nodes),
        cmocka_unit_test(constants_that_grow_to_gigabytes),
        cmocka_unit_test(a_constant_that_takes_hours_to_work_out_is_left_to_the_device),
        cmocka_unit_test(a_graph_of_too_many_tensors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
