/* Squeeze-and-excitation on an NHWC tensor. No step converts it or expands the gate. */
#include "check.h"

static weft_tensor *upload(weft_context *context, weft_shape shape, weft_layout layout,
                           const float *data) {
    weft_tensor *tensor;
    check(weft_tensor_from_data(context, data, &(weft_description){WEFT_F32, shape, layout},
                                &tensor));
    return tensor;
}

int main(void) {
    float pixels[] = {1, 2, 3, 4, 5, 6}; /* two pixels of three channels */
    weft_context *context;
    check(weft_context_create(NULL, &context));
    weft_tensor *x = upload(context, WEFT_SHAPE(1, 3, 1, 2), WEFT_NHWC, pixels);
    weft_tensor *down = upload(context, WEFT_SHAPE(1, 3), WEFT_NCHW, (float[]){-1, 0, 1});
    weft_tensor *up = upload(context, WEFT_SHAPE(3, 1), WEFT_NCHW, (float[]){-1, 0, 1});

    weft_tensor *mean, *hidden, *excited, *gate;
    check(weft_mean(x, WEFT_LIST(2, 3), false, NULL, &mean));
    check(weft_linear(mean, down, NULL, WEFT_RESULT(.then = "relu"), &hidden));
    check(weft_linear(hidden, up, NULL, WEFT_RESULT(.then = "sigmoid"), &excited));
    check(weft_reshape(excited, WEFT_SHAPE(1, 3, 1, 1), NULL, &gate)); /* a view */
    check(weft_mul(x, gate, WEFT_RESULT(.into = x), NULL));            /* x stays NHWC */

    check(weft_tensor_read(x, pixels, WEFT_NHWC));
    printf("%.3f %.3f %.3f\n", pixels[0], pixels[1], pixels[2]); /* 0.119 1.000 2.642 */

    weft_tensor *tensors[] = {x, down, up, mean, hidden, excited, gate, NULL};
    for (weft_tensor **tensor = tensors; *tensor; tensor++)
        weft_tensor_release(*tensor);
    weft_context_release(context);
}
