/* A forward and a backward pass on an NHWC tensor. Each gradient has its value's layout, and no
 * step converts one:
 *
 *     h = identity(x), in place;  y = h * sigmoid(mean of h over H and W);  flat = flatten(y)
 *     loss = sum(flat * flat) / 2 */
#include "check.h"

enum { CHANNELS = 3, HEIGHT = 1, WIDTH = 2, COUNT = CHANNELS * HEIGHT * WIDTH };

/* What the forward pass keeps for the backward one. */
typedef struct {
    weft_tensor *h, *gate, *y, *flat;
} values;

static weft_shape shape_of(const weft_tensor *tensor) {
    return weft_tensor_describe(tensor).shape;
}

static void show(const char *name, weft_tensor *tensor) {
    float pixels[COUNT];
    check(weft_tensor_read(tensor, pixels, WEFT_NHWC));
    printf("%-6s %s", name, weft_tensor_describe(tensor).layout == WEFT_NHWC ? "nhwc" : "other");
    for (int index = 0; index < COUNT; index++)
        printf(" %6.3f", pixels[index]);
    printf("\n");
}

static values forward(weft_tensor *x) {
    values kept;
    check(weft_identity(x, WEFT_RESULT(.into = x), &kept.h));
    check(
        weft_adaptive_avg_pool2d(kept.h, WEFT_LIST(1), WEFT_RESULT(.then = "sigmoid"), &kept.gate));
    check(weft_mul(kept.h, kept.gate, NULL, &kept.y));
    check(weft_flatten(kept.y, 2, 3, NULL, &kept.flat)); /* a view: N,C,H*W is NHWC too */
    return kept;
}

/* The part of h's gradient that comes through the gate. A sigmoid's slope is gate - gate^2. */
static weft_tensor *through_gate(const values *kept, weft_tensor *grad_y) {
    weft_tensor *products, *grad_gate, *slope, *grad_h;
    check(weft_mul(grad_y, kept->h, NULL, &products));
    check(weft_sum_to_shape(products, shape_of(kept->gate), NULL, &grad_gate));
    check(weft_mul(kept->gate, kept->gate, NULL, &slope));
    check(weft_sub(kept->gate, slope, WEFT_RESULT(.into = slope), NULL));
    check(weft_mul(grad_gate, slope, WEFT_RESULT(.into = grad_gate), NULL));
    check(weft_adaptive_avg_pool2d_backward(grad_gate, WEFT_LIST(HEIGHT, WIDTH), NULL, &grad_h));
    weft_tensor_release(products);
    weft_tensor_release(grad_gate);
    weft_tensor_release(slope);
    return grad_h;
}

static void backward(const values *kept, weft_tensor *grad_flat) {
    weft_tensor *grad_y, *grad_x;
    check(weft_reshape(grad_flat, shape_of(kept->y), NULL, &grad_y)); /* a view again */
    weft_tensor *indirect = through_gate(kept, grad_y);
    check(weft_mul(grad_y, kept->gate, NULL, &grad_x));
    check(weft_add(grad_x, indirect, WEFT_RESULT(.into = grad_x), NULL));
    check(weft_identity(grad_x, WEFT_RESULT(.into = grad_x), NULL));
    show("grad y", grad_y);
    show("grad x", grad_x);
    weft_tensor_release(grad_y);
    weft_tensor_release(indirect);
    weft_tensor_release(grad_x);
}

int main(void) {
    const float pixels[COUNT] = {1, -2, 0.5F, 3, 0, -1.5F}; /* two pixels of three channels */
    weft_context *context;
    weft_tensor *x;
    check(weft_context_create(NULL, &context));
    check(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(1, CHANNELS, HEIGHT, WIDTH), WEFT_NHWC,
                             &x));
    check(weft_tensor_write(x, pixels, WEFT_NHWC));

    values kept = forward(x);
    show("x", kept.h);
    show("y", kept.y);
    show("flat", kept.flat);
    backward(&kept, kept.flat); /* this loss's gradient is `flat` itself */

    weft_tensor *tensors[] = {x, kept.h, kept.gate, kept.y, kept.flat, NULL};
    for (weft_tensor **tensor = tensors; *tensor; tensor++)
        weft_tensor_release(*tensor);
    weft_context_release(context);
}
