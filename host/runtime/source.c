#include "runtime/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    const char *directory;
    FILE *output;
    weft_text seen; /* each path so far, in quotes */
} expansion;

static FILE *open_in(const char *directory, const char *path) {
    weft_text full = {0};
    weft_text_add(&full, "%s/%s", directory, path);
    return fopen(full.text, "r");
}

/* The folder may be the project's root or its cl_kernels. */
static FILE *open_source(const char *directory, const char *path) {
    const char *slash = strrchr(path, '/');
    FILE *file = directory ? open_in(directory, path) : NULL;
    if (!file && directory && slash)
        file = open_in(directory, slash + 1);
    for (const weft_embedded_file *row = weft_embedded_files; !file && row->path; row++)
        if (strcmp(row->path, path) == 0)
            file = fmemopen((void *)row->text, strlen(row->text), "r");
    return file;
}

/* Drivers disagree about include paths, and the disk cache's key must cover every line. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are files
static weft_status expand(expansion *state, const char *path) {
    weft_text quoted = {0};
    weft_text_add(&quoted, "\"%s\"", path);
    if (strstr(state->seen.text, quoted.text))
        return WEFT_OK;
    weft_text_add(&state->seen, "%s", quoted.text);
    FILE *file = open_source(state->directory, path);
    if (!file)
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "there is no kernel file %s", path);
    fprintf(state->output, "#line 1 %s\n", quoted.text);
    weft_status status = WEFT_OK;
    char *line = NULL, included[256];
    size_t capacity = 0;
    for (int number = 1; !status && getline(&line, &capacity, file) > 0; number++) {
        if (sscanf(line, "#include \"%255[^\"]\"", included) == 1) {
            status = expand(state, included);
            fprintf(state->output, "\n#line %d %s\n", number + 1, quoted.text);
        } else {
            fputs(line, state->output);
        }
    }
    free(line);
    fclose(file);
    return status;
}

weft_status weft_source_expand(const char *name, const char *directory, const char *prologue,
                               char **source) {
    size_t length;
    expansion state = {.directory = directory, .output = open_memstream(source, &length)};
    if (!state.output)
        return WEFT_NO_HOST_MEMORY();
    weft_text path = {0};
    weft_text_add(&path, "cl_kernels/%s.cl", name);
    weft_status status = prologue ? expand(&state, prologue) : WEFT_OK;
    if (!status)
        status = expand(&state, path.text);
    if (fclose(state.output) != 0 && !status)
        status = WEFT_NO_HOST_MEMORY();
    if (status) {
        free(*source);
        *source = NULL;
    }
    return status;
}

weft_digest weft_source_digest(const char *directory) {
    weft_digest chain[2] = {{0}};
    for (const weft_embedded_file *row = weft_embedded_files; row->path; row++) {
        FILE *file = open_source(directory, row->path);
        char piece[4096];
        for (size_t bytes; file && (bytes = fread(piece, 1, sizeof piece, file)) > 0;) {
            chain[1] = weft_digest_of(piece, bytes);
            chain[0] = weft_digest_of(chain, sizeof chain);
        }
        if (file)
            fclose(file);
    }
    return chain[0];
}
