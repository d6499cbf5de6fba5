/* A case that runs a model, written as the model's file and its inputs:
 *
 *     detector.onnx photo.png:nhwc threshold=scalar:value=0.5 to=nchw4c
 *
 * case.c parses the text, and binding.c fits the inputs to the model. */
#ifndef WEFT_CLI_MODEL_CASE_H
#define WEFT_CLI_MODEL_CASE_H

#include "cli/command.h"
#include "cli/model/ports.h"
#include "harness/device/device_graph.h"
#include "harness/device/execute.h"

typedef struct {
    const weft_command *command;
    weft_text text;
    char *words; /* a copy of the words; the first is the model's path */
    weft_model *model;
    int input_count, output_count;
    weft_operand *inputs;     /* in the model's order, and with its order of axes */
    bool *is_given;           /* whether the text gives each input */
    int64_t picture_channels; /* the channels of the first input that is a picture, or 0 */
    weft_description to;      /* the tags of to=, for every output; the shape is unused */
    uint64_t seed;
} weft_model_case;

/* Whether a case's first word is meant as a file, and not as an op. */
bool weft_word_names_model(const char *word);

/* Loads the model, refuses one that Weft can't run, and only then reads the inputs. Free the case
 * even after a failure. */
weft_status weft_model_case_create(const weft_command *command, const weft_words *words,
                                   weft_model_case **made);
/* NULL is ignored. */
void weft_model_case_free(weft_model_case *test_case);
/* The last step of weft_model_case_create(): reads the files, and fits each input to the
 * model's. */
weft_status weft_model_case_bind(weft_model_case *test_case);

/* Makes the random inputs, creates the graph, and puts its tensors on the device. Release
 * `device_graph` even after a failure. */
weft_status weft_model_case_stage(weft_model_case *test_case, weft_context *context,
                                  weft_device_graph *device_graph);
/* Reads an output, converted as `to=` asks, in the model's order of axes. Free the outcome. */
weft_status weft_model_case_fetch(const weft_model_case *test_case,
                                  const weft_device_graph *device_graph, int index,
                                  weft_outcome *outcome);
/* Whether --axes nhwc applies: a file of that shape has its channels last, and the model has them
 * first. */
static inline bool weft_model_case_transposes(const weft_model_case *test_case,
                                              const weft_shape *shape) {
    return test_case->command->channels_last && shape->rank == 4;
}

#endif
