/* Expands TensorFlow Lite's sparse tensors into dense ones.
 *
 * A sparse tensor is a tree, with a level for each axis and then one for each axis of its blocks.
 * The leaves are the stored elements, in order. In a dense level, every parent has a child for each
 * index. A compressed level lists each parent's indices, as the CSR format does for a matrix's
 * rows. */
#include <string.h>

#include "base/type.h"
#include "import/tflite/parsed_model.h"

/* The fields of the schema's tables SparsityParameters and DimensionMetadata. */
enum { LEVEL_AXES, BLOCKED_AXES, LEVELS };
enum { IS_COMPRESSED, DENSE_SIZE, SEGMENTS_KIND, INDICES_KIND = 4 };
enum { MOST_LEVELS = 2 * WEFT_MAX_RANK };

typedef struct {
    bool is_compressed;
    int64_t size, stride; /* the range of the level's index, and its step in the dense tensor */
    weft_flatbuffer_vector segments,
        indices; /* parent p has indices[segments[p] : segments[p + 1]] */
} level;

typedef struct {
    int count;
    level at[MOST_LEVELS];
} tree;

static weft_status refuse_indices(void) {
    return WEFT_REFUSE("its sparse indices don't fit its shape or its data");
}

/* Reads a vector of segments or indices. `field` holds its kind, where 1 is int32, 2 uint16 and 3
 * uint8, and the next field holds the table with its elements. Those are 8 >> kind bytes wide. */
static weft_flatbuffer_vector read_list(weft_flatbuffer_table source, int field) {
    int64_t kind = weft_flatbuffer_integer(source, field, 1);
    if (kind < 1 || kind > 3)
        return (weft_flatbuffer_vector){0};
    return weft_flatbuffer_numbers(weft_flatbuffer_child(source, field + 1), 0, 8 >> kind);
}

/* Reads the levels from the last to the first, so that a block's size is divided out of its axis
 * before that axis's level is reached. */
static weft_status read_levels(weft_flatbuffer_table sparsity, const weft_shape *shape,
                               tree *levels) {
    weft_flatbuffer_vector axes = weft_flatbuffer_numbers(sparsity, LEVEL_AXES, 4);
    weft_flatbuffer_vector blocked = weft_flatbuffer_numbers(sparsity, BLOCKED_AXES, 4);
    weft_flatbuffer_vector sources = weft_flatbuffer_tables(sparsity, LEVELS);
    levels->count = shape->rank + blocked.count;
    if (blocked.count > shape->rank || axes.count != levels->count || sources.count != axes.count)
        return refuse_indices();
    weft_shape remaining = *shape;
    for (int index = levels->count - 1; index >= 0; index--) {
        weft_flatbuffer_table source = weft_flatbuffer_table_at(sparsity.file, sources, index);
        int64_t axis = weft_flatbuffer_integer_at(axes, index);
        bool is_of_block = index >= shape->rank;
        if (axis < 0 || axis >= levels->count || is_of_block != (axis >= shape->rank))
            return refuse_indices();
        axis = is_of_block ? weft_flatbuffer_integer_at(blocked, axis - shape->rank) : axis;
        if (axis < 0 || axis >= shape->rank)
            return refuse_indices();
        int64_t size =
            is_of_block ? weft_flatbuffer_integer(source, DENSE_SIZE, 4) : remaining.size[axis];
        if (size < 1 || remaining.size[axis] < size || remaining.size[axis] % size != 0)
            return refuse_indices();
        int64_t stride = weft_shape_product(shape, (int)axis, shape->rank) / remaining.size[axis];
        levels->at[index] =
            (level){weft_flatbuffer_integer(source, IS_COMPRESSED, 1) != 0, size, stride,
                    read_list(source, SEGMENTS_KIND), read_list(source, INDICES_KIND)};
        remaining.size[axis] /= size;
    }
    return weft_shape_count(&remaining) == 1 ? WEFT_OK : refuse_indices();
}

/* The nodes of one level, each as the offset in the dense tensor at which it starts. */
typedef struct {
    int64_t count;
    int32_t *starts;
} frontier;

/* Replaces `nodes` by their children in the level `current`. */
static weft_status descend(weft_tflite_reader *reader, weft_heap *scratch, const level *current,
                           frontier *nodes) {
    if (current->is_compressed && current->segments.count <= nodes->count)
        return refuse_indices();
    frontier below = {0};
    int64_t capacity =
        current->is_compressed ? current->indices.count : nodes->count * current->size;
    WEFT_TRY(weft_tflite_spend(reader, capacity));
    WEFT_TRY_ALLOCATE(scratch, below.starts, (size_t)capacity);
    for (int64_t parent = 0; parent < nodes->count; parent++) {
        int64_t first = below.count;
        int64_t end = current->is_compressed
                          ? weft_flatbuffer_integer_at(current->segments, parent + 1)
                          : first + current->size;
        if (end < first || end > capacity ||
            (current->is_compressed &&
             weft_flatbuffer_integer_at(current->segments, parent) != first))
            return refuse_indices();
        for (; below.count < end; below.count++) {
            int64_t index = current->is_compressed
                                ? weft_flatbuffer_integer_at(current->indices, below.count)
                                : below.count - first;
            if (index < 0 || index >= current->size)
                return refuse_indices();
            below.starts[below.count] = (int32_t)(nodes->starts[parent] + index * current->stride);
        }
    }
    *nodes = below;
    return WEFT_OK;
}

/* Descends from the root to the leaves, and copies each stored element to its leaf's place in a new
 * dense tensor. */
static weft_status scatter(weft_tflite_reader *reader, weft_heap *scratch, const tree *levels,
                           const uint8_t *stored, int64_t count, weft_tflite_tensor *tensor) {
    int64_t width = weft_type_of(tensor->type)->bytes;
    int64_t bytes = weft_shape_count(&tensor->shape) * width;
    WEFT_TRY(weft_tflite_spend(reader, bytes));
    frontier nodes = {1, &(int32_t){0}};
    for (int index = 0; index < levels->count; index++)
        WEFT_TRY(descend(reader, scratch, &levels->at[index], &nodes));
    if (nodes.count > count)
        return refuse_indices();
    uint8_t *dense = weft_heap_allocate(reader->heap, (size_t)(bytes / width), (size_t)width);
    if (!dense)
        return WEFT_OUT_OF_MEMORY;
    for (int64_t at = 0; at < nodes.count; at++)
        memcpy(dense + nodes.starts[at] * width, stored + at * width, (size_t)width);
    tensor->elements.data = dense;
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
