/* Builds a list of programs ahead of their first use. */
#include "runtime/programs/batch.h"

#include <stdlib.h>
#include <string.h>

weft_status weft_program_list_add(weft_program_list *list, const char *name, const char *options) {
    for (int index = 0; index < list->count; index++)
        if (strcmp(list->programs[index].name, name) == 0 &&
            strcmp(list->programs[index].options, options) == 0)
            return WEFT_OK;
    weft_listed_program *longer = realloc(list->programs, (list->count + 1) * sizeof *longer);
    if (!longer)
        return WEFT_NO_HOST_MEMORY();
    list->programs = longer;
    longer[list->count] = (weft_listed_program){name, strdup(options)};
    if (!longer[list->count].options)
        return WEFT_NO_HOST_MEMORY();
    list->count++;
    return WEFT_OK;
}

void weft_program_list_release(weft_program_list *list) {
    for (int index = 0; index < list->count; index++)
        free(list->programs[index].options);
    free(list->programs);
    *list = (weft_program_list){0};
}

weft_status weft_programs_build(weft_context *context, const weft_program_list *list) {
    for (int index = 0; index < list->count; index++) {
        cl_kernel kernel;
        weft_context_kernel(context, list->programs[index].name, list->programs[index].options,
                            &kernel);
    }
    return WEFT_OK;
}
