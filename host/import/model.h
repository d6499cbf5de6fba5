/* What the command shows of a model, beyond its public calls. Texts live as long as the model. */
#ifndef WEFT_IMPORT_MODEL_H
#define WEFT_IMPORT_MODEL_H

#include <weft/model.h>

typedef struct {
    const char *name;
    int count;         /* of its nodes */
    bool is_supported; /* in every one of them */
} weft_op_usage;

/* A file of external data, by its path from the model's folder. One may be listed many times. */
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
