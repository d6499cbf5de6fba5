/* Models from ONNX and TensorFlow Lite files. One needs no device until it is made into a graph. */
#ifndef WEFT_MODEL_H
#define WEFT_MODEL_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_model weft_model;

/* An input or an output. Its texts are valid while the model lives. */
typedef struct {
    const char *name;
    weft_type type;   /* WEFT_DEFAULT_TYPE if Weft has no such type */
    weft_shape shape; /* a size that the inputs decide is -1, and so is a rank that is not known */
    const char *size_names[WEFT_MAX_RANK]; /* of such sizes, as "batch"; else NULL */
    weft_quantization quantization; /* an output carries it; an input may, or be plain bytes */
} weft_port;

/* The caller releases the model. One with unsupported ops loads too. Weights in other files must
 * lie in the model's folder. A file that is missing, damaged or past the limits is refused. */
weft_status weft_model_load(const char *path, weft_model **model);
/* The same from memory, which is the caller's again on return. It can have no other files. */
weft_status weft_model_parse(const void *data, size_t bytes, weft_model **model);
/* The model lives on until its last graph is released. NULL is ignored. */
void weft_model_release(weft_model *model);

/* Weights that the file also lists as inputs are not among them. */
int weft_model_input_count(const weft_model *model);
int weft_model_output_count(const weft_model *model);
/* The port is the model's; NULL past the last. */
const weft_port *weft_model_input(const weft_model *model, int index);
const weft_port *weft_model_output(const weft_model *model, int index);

/* WEFT_UNSUPPORTED, with one message for all of them, if it has ops, attributes or types that Weft
 * can't run. */
weft_status weft_model_check(const weft_model *model);
/* A graph for weft_graph_run(), with the model's inputs and outputs in their order. The caller
 * releases it, and it keeps the model and the context alive. It fails as weft_model_check() does.
 */
weft_status weft_model_graph(weft_model *model, weft_context *context,
                             const weft_graph_options *options, weft_graph **graph);

#ifdef __cplusplus
}
#endif

#endif
