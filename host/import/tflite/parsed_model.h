/* A TensorFlow Lite model once it is read: its main subgraph's tensors, and its nodes in order. */
#ifndef WEFT_IMPORT_TFLITE_PARSED_MODEL_H
#define WEFT_IMPORT_TFLITE_PARSED_MODEL_H

#include "import/format.h"
#include "import/tflite/flatbuffer.h"

typedef struct weft_tflite_op weft_tflite_op;

typedef struct {
    const char *name;
    const char *refusal; /* what Weft lacks to hold it; NULL if nothing */
    weft_type type;
    weft_shape shape; /* only a constant's is trusted; a free size is -1 */
    /* With scales by channel its own scale is 1, and its zero point the first channel's. */
    weft_quantization quantization;
    weft_flatbuffer_vector scales, zero_points; /* empty unless they go by channel */
    int channel_axis;
    const void *data; /* dense and aligned; NULL unless it is a constant */
    bool is_set;      /* while nodes are read: it has a value by now */
} weft_tflite_tensor;

enum { WEFT_TFLITE_MOST_OPTIONS = 7 };

typedef struct {
    const char *name, *op_name;
    const weft_tflite_op *op; /* NULL if it is unsupported */
    weft_flatbuffer_vector inputs,
        outputs; /* numbers of tensors; -1 is an input that is left out */
    double options[WEFT_TFLITE_MOST_OPTIONS];
    weft_flatbuffer_vector list_option; /* its one option that is a list */
} weft_tflite_node;

typedef struct {
    int tensor_count, node_count;
    weft_tflite_tensor *tensors;
    weft_tflite_node *nodes;
    weft_flatbuffer_vector inputs, outputs;
} weft_tflite_parsed_model;

/* Reading a file may take this many times its size, in bytes of memory or steps of a loop. */
enum { WEFT_TFLITE_MOST_GROWTH = 256 };

typedef struct {
    weft_flatbuffer_file file;
    weft_heap *heap;
    weft_flatbuffer_vector buffers, op_codes;
    weft_tflite_parsed_model *parsed;
    int64_t allowance; /* the bytes or steps that are left for all that grows as it is read */
} weft_tflite_reader;

/* A small file can name one large part many times, or a vast sparse tensor. */
weft_status weft_tflite_spend(weft_tflite_reader *reader, int64_t amount);

/* Each is WEFT_UNSUPPORTED for what Weft lacks. */
weft_status weft_tflite_read_tensor(weft_tflite_reader *reader, weft_flatbuffer_table source,
                                    weft_tflite_tensor *tensor);
weft_status weft_tflite_read_node(weft_tflite_reader *reader, weft_flatbuffer_table source,
                                  weft_tflite_node *node);
weft_status weft_tflite_read_options(weft_flatbuffer_table source, const weft_tflite_op *op,
                                     weft_tflite_node *node);
/* Makes the tensor's data from the `count` elements that are stored. */
weft_status weft_tflite_densify(weft_tflite_reader *reader, weft_flatbuffer_table sparsity,
                                const uint8_t *stored, int64_t count, weft_tflite_tensor *tensor);

/* NULL for a code that is newer than Weft. */
const char *weft_tflite_op_name(int64_t code);

weft_status weft_tflite_translate(const weft_model *model, weft_translation *translation);

#endif
