/* One printer for each generated file. It writes to standard output the part of the file that comes
 * from the tables of ops, verbs and flags. */
#ifndef WEFT_GENERATE_PRINTERS_H
#define WEFT_GENERATE_PRINTERS_H

#include <stdio.h>

#include "cli/print/op_help.h"

#define WEFT_EACH_PARAMETER(parameter, op)                                                         \
    for (const weft_parameter *(parameter) = (op)->parameters; (parameter) && (parameter)->name;   \
         (parameter)++)

void weft_print_man_page(void);
void weft_print_completion(void);
void weft_print_markdown(void);
void weft_print_python(void);

#endif
