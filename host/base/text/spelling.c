#include "base/text/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/integers.h"

enum { LONGEST = 40 };

typedef struct {
    const char *letters;
    int length;
} name;

static name name_at(const char *text) {
    return (name){text, (int)weft_min((int64_t)strcspn(text, ", ="), LONGEST)};
}

static bool agree(name a, int in_a, name b, int in_b) {
    return tolower((unsigned char)a.letters[in_a]) == tolower((unsigned char)b.letters[in_b]);
}

/* The edit distance between two names, ignoring case. One edit adds, drops or changes a letter, or
 * swaps two neighbours. */
static int64_t slips_between(name a, name b) {
    int64_t slips[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= a.length; i++) {
        for (int j = 0; j <= b.length; j++) {
            int64_t fewest = i + j;
            if (i > 0 && j > 0)
                fewest = weft_min(weft_min(slips[i - 1][j], slips[i][j - 1]) + 1,
                                  slips[i - 1][j - 1] + !agree(a, i - 1, b, j - 1));
            if (i > 1 && j > 1 && agree(a, i - 1, b, j - 2) && agree(a, i - 2, b, j - 1))
                fewest = weft_min(fewest, slips[i - 2][j - 2] + 1);
            slips[i][j] = fewest;
        }
    }
    return slips[a.length][b.length];
}

weft_text weft_spelling_hint(const char *word, const char *names) {
    name typed = name_at(word), nearest = {0};
    int64_t fewest = typed.length / 2 + 1;
    for (; *(names += strspn(names, ", ")); names += strcspn(names, ",")) {
        int64_t slips = slips_between(typed, name_at(names));
        if (slips < fewest) {
            fewest = slips;
            nearest = name_at(names);
        }
    }
    weft_text hint = {0};
    if (nearest.letters)
        weft_text_add(&hint, " (did you mean %.*s?)", nearest.length, nearest.letters);
    return hint;
}
