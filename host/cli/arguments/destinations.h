/* The files that a run's results go to, each checked before any work is done. */
#ifndef WEFT_CLI_ARGUMENTS_DESTINATIONS_H
#define WEFT_CLI_ARGUMENTS_DESTINATIONS_H

#include "cli/files/outputs.h"

/* Starts as {0}. The arrays need no elements until they are written. */
typedef struct {
    int count;
    weft_output *outputs;
    const char *new_folder; /* to be made with the files */
} weft_destinations;

/* Whether it is one, or ends in a slash. */
bool weft_path_is_folder(const char *path);
bool weft_path_is_png(const char *path);

weft_status weft_destinations_add(weft_destinations *list, const char *path, weft_writer *write,
                                  const weft_array *array);
/* As .npy, which refuses a name that promises another format. */
weft_status weft_destinations_add_array(weft_destinations *list, const char *path,
                                        const weft_array *array);
/* As NAME.npy in the folder. A name is made fit for a file, and unlike those before it. */
weft_status weft_destinations_add_in(weft_destinations *list, const char *folder, const char *name,
                                     const weft_array *array);

bool weft_destinations_take_standard_output(const weft_destinations *list);
/* All of them, or none. */
weft_status weft_destinations_write(const weft_destinations *list);
void weft_destinations_free(weft_destinations *list);

#endif
