/* What a sweep found, as the JSON that its table, its CSV and its page are made from.
 * docs/tuning.md has the fields. */
#ifndef WEFT_CLI_TUNE_FINDINGS_H
#define WEFT_CLI_TUNE_FINDINGS_H

#include "cli/files/outputs.h"
#include "tuning/sweep.h"

/* Makes the object of a case, with no findings yet. */
json_t *weft_json_tuned_case(weft_context *context, const char *text);
void weft_json_add_finding(json_t *tuned_case, const weft_finding *finding);

/* The three writers each take an array of such objects. */
void weft_tuning_print_table(const json_t *cases);
weft_renderer weft_tuning_write_csv, weft_tuning_write_page;

/* Loops over a JSON array. Unlike json_array_foreach(), it declares its own index. */
#define WEFT_FOR_EACH(item, array)                                                                 \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

#endif
