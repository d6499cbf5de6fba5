/* ONNX's node tests on the device. */
#include "import/suite.h"
#include "support/device.h"

TEST(node_tests_pass_or_are_refused) {
    run_suite(shared_context, &node_suite);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(node_tests_pass_or_are_refused)};
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
