/* A case that is a model file, written as text:
 *
 *     detector.onnx photo.png:nhwc threshold=scalar:value=0.5 to=nchw4c
 */
#ifndef WEFT_CLI_MODEL_CASE_H
#define WEFT_CLI_MODEL_CASE_H

#include "cli/command.h"
#include "cli/model/ports.h"
#include "harness/device/device_graph.h"
#include "harness/device/execute.h"

typedef struct {
    const weft_command *command;
    weft_text text;
    char *words; /* the model's path, and what the operands' paths point into */
    weft_model *model;
    int input_count, output_count;
    weft_operand *inputs;     /* in the model's order, and with its order of axes */
    bool *is_given;           /* of each input */
    int64_t picture_channels; /* of the first input that is a picture; else 0 */
    weft_description to;      /* for every output. Its shape means nothing. */
    uint64_t seed;
} weft_model_case;

/* Whether a case's first word is meant as a file, and not as an op. */
bool weft_word_names_model(const char *word);

/* Loads the model, refuses what it can't run, and only then reads the inputs. Whether or not this
 * succeeds, the case must be freed. */
weft_status weft_model_case_create(const weft_command *command, const weft_words *words,
                                   weft_model_case **made);
/* NULL is ignored. */
void weft_model_case_free(weft_model_case *trial);
/* The second half of creating: reads the files, and fits each input to the model's. */
weft_status weft_model_case_bind(weft_model_case *trial);

/* Fills the case, and puts its inputs on the device. Whether or not this succeeds,
 * the stage must be released. */
weft_status weft_model_case_stage(weft_model_case *trial, weft_context *context,
                                  weft_graph_stage *stage);
/* An output as `to=` asks, in the model's order of axes. The outcome must be freed. */
weft_status weft_model_case_fetch(const weft_model_case *trial, weft_tensor *output,
                                  weft_outcome *outcome);
/* Whether a file of that shape has its channels last, and the model has them first. */
static inline bool weft_model_case_transposes(const weft_model_case *trial,
                                              const weft_shape *shape) {
    return trial->command->channels_last && shape->rank == 4;
}

#endif
