/* What is left to launch of a TensorFlow Lite model, planned on the host. */
#include "base/text/text.h"
#include "import/format.h"
#include "import/tflite_file.h"
#include "support/planning.h"

static weft_text launches_of(weft_model *model, const char *profile_name) {
    const weft_port *port = weft_model_input(model, 0);
    weft_net *net;
    weft_memory_plan plan;
    assert_ok(weft_net_create(&net));
    assert_ok(
        weft_net_input(net, &(weft_description){port->type, port->shape}, &(weft_value *){NULL}));
    assert_ok(weft_model_record(model, net));
    assert_ok(plan_net(net, paper_context(profile_name), &plan));
    weft_text ops = {0};
    for (const weft_task *task = plan.tasks; task < plan.tasks + plan.task_count; task++)
        weft_text_add_item(&ops, task->node ? task->node->op->name : "copy");
    weft_net_release(net);
    return ops;
}

/* It releases the model. */
static void assert_launches(weft_model *model, const char *ops) {
    for (const char **name = (const char *[]){"cpu", "nvidia", "adreno", "mali", NULL}; *name;
         name++)
        if (strcmp(launches_of(model, *name).text, ops) != 0)
            FAIL("%s launches %s", *name, launches_of(model, *name).text);
    weft_model_release(model);
}

static weft_model *model_of(const tflite_tensor *tensors) {
    weft_model *model;
    assert_ok(tflite_parse(tensors, &model));
    return model;
}

#define PICTURE                                                                                    \
    {"x", "f32 1x8x8x8"}, {"w", "f32 8x3x3x8", RANDOM}, {                                          \
        "k", "f32 8", RANDOM                                                                       \
    }

TEST(a_convolution_takes_in_its_pad_its_scale_and_a_residual) {
    assert_launches(
        model_of(TENSORS(PICTURE, {"pads", "i32 4x2 0 0 1 1 1 1 0 0", STORED},
                         NODE("p", "f32 1", "PAD", "x pads"),
                         NODE("c", "f32 1", "CONV_2D", "p w", CONV(VALID, 1, 0)),
                         NODE("s", "f32 1", "MUL", "c k", WEFT_LIST(21, RELU6)),
                         NODE("a", "f32 1", "ADD", "x s"), NODE("y", "f32 1", "HARD_SWISH", "a"))),
        "conv2d");
}

TEST(so_does_a_convolution_of_volumes) {
    assert_launches(
        model_of(TENSORS({"x", "f32 1x4x6x6x8"}, {"w", "f32 3x3x3x8x8", RANDOM},
                         {"k", "f32 8", RANDOM}, {"pads", "i32 5x2 0 0 2 0 1 1 1 1 0 0", STORED},
                         NODE("p", "f32 1", "PAD", "x pads"),
                         NODE("c", "f32 1", "CONV_3D", "p w", WEFT_LIST(106, VALID, 1, 1, 1)),
                         NODE("s", "f32 1", "MUL", "c k", WEFT_LIST(21, RELU6)),
                         NODE("a", "f32 1", "ADD", "x s"), NODE("y", "f32 1", "HARD_SWISH", "a"))),
        "conv3d");
}

TEST(transposes_that_undo_each_other_come_between_nothing) {
    assert_launches(model_of(TENSORS(PICTURE, {"first", "i32 4 0 3 1 2", STORED},
                                     {"last", "i32 4 0 2 3 1", STORED},
                                     NODE("a", "f32 1", "TRANSPOSE", "x last"),
                                     NODE("c", "f32 1", "CONV_2D", "a w", CONV(SAME, 1, 0)),
                                     NODE("t", "f32 1", "TRANSPOSE", "c first"),
                                     NODE("y", "f32 1", "ADD", "t x"))),
                    "conv2d");
}

TEST(a_head_reads_its_convolution_as_rows_without_a_copy) {
    assert_launches(model_of(TENSORS(PICTURE, {"rows", "i32 3 1 -1 4", STORED},
                                     NODE("c", "f32 1", "CONV_2D", "x w", CONV(SAME, 1, RELU)),
                                     NODE("r", "f32 1", "RESHAPE", "c rows"),
                                     NODE("y", "f32 1", "LOG_SOFTMAX", "r"))),
                    "conv2d, log_softmax");
}

TEST(a_classifier_pools_and_multiplies_without_a_copy) {
    assert_launches(
        model_of(TENSORS(PICTURE, {"axes", "i32 2 1 2", STORED}, {"m", "f32 3x8", RANDOM},
                         NODE("c", "f32 1", "CONV_2D", "x w k", CONV(SAME, 2, RELU)),
                         NODE("p", "f32 1", "MEAN", "c axes"),
                         NODE("y", "f32 1", "FULLY_CONNECTED", "p m"))),
        "conv2d, mean, linear");
}

TEST(an_atrous_block_is_one_launch_unless_it_has_a_pool) {
    assert_launches(tflite_atrous_block(false), "conv2d");
    assert_launches(tflite_atrous_block(true),
                    "space_to_batch_nd, conv2d, max_pool2d, batch_to_space_nd");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_convolution_takes_in_its_pad_its_scale_and_a_residual),
        cmocka_unit_test(so_does_a_convolution_of_volumes),
        cmocka_unit_test(transposes_that_undo_each_other_come_between_nothing),
        cmocka_unit_test(a_head_reads_its_convolution_as_rows_without_a_copy),
        cmocka_unit_test(a_classifier_pools_and_multiplies_without_a_copy),
        cmocka_unit_test(an_atrous_block_is_one_launch_unless_it_has_a_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
