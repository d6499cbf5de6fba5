/* What the `weft` command shows of a model, beyond the public calls of weft/model.h. The strings
 * live as long as the model. */
#ifndef WEFT_IMPORT_MODEL_H
#define WEFT_IMPORT_MODEL_H

#include <weft/model.h>

typedef struct {
    const char *name;
    int count;         /* how many nodes have this op */
    bool is_supported; /* Weft can run all of those nodes */
} weft_op_usage;

/* A list of the files of external data, by their paths from the model's folder. A file appears once
 * for each tensor that is read from it. */
typedef struct weft_data_file {
    const struct weft_data_file *next;
    const char *name;
} weft_data_file;

typedef struct {
    const char *format; /* as in "ONNX, opset 17" */
    int op_count;
    const weft_op_usage *ops; /* in the order of their names */
    const weft_data_file *data_files;
} weft_model_summary;

weft_model_summary weft_model_summarise(const weft_model *model);

#endif
