/* The words of a case, and the numbers in them. */
#ifndef WEFT_HARNESS_CASES_SHELL_WORDS_H
#define WEFT_HARNESS_CASES_SHELL_WORDS_H

#include "base/text/text.h"

enum { WEFT_MAX_WORDS = 80 }; /* an op, all the inputs that it can take, and their parameters */

typedef struct {
    int count;
    const char *words[WEFT_MAX_WORDS];
} weft_words;

weft_status weft_words_add(weft_words *words, const char *word);
/* Cuts a line up in place, as a shell would: at blanks outside quotes, and up to a # comment. */
weft_status weft_words_split(char *line, weft_words *words);
/* The line that splits into those words again, here or in a shell. */
void weft_words_join(const weft_words *words, weft_text *line);
/* A copy of the words, each after the last one's end, for the caller to free. NULL if it fails. */
char *weft_words_copy(const weft_words *words);

/* One number, which may be inf, nan, true or false. */
bool weft_word_number(const char *word, double *number);
/* Numbers parted by commas, or by x as in a shape. `count` may pass WEFT_MAX_LIST. */
bool weft_word_numbers(const char *word, weft_list *list);

#endif
