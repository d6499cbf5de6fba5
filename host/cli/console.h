/* Results go to standard output; errors, notes and progress to standard error. Whatever the
 * arguments hold is printed as visible text: see files/visible.h. */
#ifndef WEFT_CLI_CONSOLE_H
#define WEFT_CLI_CONSOLE_H

#include "base/error.h"
#include "cli/files/json.h"

/* In order of gravity: a command with several troubles exits with the last of them. */
typedef enum {
    WEFT_EXIT_FINE,
    WEFT_EXIT_MISMATCH,
    WEFT_EXIT_BAD_INPUT,
    WEFT_EXIT_FAILURE, /* of the device or the system */
} weft_exit;

weft_exit weft_exit_of(weft_status status);
/* Prints the message of a status that is not WEFT_OK, and gives its exit status. */
weft_exit weft_complain(weft_status status);
void weft_note(const char *format, ...) WEFT_PRINTF(1);
/* As a context's `on_note`. */
void weft_note_from_library(const char *note, void *user_data);

/* Shows what is being worked on, on a terminal, until anything else is printed. */
void weft_progress(int64_t done, int64_t total, const char *work);
void weft_progress_bar(double seconds, double seconds_left, int trials, const char *work);

void weft_print(const char *format, ...) WEFT_PRINTF(1);
/* Prints the object on one line, and releases it. */
void weft_print_json(json_t *object);
/* Whether everything that was printed arrived. */
weft_status weft_console_finish(void);

#endif
