/* A list of names that a user typed, parted by commas or spaces. */
#ifndef WEFT_BASE_TEXT_NAMES_H
#define WEFT_BASE_TEXT_NAMES_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* Starts as {list}, which may be NULL. */
typedef struct {
    const char *text; /* which no NUL need end */
    int length;
} weft_name;

/* Moves on to the next name, if there is one. */
static inline bool weft_name_next(weft_name *name) {
    if (!name->text)
        return false;
    name->text += name->length;
    name->text += strspn(name->text, ", ");
    name->length = (int)strcspn(name->text, ", ");
    return name->length > 0;
}

/* In any letter case. */
static inline bool weft_name_is(weft_name name, const char *word) {
    return strncasecmp(word, name.text, (size_t)name.length) == 0 && !word[name.length];
}

#endif
