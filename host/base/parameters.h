/* An op's parameters, and a caller's arguments once they are checked against them. */
#ifndef WEFT_BASE_PARAMETERS_H
#define WEFT_BASE_PARAMETERS_H

#include <weft/ops.h>

typedef enum {
    WEFT_INTEGER,
    WEFT_INTEGERS, /* any number of them */
    WEFT_PAIR,     /* H,W, or one for both */
    WEFT_SIDES,    /* top,left,bottom,right, or a pair */
    WEFT_REAL,
    WEFT_FLAG,
    WEFT_CHOICE, /* a word, kept as its place among the choices */
} weft_parameter_kind;

typedef enum { WEFT_ANY_SIGN, WEFT_NOT_NEGATIVE, WEFT_POSITIVE } weft_parameter_range;

typedef enum {
    WEFT_DEFAULTED, /* takes `fallback` when it is not given */
    WEFT_REQUIRED,
    WEFT_OPTIONAL, /* stays empty; the help says what that means */
} weft_parameter_presence;

/* A NULL name ends an array. */
typedef struct {
    const char *name;
    const char *help;
    weft_parameter_kind kind;
    weft_parameter_range range;
    weft_parameter_presence presence;
    double fallback;
    const char *const *choices; /* ended by NULL */
    const char *alias;   /* the name that another op gives it, for the code that they share */
    bool shares_tunings; /* it has no bearing on the best variant, so a job's name leaves it out */
} weft_parameter;

enum { WEFT_MAX_PARAMETERS = 6 };

/* One list per parameter, with defaults filled in and pairs and sides spelled out. */
typedef struct {
    const weft_parameter *parameters;
    weft_list lists[WEFT_MAX_PARAMETERS];
} weft_arguments;

/* Either array may be NULL. `bound` starts as {0}. */
weft_status weft_arguments_bind(const weft_parameter *parameters, const weft_argument *given,
                                weft_arguments *bound);

/* Empty if the op has no such parameter, so that sibling ops can share their code. */
const weft_list *weft_arguments_list(const weft_arguments *arguments, const char *name);
/* Number `index` of the parameter, or `otherwise` if it has none there. */
int64_t weft_arguments_integer_or(const weft_arguments *arguments, const char *name, int index,
                                  int64_t otherwise);
int64_t weft_arguments_integer(const weft_arguments *arguments, const char *name);

#endif
