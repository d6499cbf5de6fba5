/* Parses a model's case, which is its file followed by its inputs, as in `espcn.onnx photo.png`,
 * and puts its graph and its tensors on the device. */
#include "cli/model/case.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/system/system.h"
#include "cli/files/inputs.h"
#include "harness/cases/graph_inputs.h"
#include "import/format.h"
#include "import/model.h"

bool weft_word_names_model(const char *word) {
    const weft_op *op;
    struct stat file;
    return weft_op_find(word, &op) != WEFT_OK &&
           (strpbrk(word, "./") || (stat(word, &file) == 0 && !S_ISDIR(file.st_mode)));
}

/* The input that a word NAME=TENSOR names, or -1. A name may contain any character, even `=`, so
 * the longest that matches wins. */
static int input_named_in(const weft_model_case *trial, char *word) {
    int found = -1;
    size_t longest = 0;
    for (int input = 0; input < trial->input_count; input++) {
        const char *name = weft_model_input(trial->model, input)->name;
        size_t length = strlen(name);
        if (length > longest && strncmp(word, name, length) == 0 && word[length] == '=') {
            found = input;
            longest = length;
        }
    }
    /* A file may have `=` in its name too. It is meant if it exists and what follows the `=` is no
     * tensor. */
    bool is_a_path = weft_operand_matches(word) && !weft_operand_matches(word + longest + 1);
    return found < 0 || is_a_path ? -1 : found;
}

static weft_status parse_input(weft_model_case *trial, int input, char *word) {
    const char *name = weft_model_input(trial->model, input)->name;
    if (trial->is_given[input])
        return WEFT_REFUSE("input %s is given twice", name);
    trial->is_given[input] = true;
    return weft_operand_parse(word, &trial->inputs[input]);
}

static weft_status refuse_input(const weft_model_case *trial, const char *word, const char *fault) {
    return WEFT_REFUSE("'%s' %s; the model takes %s", word, fault,
                       trial->input_count ? weft_port_names(trial->model, weft_model_input).text
                                          : "none");
}

/* Parses a word that starts with no input's name: to=, or a tensor for the first input that is not
 * given yet. */
static weft_status parse_unnamed(weft_model_case *trial, char *word) {
    if (strcasecmp(word, "to=input") == 0 || strncasecmp(word, "then=", strlen("then=")) == 0)
        return WEFT_REFUSE("%s goes with an op, not with a model", word);
    if (strncasecmp(word, "to=", strlen("to=")) == 0)
        return weft_result_tags_parse(word + strlen("to="), &trial->to, NULL);
    /* The word is taken for a wrong NAME=TENSOR if it is no tensor itself, and its `=` comes before
     * any tag or is followed by a tensor. */
    char *sign = strchr(word, '=');
    if (sign && !weft_operand_matches(word) &&
        (sign < word + strcspn(word, ":") || weft_operand_matches(sign + 1)))
        return refuse_input(trial, word, "names no input");
    for (int input = 0; input < trial->input_count; input++)
        if (!trial->is_given[input])
            return parse_input(trial, input, word);
    return refuse_input(trial, word, "is one input too many");
}

/* The named inputs come first, and the others take the places that are left. */
static weft_status parse_inputs(weft_model_case *trial, const weft_words *words) {
    char *unnamed[WEFT_MAX_WORDS], *word = trial->words;
    int unnamed_count = 0;
    for (int index = 1; index < words->count; index++) {
        /* `trial->words` holds the words end to end, each with its '\0'. */
        word += strlen(words->words[index - 1]) + 1;
        int input = input_named_in(trial, word);
        if (input < 0)
            unnamed[unnamed_count++] = word;
        else
            WEFT_TRY(parse_input(trial, input,
                                 word + strlen(weft_model_input(trial->model, input)->name) + 1));
    }
    for (int index = 0; index < unnamed_count; index++)
        WEFT_TRY(parse_unnamed(trial, unnamed[index]));
    return WEFT_OK;
}

static weft_status protect_files(const char *path, const weft_model *model) {
    for (const weft_data_file *file = weft_model_summarise(model).data_files; file;
         file = file->next) {
        weft_text beside = {0};
        weft_text_add(&beside, "%.*s%s", weft_path_folder_length(path), path, file->name);
        WEFT_TRY(weft_input_protect(beside.text, "the model's external data"));
    }
    return weft_input_protect(path, "the model");
}

weft_status weft_model_case_create(const weft_command *command, const weft_words *words,
                                   weft_model_case **made) {
    weft_model_case *trial = *made = calloc(1, sizeof *trial);
    if (!trial || !(trial->words = weft_words_copy(words)))
        return WEFT_NO_HOST_MEMORY();
    trial->command = command;
    trial->seed = (uint64_t)command->seed;
    weft_words_join(words, &trial->text);
    WEFT_TRY(weft_model_load(trial->words, &trial->model));
    WEFT_TRY(weft_model_check(trial->model));
    WEFT_TRY(protect_files(trial->words, trial->model));
    trial->input_count = weft_model_input_count(trial->model);
    trial->output_count = weft_model_output_count(trial->model);
    trial->inputs = calloc((size_t)trial->input_count + 1, sizeof *trial->inputs);
    trial->is_given = calloc((size_t)trial->input_count + 1, sizeof *trial->is_given);
    if (!trial->inputs || !trial->is_given)
        return WEFT_NO_HOST_MEMORY();
    WEFT_TRY(weft_error_about(trial->words, parse_inputs(trial, words)));
    return weft_model_case_bind(trial);
}

void weft_model_case_free(weft_model_case *trial) {
    if (!trial)
        return;
    for (int input = 0; trial->inputs && input < trial->input_count; input++)
        weft_array_free(&trial->inputs[input].array);
    weft_model_release(trial->model);
    free(trial->inputs);
    free(trial->is_given);
    free(trial->words);
    free(trial);
}

weft_status weft_model_case_stage(weft_model_case *trial, weft_context *context,
                                  weft_device_graph *device_graph) {
    *device_graph = (weft_device_graph){context, NULL, trial->input_count, trial->output_count};
    WEFT_TRY(weft_graph_inputs_fill(&(weft_graph_inputs){
        trial->inputs, trial->input_count, trial->seed, weft_model_record, trial->model}));
    weft_graph_options options = weft_command_graph_options(trial->command);
    WEFT_TRY(weft_model_graph(trial->model, context, &options, &device_graph->graph));
    return weft_device_graph_place(device_graph, trial->inputs,
                                   trial->to.layout ? trial->to.layout : WEFT_NCHW);
}

weft_status weft_model_case_fetch(const weft_model_case *trial, weft_tensor *output,
                                  weft_outcome *outcome) {
    const weft_description *to = &trial->to;
    if (!to->type && !weft_is_quantized(to->quantization))
        return weft_outcome_read(output, outcome);
    weft_tensor *converted = NULL;
    WEFT_TRY(weft_run("convert", &output, 1, NULL,
                      WEFT_RESULT(.layout = weft_tensor_describe(output).layout, .type = to->type,
                                  .quantization = to->quantization),
                      &converted));
    weft_status status = weft_outcome_read(converted, outcome);
    weft_tensor_release(converted);
    return status;
}
