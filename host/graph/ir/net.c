/* Creates a net, which is a graph's nodes and values for one set of input shapes, and makes its
 * inputs, outputs and constants. Everything comes from the net's heap, and is freed with the
 * net. */
#include "graph/ir/net.h"

#include <math.h>
#include <stdlib.h>

#include "base/type.h"
#include "graph/ir/handover.h"
#include "runtime/memory/tensor.h"

weft_status weft_net_create(weft_net **net) {
    *net = calloc(1, sizeof **net);
    if (!*net)
        return WEFT_NO_HOST_MEMORY();
    (*net)->allowance = INFINITY;
    return WEFT_OK;
}

void weft_net_release(weft_net *net) {
    if (!net)
        return;
    weft_handover_release(net->handover);
    weft_heap_free(&net->heap);
    free(net);
}

void *weft_net_allocate(weft_net *net, size_t bytes) {
    return weft_heap_allocate(&net->heap, bytes, 1);
}

weft_status weft_net_spend(weft_net *net, double bytes) {
    if (net->spent + bytes > net->allowance)
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "constants that take more to work out than the %.0f MiB that a model of "
                         "this size is allowed",
                         net->allowance / 0x1p20);
    net->spent += bytes;
    return WEFT_OK;
}

weft_status weft_net_value(weft_net *net, const weft_description *description, weft_value **value) {
    if (net->value_count == WEFT_MAX_VALUES)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "a graph of more than %d tensors", WEFT_MAX_VALUES);
    weft_description plain = *description;
    plain.layout = WEFT_NCHW;
    WEFT_TRY(weft_description_check(&plain));
    weft_value *made = weft_net_allocate(net, sizeof *made);
    if (!made)
        return WEFT_OUT_OF_MEMORY;
    *made = (weft_value){plain, net->value_count++};
    *value = made;
    return WEFT_OK;
}

/* The list's capacity is not stored. The list is reallocated, at more than twice its length,
 * whenever its count is 0 or a power of two. */
static weft_status append(weft_net *net, weft_value ***list, int *count, weft_value *value) {
    if ((*count & (*count - 1)) == 0) {
        weft_value **longer = weft_net_allocate(net, sizeof(weft_value *) * 2 * (*count + 1));
        if (!longer)
            return WEFT_OUT_OF_MEMORY;
        for (int index = 0; index < *count; index++)
            longer[index] = (*list)[index];
        *list = longer;
    }
    (*list)[(*count)++] = value;
    return WEFT_OK;
}

weft_status weft_net_input(weft_net *net, const weft_description *description, weft_value **value) {
    WEFT_TRY(weft_net_value(net, description, value));
    (*value)->is_input = true;
    (*value)->open_elements = WEFT_ALL_OPEN;
    /* The host may read an input that is small enough to be a shape or a list of axes. */
    (*value)->is_knowable =
        description->shape.rank <= 1 && weft_shape_count(&description->shape) <= WEFT_MAX_LIST;
    (*value)->follows_from_integers =
        !weft_is_float(*value) && weft_value_bytes(*value) <= WEFT_MOST_INTEGER_BYTES;
    return append(net, &net->inputs, &net->input_count, *value);
}

weft_status weft_net_output(weft_net *net, weft_value *value) {
    WEFT_TRY(append(net, &net->outputs, &net->output_count, value));
    value->readers++;
    return WEFT_OK;
}

weft_status weft_net_borrow(weft_net *net, weft_type type, weft_shape shape, const void *data,
                            weft_value **value) {
    WEFT_TRY(weft_net_value(net, &(weft_description){type, shape}, value));
    (*value)->data = data ? data : *value; /* not NULL, even if the constant is empty */
    (*value)->is_constant = (*value)->is_knowable = true;
    return WEFT_OK;
}

weft_status weft_net_zeros(weft_net *net, weft_type type, weft_shape shape, void **data,
                           weft_value **value) {
    WEFT_TRY(weft_net_borrow(net, type, shape, NULL, value));
    WEFT_TRY(weft_net_spend(net, (double)weft_value_bytes(*value)));
    (*value)->data = *data = weft_net_allocate(net, weft_value_bytes(*value));
    return *data ? WEFT_OK : WEFT_OUT_OF_MEMORY;
}

weft_status weft_net_scalar(weft_net *net, weft_type type, double number, weft_value **value) {
    void *data;
    WEFT_TRY(weft_net_zeros(net, type, WEFT_SCALAR, &data, value));
    weft_element_store(type, data, 0, number);
    return WEFT_OK;
}

size_t weft_value_bytes(const weft_value *value) {
    return (size_t)weft_value_count(value) * (size_t)weft_type_of(value->description.type)->bytes;
}
