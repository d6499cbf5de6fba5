/* A knob is a number that a variant chooses as it plans, such as a tile's rows, and that a tuning
 * may choose instead. At every value of its knobs, a variant either gives right results or declines
 * the problem. */
#ifndef WEFT_OPS_CORE_KNOBS_H
#define WEFT_OPS_CORE_KNOBS_H

#include <weft/types.h>

enum { WEFT_MAX_KNOBS = 10, WEFT_KNOB_VALUES = 12, WEFT_KNOB_NAME_BYTES = 16 };

/* A value that a tuning gives to the knob of that name. */
typedef struct {
    char name[WEFT_KNOB_NAME_BYTES];
    int value;
} weft_setting;

/* Starts as {0}, which leaves every choice to the variant. */
typedef struct {
    int count;
    weft_setting settings[WEFT_MAX_KNOBS];
} weft_settings;

/* A knob, as a planner declares it with WEFT_KNOB(). */
typedef struct {
    const char *name;
    /* The variant's own choice. It may depend on the knobs that the planner has read before this
     * one, and need not be among `values`. */
    int usual;
    int value_count;
    int values[WEFT_KNOB_VALUES]; /* what a tuning may choose from, in rising order */
} weft_knob;

/* The caller sets only `given`. Planning then lists in `knobs` each knob that the planner reads,
 * which is how the tuner learns what there is to try. */
typedef struct {
    weft_settings given;
    int count;
    weft_knob knobs[WEFT_MAX_KNOBS];
} weft_knobs;

/* Lists the knob in `knobs`, and returns its setting if it has one that is among its values.
 * Otherwise, and if `knobs` is NULL, it returns the usual value. */
int weft_knob_value(weft_knobs *knobs, const weft_knob *knob);

/* Declares a knob in a planner, and gives its value. `usual` is the default, and the numbers after
 * it are the values that a tuning may choose from. Here the rows are 4, unless a tuning says 1, 2,
 * 4 or 8:
 *   int rows = WEFT_KNOB(problem, "rows", 4, 1, 2, 4, 8); */
#define WEFT_KNOB(problem, name, usual, ...)                                                       \
    weft_knob_value((problem)->knobs,                                                              \
                    &(weft_knob){name, usual, WEFT_COUNT_OF_(int, __VA_ARGS__), {__VA_ARGS__}})

#endif
