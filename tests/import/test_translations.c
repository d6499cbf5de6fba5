/* ONNX's tests on the CPU reference, which tells a wrong translation from a wrong kernel. */
#include "import/suite.h"
#include "support/testing.h"

TEST(node_tests_pass_or_are_refused) {
    run_suite(NULL, &node_suite);
}

TEST(exported_layers_pass_or_are_refused) {
    run_suite(NULL, &pytorch_suite);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(node_tests_pass_or_are_refused),
        cmocka_unit_test(exported_layers_pass_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
