#include "cli/files/outputs.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* A file is written beside its place and then renamed. A pipe or a device has no draft. */
typedef struct {
    char place[PATH_MAX], name[PATH_MAX + 32];
} draft;

static weft_status system_failure(const char *path) {
    return WEFT_FAIL(WEFT_DEVICE_ERROR, "could not write %s: %s", path, strerror(errno));
}

bool weft_output_is_standard(const char *path) {
    struct stat file, standard;
    return strcmp(path, "-") == 0 ||
           (stat(path, &file) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            file.st_dev == standard.st_dev && file.st_ino == standard.st_ino);
}

/* Where the path leads, whether or not there is a file yet. */
static weft_text place_of(const char *path) {
    char folder[PATH_MAX], name[PATH_MAX], real[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    snprintf(name, sizeof name, "%s", path);
    weft_text place = {0};
    if (realpath(path, real))
        weft_text_add(&place, "%s", real);
    else
        weft_text_add(&place, "%s/%s", realpath(dirname(folder), real) ? real : "", basename(name));
    return place;
}

bool weft_outputs_collide(const char *a, const char *b) {
    return strcmp(place_of(a).text, place_of(b).text) == 0;
}

static bool is_stream(const char *path) {
    struct stat file;
    return weft_output_is_standard(path) || (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

weft_status weft_output_name(weft_output *output, const char *folder, const char *name) {
    const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    if (snprintf(output->path, PATH_MAX, "%s%s%s", folder, slash, name) >= PATH_MAX)
        return WEFT_REFUSE("an output's path is longer than %d bytes", PATH_MAX);
    return WEFT_OK;
}

weft_status weft_output_check(const char *path) {
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (weft_output_is_standard(path))
        return WEFT_OK;
    if (*path == '\0' || (exists && S_ISDIR(file.st_mode)))
        return WEFT_REFUSE("can't write '%s': give the name of a file", path);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return WEFT_REFUSE("can't write %s: %s", path, strerror(errno));
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *folder = dirname(copy);
    if (!is_stream(path) && access(folder, W_OK | X_OK) != 0)
        return WEFT_REFUSE("can't write %s: folder %s: %s", path, folder, strerror(errno));
    return WEFT_OK;
}

static weft_status write_and_close(const weft_output *output, FILE *file) {
    if (!file)
        return system_failure(output->path);
    weft_status status = WEFT_OK;
    if (output->render)
        output->render(file, output->facts);
    else
        status = weft_error_about(output->path, output->write(file, output->array));
    bool is_lost = ferror(file);
    is_lost |= (file == stdout ? fflush(file) : fclose(file)) != 0;
    return status == WEFT_OK && is_lost ? system_failure(output->path) : status;
}

static weft_status write_draft(const weft_output *output, int number, draft *into) {
    /* A link stays a link, to the new file. */
    if (!realpath(output->path, into->place))
        memcpy(into->place, output->path, sizeof into->place);
    char folder[PATH_MAX];
    memcpy(folder, into->place, sizeof folder);
    snprintf(into->name, sizeof into->name, "%s/.weft-%d-%d", dirname(folder), getpid(), number);
    FILE *file = fopen(into->name, "wb");
    struct stat replaced;
    if (file && stat(into->place, &replaced) == 0)
        fchmod(fileno(file), replaced.st_mode & 0777);
    return write_and_close(output, file);
}

static weft_status write_all(const weft_output *outputs, int count, draft *drafts) {
    for (int index = 0; index < count; index++)
        if (!is_stream(outputs[index].path))
            WEFT_TRY(write_draft(&outputs[index], index, &drafts[index]));
    /* What goes down a pipe can't be taken back, so it waits for the drafts. */
    for (int index = 0; index < count; index++) {
        const char *path = outputs[index].path;
        if (!*drafts[index].name)
            WEFT_TRY(write_and_close(&outputs[index],
                                     weft_output_is_standard(path) ? stdout : fopen(path, "wb")));
    }
    for (int index = 0; index < count; index++)
        if (*drafts[index].name && rename(drafts[index].name, drafts[index].place) != 0)
            return system_failure(outputs[index].path);
    return WEFT_OK;
}

weft_status weft_outputs_write(const weft_output *outputs, int count) {
    draft *drafts = calloc((size_t)count + 1, sizeof *drafts);
    if (!drafts)
        return WEFT_NO_HOST_MEMORY();
    /* A closed pipe or a limit on sizes then fails like any other write, and the drafts go. */
    void (*on_pipe)(int) = signal(SIGPIPE, SIG_IGN), (*on_size)(int) = signal(SIGXFSZ, SIG_IGN);
    weft_status status = write_all(outputs, count, drafts);
    signal(SIGPIPE, on_pipe);
    signal(SIGXFSZ, on_size);
    for (int index = 0; status != WEFT_OK && index < count; index++)
        if (*drafts[index].name)
            unlink(drafts[index].name);
    free(drafts);
    return status;
}

weft_status weft_outputs_write_in(const char *folder, const weft_output *outputs, int count) {
    bool made_folder = mkdir(folder, 0777) == 0;
    weft_status status = weft_outputs_write(outputs, count);
    if (status != WEFT_OK && made_folder)
        rmdir(folder);
    return status;
}
