/* Iterating over a list of names that a user typed, separated by commas or spaces. */
#ifndef WEFT_BASE_TEXT_NAMES_H
#define WEFT_BASE_TEXT_NAMES_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* The current name. Initialize it as {list}, where the list may be NULL, and call weft_name_next()
 * to reach the first. */
typedef struct {
    const char *text; /* points into the list, so it is not NUL-terminated */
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

/* Whether the name is `word`, ignoring letter case. */
static inline bool weft_name_is(weft_name name, const char *word) {
    return strncasecmp(word, name.text, (size_t)name.length) == 0 && !word[name.length];
}

#endif
