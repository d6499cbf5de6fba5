/* What the importer of a format provides, and the model that it fills in. */
#ifndef WEFT_IMPORT_FORMAT_H
#define WEFT_IMPORT_FORMAT_H

#include <stdatomic.h>

#include "graph/ir/net.h"
#include "import/model.h"
#include "import/unsupported.h"

enum { WEFT_MAX_NODES = 50000, WEFT_MAX_PORTS = 4096 };

/* Of a model's nodes, say, against their limit. */
static inline weft_status weft_model_check_count(size_t count, int limit, const char *things) {
    if (count <= (size_t)limit)
        return WEFT_OK;
    return WEFT_REFUSE("the model has more than %d %s, which is Weft's limit", limit, things);
}

/* Valid only while it is read. */
typedef struct {
    const uint8_t *data;
    size_t bytes;
    const char *path; /* NULL for a model from memory */
} weft_model_file;

/* One translation of a model. A value is NULL where there is none to be had: an input whose rank
 * a trial does not know, and all that follows from it or from an unsupported node. */
typedef struct {
    weft_net *net;
    weft_value **inputs, **outputs;
    weft_unsupported_list *unsupported;
    bool guesses_sizes; /* so sizes that don't fit are no fault of the model's */
} weft_translation;

typedef struct {
    bool (*recognises)(const weft_model_file *file);
    /* Fills in the model from `description` on, and finds all that is unsupported at any shape. */
    weft_status (*read)(const weft_model_file *file, weft_model *model,
                        weft_unsupported_list *unsupported);
    weft_status (*translate)(const weft_model *model, weft_translation *translation);
} weft_model_format;

struct weft_model {
    atomic_int references;
    weft_heap heap; /* holds all that the model points to */
    const weft_model_format *format;
    weft_status verdict; /* of weft_model_check() */
    const char *complaint;
    int op_count;
    weft_op_usage *ops;

    const char *description;
    int input_count, output_count, node_count;
    weft_port *inputs, *outputs;
    const char **node_ops; /* the name of each node's op */
    const weft_data_file *data_files;
    const void *content; /* the format's own */
};

extern const weft_model_format weft_onnx_format, weft_tflite_format;

/* Takes the status of a node's translation. It is WEFT_OK if the other nodes should be tried. */
weft_status weft_translation_note(weft_translation *translation, const char *op, const char *node,
                                  weft_status status);
/* Translates the model for the shapes that it declares, to find what depends on them. */
weft_status weft_model_try(const weft_model *model, weft_unsupported_list *unsupported);
/* As a weft_graph_source's `record`, whose `data` is the model. */
weft_status weft_model_record(void *data, weft_net *net);

#endif
