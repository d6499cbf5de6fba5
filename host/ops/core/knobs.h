/* A knob is a choice that a variant makes as it plans, and that a tuning may make instead. A
 * variant is right at every value of its knobs, or declines. */
#ifndef WEFT_OPS_CORE_KNOBS_H
#define WEFT_OPS_CORE_KNOBS_H

#include <weft/types.h>

enum { WEFT_MAX_KNOBS = 10, WEFT_KNOB_VALUES = 12, WEFT_KNOB_NAME_BYTES = 16 };

typedef struct {
    char name[WEFT_KNOB_NAME_BYTES];
    int value;
} weft_setting;

/* Starts as {0}, which leaves every choice to the variant. */
typedef struct {
    int count;
    weft_setting settings[WEFT_MAX_KNOBS];
} weft_settings;

typedef struct {
    const char *name;
    int usual; /* the variant's own choice, after the knobs before it; it need not be a value */
    int value_count;
    int values[WEFT_KNOB_VALUES]; /* rising */
} weft_knob;

/* Starts with only the settings. A plan fills in the knobs that it came to. */
typedef struct {
    weft_settings given;
    int count;
    weft_knob knobs[WEFT_MAX_KNOBS];
} weft_knobs;

/* The knob's setting if that is one of its values, else the usual one. `knobs` may be NULL. */
int weft_knob_turn(weft_knobs *knobs, const weft_knob *knob);

#define WEFT_KNOB(problem, name, usual, ...)                                                       \
    weft_knob_turn((problem)->knobs,                                                               \
                   &(weft_knob){name, usual, WEFT_COUNT_OF_(int, __VA_ARGS__), {__VA_ARGS__}})

#endif
