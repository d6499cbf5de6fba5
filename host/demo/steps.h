/* A step of the demo runs one op, checks it against the reference, times it and prints its row.
 * After a failure, which is kept in `status`, later steps do nothing, so tour.c needs no error
 * handling. */
#ifndef WEFT_DEMO_STEPS_H
#define WEFT_DEMO_STEPS_H

#include <weft/context.h>

#include "base/text/text.h"
#include "cli/files/outputs.h"

enum { MOST_STEPS = 32, MOST_SHEETS = 8 };

typedef struct {
    weft_context *context;
    const char *folder;
    weft_status status;
    int step_count, mismatches, sheet_count;
    weft_array results[MOST_STEPS], sheets[MOST_SHEETS];
    weft_output files[MOST_SHEETS]; /* the sheets' files, which are written together at the end */
    weft_text captions;             /* a line for each sheet */
} demo;

/* A list of arrays that ends with NULL, as `inputs` and `panels` below are. */
#define ARRAYS(...) ((const weft_array *const[]){__VA_ARGS__, NULL})

void demo_print_columns(void);
void demo_heading(const demo *tour, const char *heading);
/* Runs the case that the printf format spells, in which each @ stands for the shape of the next
 * input. The result belongs to `tour`. */
const weft_array *demo_step(demo *tour, const weft_array *const *inputs, const char *format, ...)
    WEFT_PRINTF(3);
/* Paints the panels on a sheet, to be written into the output folder as `name`. */
void demo_show(demo *tour, const char *name, const char *caption, int columns,
               const weft_array *const *panels);
void demo_release(demo *tour);

/* Runs all the steps on a u8 1,3,H,W picture. */
void demo_tour(demo *tour, const weft_array *picture);

#endif
