/* The norms and the rotary embedding that ONNX Runtime adds for transformers, with that runtime's
 * results. */
#include "import/running.h"

TEST(norms_add_their_skip_and_bias) {
    assert_ok(try_script(
        "input x f32 2 3;"
        "weight g f32 3 3 4.5 -2.5;"
        "y,r = SimplifiedLayerNormalization x g epsilon=0.5;"
        "output y r",
        "f32 2x3 -0.5 0 2.5 4.5 -4.5 -3.5",
        "f32 2x3 -0.918559 0 -3.82733 3.17464 -4.76196 2.05764; f32 2x1 0.612372 0.235159"));
    assert_ok(try_script("input x f32 2 1 3;"
                         "weight s f32 1x3 -1 1.5 0.5;"
                         "weight g f32 3 -4 -4.5 3.5;"
                         "weight b f32 3 2.5 3 0.5;"
                         "weight c f32 3 3 -1.5 -0.5;"
                         "y,m,r,t = com.microsoft.SkipLayerNormalization x s g b c;"
                         "output y t",
                         "f32 2x1x3 -2 3.5 -0.5 -2 3 -2.5",
                         "f32 2x1x3 4.74781 -3.32195 -2.45025 2.7965 -2.67056 -3.651; f32 2x1x3 0 "
                         "3.5 -0.5 0 3 -2.5"));
    assert_ok(try_script(
        "input x f32 1 2 3;"
        "weight s f32 1x2x3 -0.00341797 -0.000976562 -0.000976562 0.00390625 -0.00292969 0;"
        "weight g f32 3 -2.5 -4.5 2.5;"
        "weight c f32 3 -0.00390625 -0.00195312 0;"
        "y,m,r,t = com.microsoft.SkipSimplifiedLayerNormalization x s g c;"
        "output y t",
        "f32 1x2x3 0.00244141 -0.00341797 -0.00195312 -0.00341797 -0.000488281 0.00439453",
        "f32 1x2x3 2.47942 5.80185 -1.48765 1.91321 5.41164 2.45984; f32 1x2x3 -0.00488281 "
        "-0.00634766 -0.00292969 -0.00341797 -0.00537109 0.00439453"));
}

TEST(embeddings_are_summed_and_the_mask_is_counted) {
    assert_ok(try_script("input x i32 2 2;"
                         "weight s i32 2x2 0 1 1 0;"
                         "weight w f32 3x3 0 -3.5 4.5 2.5 4.5 -4 2 -2 0.5;"
                         "weight p f32 3x3 4 -2 2 -3 -1.5 4.5 -0.5 0 -2;"
                         "weight e f32 2x3 -3.5 -0.5 1 -0.5 2.5 -1.5;"
                         "weight g f32 3 1 2.5 4;"
                         "weight b f32 3 -0.5 -4.5 2;"
                         "weight m i32 2x2 1 1 1 0;"
                         "y,n,t = com.microsoft.EmbedLayerNormalization x s w p e g b m;"
                         "output y n t",
                         "i32 2x2 2 0 1 1",
                         "f32 2x2x3 0.0619515 -8.0122 5.37171 -1.30539 -6.0101 7.63771 0.321165 "
                         "-3.03363 -3.63085 -1.89971 -2.31296 4.09956; i32 2 2 1; f32 2x2x3 2.5 "
                         "-4.5 3.5 -3.5 -2.5 7.5 6 5 -3.5 -4 2.5 1.5"));
    assert_ok(try_script("input x i32 1 2;"
                         "weight w f32 3x3 0.5 3.5 -0.5 -1.5 -4 -0.5 1.5 2.5 3.5;"
                         "weight p f32 3x3 -2.5 1 3 -2.5 -1.5 3 1 0 1.5;"
                         "weight g f32 3 0 4.5 2.5;"
                         "weight b f32 3 -4 -3.5 0.5;"
                         "weight q i32 1x2 2 1;"
                         "y,n = com.microsoft.EmbedLayerNormalization x _ w p _ g b _ q;"
                         "output y n",
                         "i32 1x2 2 0",
                         "f32 1x2x3 -4 -6.68198 4.03553 -4 -0.893041 2.56901; i32 1 0"));
}

TEST(rotary_positions_are_listed_or_follow_the_first) {
    assert_ok(try_script(
        "input x f32 1 2 8;"
        "input p i64 1;"
        "weight c f32 3x2 3.5 3 3.5 -2 -0.5 1;"
        "weight s f32 3x2 -2 4 -4.5 3 1.5 -2.5;"
        "y = com.microsoft.RotaryEmbedding x p c s;"
        "output y",
        "f32 1x2x8 3 -4 1.5 2.5 2.5 3.5 -3 0.5 3 -1.5 -3 0 -4 -2.5 3.5 1.5; i64 1 1",
        "f32 1x2x8 17.25 0.5 -8.25 -17 -4.75 -8.5 -21.75 9.5 3 -1.5 6 3.75 -3.25 1.25 -7.75 7.75"));
    assert_ok(try_script(
        "input x f32 1 2 2 4;"
        "input p i64 1 2;"
        "weight c f32 3x1 0 -1.5 3.5;"
        "weight s f32 3x1 3 -0.5 0.5;"
        "y = com.microsoft.RotaryEmbedding x p c s num_heads=2 rotary_embedding_dim=2 "
        "interleaved=1;"
        "output y",
        "f32 1x2x2x4 2 -1 3 4.5 -2 -0.5 -2.5 2 1.5 3.5 3 4.5 4.5 4 -3.5 -4.5; i64 1x2 2 0",
        "f32 1x2x2x4 7.5 -2.5 3 4.5 1.5 -6 -2.5 2 3.5 13 3 4.5 -12 13.5 -3.5 -4.5"));
}

TEST(what_does_not_fit_the_tables_is_refused) {
    const char *script = "input x f32 1 1 4; input p i64 1 1; weight c f32 2x2 1 0 0 1; y = "
                         "com.microsoft.RotaryEmbedding x p c c; output y";
    assert_refused(try_script(script, "f32 1x1x4; i64 1x1 2", "f32 1x1x4"), "index 2");
    assert_refused(try_script("input x f32 1 1 1 6; weight p i64 1 0; weight c f32 2x2 1 0 0 1; y "
                              "= com.microsoft.RotaryEmbedding x p c c; output y",
                              "f32 1x1x1x6", "f32 1x1x1x6"),
                   "2x2", "6 rotated");
    assert_refused(try_script("input x f32 1 3 4; input p i64 1 1; weight c f32 2x2 1 0 0 1; y = "
                              "com.microsoft.RotaryEmbedding x p c c; output y",
                              "f32 1x3x4; i64 1x1 0", "f32 1x3x4"),
                   "1x1", "3 tokens");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(norms_add_their_skip_and_bias),
        cmocka_unit_test(embeddings_are_summed_and_the_mask_is_counted),
        cmocka_unit_test(rotary_positions_are_listed_or_follow_the_first),
        cmocka_unit_test(what_does_not_fit_the_tables_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
