/* Suggests what a mistyped name was meant to be. */
#ifndef WEFT_BASE_TEXT_SPELLING_H
#define WEFT_BASE_TEXT_SPELLING_H

#include "base/text/text.h"

/* Gives " (did you mean relu?)" for the name in `names` that is nearest to `word`, or an empty text
 * if each needs more edits than half the word's length. Commas separate the names. The word and
 * each name end at a comma, a space or an equals sign. */
weft_text weft_spelling_hint(const char *word, const char *names);

#endif
