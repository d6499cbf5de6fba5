#include "cli/scratch.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static weft_text folder;

static int shell(const char *line) {
    int status = system(line); // NOLINT(cert-env33-c): the command is tested as it is typed
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int enter_scratch(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    folder = (weft_text){0};
    weft_text_add(&folder, "%s/weft-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(folder.text) ? chdir(folder.text) : -1;
}

int leave_scratch(void **state) {
    (void)state;
    weft_text line = {0};
    weft_text_add(&line, "rm -r '%s'", folder.text);
    return chdir("/") || shell(line.text);
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file)
        FAIL("can't open %s", path);
    return file;
}

void write_bytes(const char *path, const void *bytes, size_t count) {
    FILE *file = open_file(path, "wb");
    fwrite(bytes, 1, count, file);
    fclose(file);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

void write_array(const char *path, weft_writer *write, weft_type type, weft_shape shape,
                 const char *numbers) {
    weft_array array;
    assert_ok(weft_array_create(type, shape, &array));
    spell_array(&array, numbers);
    FILE *file = open_file(path, "wb");
    assert_ok(write(file, &array));
    fclose(file);
    weft_array_free(&array);
}

weft_text read_text(const char *path) {
    weft_text text = {0};
    FILE *file = open_file(path, "rb");
    text.length = fread(text.text, 1, sizeof text.text - 1, file);
    fclose(file);
    return text;
}

int count_files(void) {
    DIR *here = opendir(".");
    if (!here)
        FAIL("can't list the scratch folder");
    int count = 0;
    while (readdir(here))
        count++;
    closedir(here);
    return count - 2; /* . and .. */
}

weft_status try_reading(const char *path) {
    weft_array array;
    bool is_picture;
    weft_status status = weft_array_read(path, &array, &is_picture, &(weft_text){0});
    weft_array_free(&array);
    return status;
}

void assert_file(const char *path, weft_type type, const char *shape, const char *numbers,
                 const char *note) {
    weft_array got, wanted;
    weft_text noted = {0};
    bool is_picture;
    assert_ok(weft_array_read(path, &got, &is_picture, &noted));
    assert_int_equal(got.type, type);
    assert_shape(got.shape, shape);
    assert_ok(weft_array_create(type, got.shape, &wanted));
    spell_array(&wanted, numbers);
    assert_memory_equal(got.data, wanted.data, weft_array_bytes(&got));
    assert_has(noted.text, note);
    assert_int_equal(noted.length == 0, *note == '\0');
    weft_array_free(&got);
    weft_array_free(&wanted);
}

printed run_shell(int status, const char *line) {
    weft_text redirected = {0};
    weft_text_add(&redirected, "(%s) >.output 2>.errors", line);
    int got = shell(redirected.text);
    printed result = {read_text(".output"), read_text(".errors")};
    unlink(".output");
    unlink(".errors");
    if (got != status)
        FAIL("%s\nexited with %d, not %d\n%s%s", line, got, status, result.output.text,
             result.errors.text);
    return result;
}

json_t *first_object(const char *line) {
    json_t *object = json_loads(run_shell(0, line).output.text, JSON_DISABLE_EOF_CHECK, NULL);
    assert_non_null(object);
    return object;
}

double number_at(const json_t *object, const char *key) {
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

void assert_has(const char *text, const char *phrase) {
    if (!strstr(text, phrase))
        FAIL("'%s' is not in: %s", phrase, text);
}
