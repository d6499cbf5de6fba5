/* Splits a line into words and joins them again, with a shell's quoting, and parses numbers. */
#ifndef WEFT_HARNESS_CASES_SHELL_WORDS_H
#define WEFT_HARNESS_CASES_SHELL_WORDS_H

#include "base/text/text.h"

enum { WEFT_MAX_WORDS = 80 }; /* room for an op, its most inputs, and its parameters */

typedef struct {
    int count;
    const char *words[WEFT_MAX_WORDS];
} weft_words;

weft_status weft_words_add(weft_words *words, const char *word);
/* Splits a line in place, as a shell would: at blanks outside quotes, and up to a # comment. */
weft_status weft_words_split(char *line, weft_words *words);
/* Adds the words to `line`, quoted so that weft_words_split() or a shell gives them back. */
void weft_words_join(const weft_words *words, weft_text *line);
/* Copies the words end to end, each with its '\0', for the caller to free. NULL if out of
 * memory. */
char *weft_words_copy(const weft_words *words);

/* Parses one number, which may be inf, nan, true or false. */
bool weft_word_number(const char *word, double *number);
/* Parses numbers separated by commas, or by x as in a shape. The list's `count` may exceed
 * WEFT_MAX_LIST, in which case the extra numbers are not stored. */
bool weft_word_numbers(const char *word, weft_list *list);

#endif
