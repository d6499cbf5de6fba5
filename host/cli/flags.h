/* The flags. One table serves getopt_long(), --help, the man page and the shell's completion. */
#ifndef WEFT_CLI_FLAGS_H
#define WEFT_CLI_FLAGS_H

#include "cli/command.h"

typedef enum {
    OUTPUT,
    RAW,
    CHECK,
    CASES,
    OP,
    COUNT,
    ALIKE,
    EXPECT,
    VARIANTS,
    RUNS,
    TRACE,
    BUDGET,
    PARAM,
    CSV,
    PAGE,
    EXPORT,
    IMPORT,
    VARIANT,
    SEED,
    AXES,
    MEAN,
    STD,
    RANGE,
    NO_PASS,
    DEVICE,
    PROFILE,
    DUMP,
    PRECISION,
    DEQUANTIZE,
    JSON,
    HELP,
    VERSION,
    FLAG_COUNT
} weft_flag;

typedef struct {
    const char *name, *value; /* `value` is NULL if it takes none */
    int verbs;
    const char *help;
} weft_flag_row;

extern const weft_flag_row weft_flags[FLAG_COUNT];

/* As the verb means it. The help is NULL if the verb does not list it. */
weft_flag_row weft_flag_under(weft_flag which, weft_verb_bit verb);
/* What follows the help of --no-pass. */
weft_text weft_pass_names(void);
void weft_flags_print(weft_verb_bit verb);

#endif
