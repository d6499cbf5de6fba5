/* What someone meant by a name that they mistyped. */
#ifndef WEFT_BASE_TEXT_SPELLING_H
#define WEFT_BASE_TEXT_SPELLING_H

#include "base/text/text.h"

/* " (did you mean relu?)" for the nearest of `names`, or nothing if none is near. The names are
 * parted by commas. The word, and each name, ends at a comma, a space or an equals sign. */
weft_text weft_spelling_hint(const char *word, const char *names);

#endif
