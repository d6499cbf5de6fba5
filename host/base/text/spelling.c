/* Finds the known name that is the fewest edits away from a mistyped word, for a "did you mean" in
 * an error message. */
#include "base/text/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/integers.h"

enum { LONGEST = 40 }; /* only this many letters of a name are compared */

typedef struct {
    const char *letters;
    int length;
} name;

static name name_at(const char *text) {
    return (name){text, (int)weft_min((int64_t)strcspn(text, ", ="), LONGEST)};
}

static bool same_letter(name a, int in_a, name b, int in_b) {
    return tolower((unsigned char)a.letters[in_a]) == tolower((unsigned char)b.letters[in_b]);
}

/* The edit distance between two names, ignoring case. One edit adds, drops or changes a letter, or
 * swaps two neighbours. edits[i][j] is the distance between a's first i letters and b's first
 * j. */
static int64_t edit_distance(name a, name b) {
    int64_t edits[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= a.length; i++) {
        for (int j = 0; j <= b.length; j++) {
            int64_t fewest = i + j;
            if (i > 0 && j > 0)
                fewest = weft_min(weft_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                                  edits[i - 1][j - 1] + !same_letter(a, i - 1, b, j - 1));
            if (i > 1 && j > 1 && same_letter(a, i - 1, b, j - 2) &&
                same_letter(a, i - 2, b, j - 1))
                fewest = weft_min(fewest, edits[i - 2][j - 2] + 1);
            edits[i][j] = fewest;
        }
    }
    return edits[a.length][b.length];
}

weft_text weft_spelling_hint(const char *word, const char *names) {
    name typed = name_at(word), nearest = {0};
    /* A name is suggested only if it needs at most half as many edits as the word has letters. */
    int64_t fewest = typed.length / 2 + 1;
    for (; *(names += strspn(names, ", ")); names += strcspn(names, ",")) {
        int64_t edits = edit_distance(typed, name_at(names));
        if (edits < fewest) {
            fewest = edits;
            nearest = name_at(names);
        }
    }
    weft_text hint = {0};
    if (nearest.letters)
        weft_text_add(&hint, " (did you mean %.*s?)", nearest.length, nearest.letters);
    return hint;
}
