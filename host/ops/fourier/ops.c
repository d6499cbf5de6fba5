/* The fourier family's ops, dft and stft: their shape rules, their rows of the op table, and their
 * typed calls. As in ONNX, the last axis holds a number's real part and, if it has a size of 2, its
 * imaginary part. */
#include <inttypes.h>

#include "ops/core/families.h"
#include "ops/fourier/planners.h"

/* A float counts samples exactly up to LONGEST. The stage of a large prime factor p sums p terms
 * for each number, and MOST_TERMS keeps one such transform to seconds. */
#define LONGEST (INT64_C(1) << 24)
#define MOST_TERMS (INT64_C(1) << 33)

static weft_status check_parts(const weft_shape *x) {
    int64_t parts = weft_shape_size_from_end(x, 1);
    if (x->rank < 2 || parts < 1 || parts > 2)
        return WEFT_REFUSE(
            "x is %s; give it a last axis of 1 for real numbers, or of 2 for complex "
            "ones, after its samples",
            weft_shape_text(x).text);
    return WEFT_OK;
}

static weft_status check_transform(const weft_shape *x, weft_transform transform) {
    bool is_real = weft_shape_size_from_end(x, 1) == 1;
    if (transform.is_onesided && is_real == transform.is_inverse)
        return WEFT_REFUSE("x is %s; a onesided transform takes real numbers, and its inverse "
                           "complex ones",
                           weft_shape_text(x).text);
    if (transform.length < 1)
        return WEFT_REFUSE("a transform of %" PRId64 " numbers is undefined; give a length",
                           transform.length);
    if (transform.length > LONGEST)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "a transform of over %" PRId64 " numbers", LONGEST);
    if (transform.length * weft_sum_of_factors(transform.length) > MOST_TERMS)
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "the length %" PRId64 " has too large a prime factor; pad to one whose "
                         "factors are small",
                         transform.length);
    return WEFT_OK;
}

static int64_t bins_of(weft_transform transform) {
    return transform.is_onesided && !transform.is_inverse ? transform.length / 2 + 1
                                                          : transform.length;
}

static weft_status infer_dft(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    int axis;
    WEFT_TRY(check_parts(x));
    WEFT_TRY(weft_call_axis(call, &axis));
    if (axis == x->rank - 1)
        return WEFT_REFUSE("the last axis holds the numbers' parts; transform an earlier one");
    weft_transform transform = weft_transform_of(call);
    WEFT_TRY(check_transform(x, transform));
    call->output.shape = *x;
    call->output.shape.size[axis] = bins_of(transform);
    call->output.shape.size[x->rank - 1] = transform.is_onesided && transform.is_inverse ? 1 : 2;
    return WEFT_OK;
}

static weft_status infer_stft(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    WEFT_TRY(check_parts(x));
    if (x->rank == WEFT_MAX_RANK)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the frames of %s have more than %d axes",
                         weft_shape_text(x).text, WEFT_MAX_RANK);
    weft_transform transform = weft_transform_of(call);
    if (call->input_count == 2 &&
        !weft_shape_equal(&call->inputs[1].shape, &WEFT_SHAPE(transform.length)))
        return WEFT_REFUSE("the window is %s, and must be a vector of the frame's length, %" PRId64,
                           weft_shape_text(&call->inputs[1].shape).text, transform.length);
    WEFT_TRY(check_transform(x, transform));
    int64_t samples = x->size[transform.axis];
    if (samples < transform.length)
        return WEFT_REFUSE("a frame of %" PRId64 " samples does not fit in %" PRId64 "; pad x",
                           transform.length, samples);
    weft_shape *y = &call->output.shape;
    *y = *x;
    y->size[transform.axis] = (samples - transform.length) / transform.frame_step + 1;
    y->size[transform.axis + 1] = bins_of(transform);
    weft_shape_append(y, 2);
    return WEFT_OK;
}

static const weft_variant variants[] = {
    {"general", weft_fourier_plan_general}, {"fft", weft_fourier_plan_fft}, {NULL}};

/* Rounding a signal to halves would put noise into the weak bins beside a strong one. */
#define FOURIER(op, text)                                                                          \
    .name = #op, .summary = (text), .arithmetic = WEFT_FLOATS_ONLY, .infer = infer_##op,           \
    .family = WEFT_FAMILY_FOURIER, .variants = variants, .f32_depths = {1, 1}

const weft_op weft_fourier_ops[] = {
    {FOURIER(dft, "the discrete Fourier transform; the last axis has 1 or 2 parts of a number"),
     WEFT_ONE_INPUT,
     .parameters = WEFT_PARAMETERS(
         {"axis", "to transform", WEFT_INTEGER, .fallback = -2},
         {"length", "of the signal, which is cut or padded with zeros; 0 takes it from x",
          WEFT_INTEGER, WEFT_NOT_NEGATIVE},
         {"inverse", "from a spectrum to its signal, divided by the length", WEFT_FLAG},
         {"onesided", "the signal is real, and the spectrum has only length / 2 + 1 bins",
          WEFT_FLAG})},
    {FOURIER(stft, "the dft of each frame of x: samples x parts become frames x bins x 2"),
     .input_names = "x [window]", .fewest_inputs = 1, .most_inputs = 2,
     .parameters =
         WEFT_PARAMETERS({"step", "the samples from one frame to the next", WEFT_INTEGER,
                          WEFT_POSITIVE, WEFT_REQUIRED},
                         {"length", "of a frame; 0 takes the window's, or else all of x",
                          WEFT_INTEGER, WEFT_NOT_NEGATIVE},
                         {"onesided", "x is real, and a frame gives only length / 2 + 1 bins",
                          WEFT_FLAG, .fallback = 1})},
    {NULL},
};

weft_status weft_dft(weft_tensor *x, int axis, int length, bool inverse, bool onesided,
                     const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("dft", WEFT_GIVEN(axis), WEFT_GIVEN(length), WEFT_GIVEN(inverse),
                         WEFT_GIVEN(onesided));
}

weft_status weft_stft(weft_tensor *x, weft_tensor *window, int step, int length, bool onesided,
                      const weft_result *result, weft_tensor **y) {
    return weft_run("stft", (weft_tensor *[]){x, window}, window ? 2 : 1,
                    WEFT_ARGUMENTS(WEFT_GIVEN(step), WEFT_GIVEN(length), WEFT_GIVEN(onesided)),
                    result, y);
}
