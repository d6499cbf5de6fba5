/* The cases that a command line names, with their files read and their calls checked. */
#ifndef WEFT_CLI_ARGUMENTS_CASES_H
#define WEFT_CLI_ARGUMENTS_CASES_H

#include "cli/command.h"
#include "cli/model/case.h"
#include "harness/cases/case.h"

/* Starts as {0}. */
typedef struct {
    int count;
    weft_case *cases;
    weft_model_case **models; /* in the same order: NULL for an op, and else the case is empty */
} weft_case_list;

/* The case after the verb, or those of --cases. Whether or not this succeeds, free the list. */
weft_status weft_cases_gather(const weft_command *command, weft_case_list *list);
/* The same for a list that is in memory, of which --op may leave nothing. */
weft_status weft_cases_parse(const weft_command *command, const char *name, const char *text,
                             weft_case_list *list);
/* Frees the data of a case that is done with. */
void weft_cases_drop(weft_case_list *list, int index);
void weft_cases_free(weft_case_list *list);

/* Reads the file of --expect for a result of that type, in the order of the command's axes, and
 * prints its reader's note. */
weft_status weft_command_read_expected(const weft_command *command, weft_type result,
                                       weft_array *array);

#endif
