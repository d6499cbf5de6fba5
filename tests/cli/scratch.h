/* A folder of its own for each test, to make files and run commands in. */
#ifndef WEFT_TESTS_CLI_SCRATCH_H
#define WEFT_TESTS_CLI_SCRATCH_H

#include <jansson.h>

#include "cli/files/formats.h"
#include "support/cases.h"

int enter_scratch(void **state);
int leave_scratch(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

void write_bytes(const char *path, const void *bytes, size_t count);
void write_text(const char *path, const char *text);
/* `numbers` are as spell_array() reads them. */
void write_array(const char *path, weft_writer *write, weft_type type, weft_shape shape,
                 const char *numbers);
weft_text read_text(const char *path);
int count_files(void);

/* Reads and forgets the file. */
weft_status try_reading(const char *path);
/* The file reads as that array, and its note has that phrase; "" if there is to be none. */
void assert_file(const char *path, weft_type type, const char *shape, const char *numbers,
                 const char *note);

typedef struct {
    weft_text output, errors;
} printed;

/* Runs a line in the shell, and fails unless it exits with that status. */
printed run_shell(int status, const char *line);
/* The first JSON object that a line prints. It must succeed. */
json_t *first_object(const char *line);
double number_at(const json_t *object, const char *key);
void assert_has(const char *text, const char *phrase);

#endif
