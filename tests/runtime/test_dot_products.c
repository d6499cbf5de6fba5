/* The kernels' use of each vendor's dot product of bytes, against a stand-in that is written from
 * the extension's definition. */
#include "base/integers.h"
#include "runtime/context.h"
#include "runtime/scratch.h"
#include "support/device.h"

static const char stand_ins[] =
    "#include \"cl_kernels/common/language.cl\"\n"
    "INLINE int added(int4 terms) { return terms.x + terms.y + terms.z + terms.w; }\n"
    "#define cl_arm_integer_dot_product_int8 1\n"
    "#define arm_dot(a, b) added(convert_int4(a) * convert_int4(b))\n"
    "#define cl_qcom_dot_product8 1\n"
    "#define qcom_dot8_acc(a, b, sum) (sum + arm_dot(as_char4(a), as_uchar4(b)))\n"
    "#define __opencl_c_integer_dot_product_input_4x8bit_packed 1\n"
    "#define dot_4x8packed_ss_int(a, b) arm_dot(as_char4(a), as_char4(b))\n"
    "#define mad24 the_extension_must_be_used\n";

TEST(each_extension_gives_the_same_bits) {
    weft_text folder = scratch_create();
    scratch_write_kernel(&folder, "gemm/quantized/gpu_dot_instruction.cl", stand_ins);
    const char *const trials[][2] = {{"-DHAS_ARM_DOT", "u8:zero=140"},
                                     {"-DHAS_QUALCOMM_DOT", "i8:zero=-9"},
                                     {"-DHAS_KHRONOS_DOT", "i8:zero=7"}};
    for (int index = 0; index < WEFT_LENGTH(trials); index++) {
        weft_options options = test_options();
        options.profile = "mali";
        options.kernel_directory = folder.text;
        weft_context *context = open_context(options);
        context->device.features[WEFT_BYTE_DOT_PRODUCT] = trials[index][0];
        weft_text line = {0};
        weft_text_add(
            &line, "conv2d 1x6x5x5:nchw4c:%s:scale=0.1 5x6x3x3:u8:scale=0.0005:zero=100 padding=1",
            trials[index][1]);
        assert_true(line_passes(context, line.text, "registers"));
        assert_true(context->proven_features >> WEFT_BYTE_DOT_PRODUCT & 1);
        weft_context_release(context);
    }
    scratch_remove(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_extension_gives_the_same_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
