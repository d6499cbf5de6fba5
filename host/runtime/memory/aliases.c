/* Tracks buffers that stand for the same elements. Aliases are different cl_mem objects with bytes
 * in common, which only buffers that are shared with the caller can be. A view copy is a copy that
 * a view op had to return in place of a view, so that a write into it would not reach the op's
 * input. */
#include "runtime/memory/aliases.h"

#include "base/type.h"

/* Bytes of a buffer, from `start` up to but without `end`. */
typedef struct {
    const weft_buffer *buffer;
    uint64_t start, end;
} span;

/* Whether two spans overlap when their buffers start at those addresses. */
static bool overlap_at(uint64_t a_base, span a, uint64_t b_base, span b) {
    return a.start < a.end && b.start < b.end && a_base + a.start < b_base + b.end &&
           b_base + b.start < a_base + a.end;
}

/* Whether spans of two different buffers overlap, in a common parent or in the caller's memory. An
 * image's rows may be padded, so an image is taken to cover all of the buffer that it lies in. */
static bool spans_overlap(span a, span b) {
    const weft_extent *first = &a.buffer->extent, *second = &b.buffer->extent;
    if (a.buffer == b.buffer || !a.buffer->is_shared || !b.buffer->is_shared)
        return false;
    if (first->root == second->root)
        return weft_buffer_is_image(a.buffer) || weft_buffer_is_image(b.buffer) ||
               overlap_at(first->origin, a, second->origin, b);
    return first->host && second->host && overlap_at(first->host, a, second->host, b);
}

static span whole(const weft_buffer *buffer) {
    return (span){buffer, 0, buffer->bytes};
}

bool weft_buffers_alias(const weft_buffer *a, const weft_buffer *b) {
    return spans_overlap(whole(a), whole(b));
}

bool weft_buffer_has_alias(const weft_context *context, const weft_buffer *buffer) {
    for (const weft_buffer *other = context->shared_buffers; other; other = other->next)
        if (weft_buffers_alias(buffer, other))
            return true;
    return false;
}

static span span_of(const weft_tensor *tensor) {
    uint64_t bytes = (uint64_t)weft_type_of(tensor->type)->bytes;
    if (weft_buffer_is_image(tensor->buffer))
        return whole(tensor->buffer);
    return (span){tensor->buffer, (uint64_t)tensor->view.offset * bytes,
                  (uint64_t)weft_view_end(&tensor->view) * bytes};
}

bool weft_tensors_may_overlap(const weft_tensor *a, const weft_tensor *b) {
    if (a->buffer == b->buffer)
        return weft_view_may_overlap(&a->view, weft_type_of(a->type)->bytes, &b->view,
                                     weft_type_of(b->type)->bytes);
    weft_context_lock(a->context);
    bool overlap = a->buffer->is_shared && spans_overlap(span_of(a), span_of(b));
    weft_context_unlock(a->context);
    return overlap;
}

/* The indices of weft_buffer.ring, a circular list that links a buffer and the view copies made of
 * it. */
enum { PREVIOUS, NEXT };

void weft_view_copy_mark(weft_tensor *copy, const weft_tensor *input) {
    weft_buffer *added = copy->buffer, *before = input->buffer;
    weft_context_lock(copy->context);
    weft_buffer *after = before->ring[NEXT] ? before->ring[NEXT] : before;
    added->ring[PREVIOUS] = before;
    added->ring[NEXT] = after;
    before->ring[NEXT] = after->ring[PREVIOUS] = added;
    added->is_view_copy = true;
    weft_context_unlock(copy->context);
}

weft_status weft_view_copy_check_write(const weft_tensor *tensor) {
    const weft_buffer *buffer = tensor->buffer;
    if (!buffer->is_view_copy)
        return WEFT_OK;
    weft_context_lock(tensor->context);
    bool is_alone = buffer->ring[NEXT] == buffer;
    weft_context_unlock(tensor->context);
    if (is_alone)
        return WEFT_OK;
    return WEFT_REFUSE(
        "the tensor is a slice or a reshape that its input's layout could not share, "
        "so a write would not reach that input. To write through, take the view of "
        "an nchw tensor; to write a copy, ask the view op for one with a .layout");
}

void weft_view_copy_forget(weft_buffer *buffer) {
    weft_buffer *before = buffer->ring[PREVIOUS], *after = buffer->ring[NEXT];
    if (after) {
        before->ring[NEXT] = after;
        after->ring[PREVIOUS] = before;
    }
    buffer->ring[PREVIOUS] = buffer->ring[NEXT] = NULL;
    buffer->is_view_copy = false;
}
