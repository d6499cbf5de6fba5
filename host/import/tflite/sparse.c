/* A sparse tensor is a tree with a level for each axis, and then one for each axis of its blocks. A
 * dense level has all of its places under each parent, and any other lists those that it has. */
#include <string.h>

#include "base/type.h"
#include "import/tflite/parsed_model.h"

enum { LEVEL_AXES, BLOCKED_AXES, LEVELS };
enum { IS_LISTED, DENSE_SIZE, SEGMENTS_KIND, PLACES_KIND = 4 };
enum { MOST_LEVELS = 2 * WEFT_MAX_RANK };

typedef struct {
    bool is_listed;
    int64_t size, stride; /* in the dense tensor */
    weft_flatbuffer_vector segments,
        places; /* parent p has the places from segments[p] to the next */
} level;

typedef struct {
    int count;
    level at[MOST_LEVELS];
} tree;

static weft_status misfit(void) {
    return WEFT_REFUSE("its sparse indices don't fit its shape or its data");
}

/* The list follows its kind: 1 is int32, 2 uint16 and 3 uint8. */
static weft_flatbuffer_vector read_list(weft_flatbuffer_table source, int field) {
    int64_t kind = weft_flatbuffer_integer(source, field, 1);
    if (kind < 1 || kind > 3)
        return (weft_flatbuffer_vector){0};
    return weft_flatbuffer_numbers(weft_flatbuffer_child(source, field + 1), 0, 8 >> kind);
}

/* From the last level, so that an axis has lost its block before its own level comes. */
static weft_status read_levels(weft_flatbuffer_table sparsity, const weft_shape *shape,
                               tree *levels) {
    weft_flatbuffer_vector axes = weft_flatbuffer_numbers(sparsity, LEVEL_AXES, 4);
    weft_flatbuffer_vector blocked = weft_flatbuffer_numbers(sparsity, BLOCKED_AXES, 4);
    weft_flatbuffer_vector sources = weft_flatbuffer_tables(sparsity, LEVELS);
    levels->count = shape->rank + blocked.count;
    if (blocked.count > shape->rank || axes.count != levels->count || sources.count != axes.count)
        return misfit();
    weft_shape left = *shape;
    for (int index = levels->count - 1; index >= 0; index--) {
        weft_flatbuffer_table source = weft_flatbuffer_table_at(sparsity.file, sources, index);
        int64_t axis = weft_flatbuffer_integer_at(axes, index);
        bool is_of_block = index >= shape->rank;
        if (axis < 0 || axis >= levels->count || is_of_block != (axis >= shape->rank))
            return misfit();
        axis = is_of_block ? weft_flatbuffer_integer_at(blocked, axis - shape->rank) : axis;
        if (axis < 0 || axis >= shape->rank)
            return misfit();
        int64_t size =
            is_of_block ? weft_flatbuffer_integer(source, DENSE_SIZE, 4) : left.size[axis];
        if (size < 1 || left.size[axis] < size || left.size[axis] % size != 0)
            return misfit();
        int64_t stride = weft_shape_product(shape, (int)axis, shape->rank) / left.size[axis];
        levels->at[index] =
            (level){weft_flatbuffer_integer(source, IS_LISTED, 1) != 0, size, stride,
                    read_list(source, SEGMENTS_KIND), read_list(source, PLACES_KIND)};
        left.size[axis] /= size;
    }
    return weft_shape_count(&left) == 1 ? WEFT_OK : misfit();
}

/* Where each node of a level starts in the dense tensor. */
typedef struct {
    int64_t count;
    int32_t *starts;
} frontier;

static weft_status descend(weft_tflite_reader *reader, weft_heap *scratch, const level *own,
                           frontier *nodes) {
    if (own->is_listed && own->segments.count <= nodes->count)
        return misfit();
    frontier below = {0};
    int64_t room = own->is_listed ? own->places.count : nodes->count * own->size;
    WEFT_TRY(weft_tflite_spend(reader, room));
    WEFT_TRY_ALLOCATE(scratch, below.starts, room);
    for (int64_t parent = 0; parent < nodes->count; parent++) {
        int64_t first = below.count;
        int64_t end = own->is_listed ? weft_flatbuffer_integer_at(own->segments, parent + 1)
                                     : first + own->size;
        if (end < first || end > room ||
            (own->is_listed && weft_flatbuffer_integer_at(own->segments, parent) != first))
            return misfit();
        for (; below.count < end; below.count++) {
            int64_t place = own->is_listed ? weft_flatbuffer_integer_at(own->places, below.count)
                                           : below.count - first;
            if (place < 0 || place >= own->size)
                return misfit();
            below.starts[below.count] = (int32_t)(nodes->starts[parent] + place * own->stride);
        }
    }
    *nodes = below;
    return WEFT_OK;
}

static weft_status scatter(weft_tflite_reader *reader, weft_heap *scratch, const tree *levels,
                           const uint8_t *stored, int64_t count, weft_tflite_tensor *tensor) {
    int64_t width = weft_type_of(tensor->type)->bytes;
    int64_t bytes = weft_shape_count(&tensor->shape) * width;
    WEFT_TRY(weft_tflite_spend(reader, bytes));
    frontier nodes = {1, &(int32_t){0}};
    for (int index = 0; index < levels->count; index++)
        WEFT_TRY(descend(reader, scratch, &levels->at[index], &nodes));
    if (nodes.count > count)
        return misfit();
    uint8_t *dense;
    WEFT_TRY_ALLOCATE(reader->heap, dense, bytes);
    for (int64_t at = 0; at < nodes.count; at++)
        memcpy(dense + nodes.starts[at] * width, stored + at * width, width);
    tensor->data = dense;
    return WEFT_OK;
}

weft_status weft_tflite_densify(weft_tflite_reader *reader, weft_flatbuffer_table sparsity,
                                const uint8_t *stored, int64_t count, weft_tflite_tensor *tensor) {
    tree levels = {0};
    WEFT_TRY(read_levels(sparsity, &tensor->shape, &levels));
    weft_heap scratch = {0};
    weft_status status = scatter(reader, &scratch, &levels, stored, count, tensor);
    weft_heap_free(&scratch);
    return status;
}
