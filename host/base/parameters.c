/* Binds a caller's arguments to an op's parameters: it matches them by name, checks their counts
 * and ranges, and fills in the defaults. Every argument is stored as a list of doubles, and a word
 * as its index among the parameter's choices. */
#include "base/parameters.h"

#include <math.h>
#include <string.h>

#include "base/text/names.h"
#include "base/text/spelling.h"

static int find_parameter(const weft_parameter *parameters, const char *name) {
    for (int index = 0; parameters && parameters[index].name; index++)
        if (*parameters[index].name == *name && strcmp(parameters[index].name, name) == 0)
            return index;
    return -1;
}

/* As find_parameter(), but also matches a parameter's `alias`. Aliases are only for Weft's own
 * lookups, so a caller's arguments can't use them. */
static int find_by_any_name(const weft_parameter *parameters, const char *name) {
    for (int index = 0; parameters && parameters[index].name; index++)
        if (parameters[index].alias && strcmp(parameters[index].alias, name) == 0)
            return index;
    return find_parameter(parameters, name);
}

static weft_status refuse_unknown(const weft_parameter *parameters, const char *name) {
    weft_text names = {0};
    for (; parameters && parameters->name; parameters++)
        weft_text_add_item(&names, parameters->name);
    return WEFT_REFUSE("there is no parameter '%s'%s; it takes %s", name,
                       weft_spelling_hint(name, names.text).text,
                       names.length ? names.text : "none");
}

static weft_status bind_choice(const weft_parameter *parameter, const char *word, weft_list *list) {
    for (int index = 0; word && parameter->choices[index]; index++) {
        if (strcmp(parameter->choices[index], word) == 0) {
            list->values[list->count++] = index;
            return WEFT_OK;
        }
    }
    weft_text choices = {0};
    for (const char *const *choice = parameter->choices; *choice; choice++)
        weft_text_add_item(&choices, *choice);
    return WEFT_REFUSE("%s is one of %s, not '%s'%s", parameter->name, choices.text,
                       word ? word : "a number",
                       weft_spelling_hint(word ? word : "", choices.text).text);
}

static weft_status bind_choices(const weft_parameter *parameter, const char *words,
                                weft_list *list) {
    for (weft_name name = {words}; weft_name_next(&name);) {
        if (list->count == WEFT_MAX_LIST)
            return WEFT_REFUSE("%s takes up to %d words", parameter->name, WEFT_MAX_LIST);
        weft_text word = {0};
        weft_text_add(&word, "%.*s", name.length, name.text);
        WEFT_TRY(bind_choice(parameter, word.text, list));
    }
    return WEFT_OK;
}

static bool is_index_of_choice(const weft_parameter *parameter, double value) {
    for (int index = 0; parameter->choices[index]; index++)
        if (value == index)
            return true;
    return false;
}

static weft_status check_count(const weft_parameter *parameter, int count) {
    const char *name = parameter->name;
    switch (parameter->kind) {
    case WEFT_INTEGERS:
    case WEFT_REALS:
    case WEFT_CHOICES:
        if (count < 0 || count > WEFT_MAX_LIST)
            return WEFT_REFUSE("%s takes up to %d numbers, not %d", name, WEFT_MAX_LIST, count);
        return WEFT_OK;
    case WEFT_PAIR:
        if (count != 1 && count != 2)
            return WEFT_REFUSE("%s takes 1 number or 2 (H,W), not %d", name, count);
        return WEFT_OK;
    case WEFT_SIDES:
        if (count != 1 && count != 2 && count != 4)
            return WEFT_REFUSE("%s takes 1 number, 2 (H,W) or 4 (top,left,bottom,right), not %d",
                               name, count);
        return WEFT_OK;
    case WEFT_TRIPLE:
        if (count != 1 && count != 3)
            return WEFT_REFUSE("%s takes 1 number or 3 (D,H,W), not %d", name, count);
        return WEFT_OK;
    case WEFT_FACES:
        if (count != 1 && count != 3 && count != 6)
            return WEFT_REFUSE(
                "%s takes 1 number, 3 (D,H,W) or 6 (front,top,left,back,bottom,right), not %d",
                name, count);
        return WEFT_OK;
    default: return count == 1 ? WEFT_OK : WEFT_REFUSE("%s takes 1 number, not %d", name, count);
    }
}

static weft_status check_value(const weft_parameter *parameter, double value) {
    const char *name = parameter->name;
    bool is_real = weft_parameter_is_real(parameter);
    if (parameter->kind == WEFT_CHOICES && !is_index_of_choice(parameter, value))
        return WEFT_REFUSE("%s has no choice with the number %g", name, value);
    if (parameter->kind == WEFT_FLAG && value != 0 && value != 1)
        return WEFT_REFUSE("%s is 0 or 1, not %g", name, value);
    if (!is_real && (!isfinite(value) || value != trunc(value)))
        return WEFT_REFUSE("%s takes whole numbers, not %g", name, value);
    if (parameter->range == WEFT_ANY_SIGN)
        return WEFT_OK;
    if (parameter->range == WEFT_POSITIVE ? !(value > 0) : !(value >= 0))
        return WEFT_REFUSE("%s must be %s, not %g", name,
                           parameter->range == WEFT_POSITIVE ? "1 or more" : "0 or more", value);
    if (!is_real && value > INT32_MAX)
        return WEFT_REFUSE("%s must be at most %d, not %.0f", name, INT32_MAX, value);
    return WEFT_OK;
}

static weft_status bind_one(const weft_parameter *parameter, const weft_argument *argument,
                            weft_list *list) {
    if (list->count)
        return WEFT_REFUSE("%s is given twice", parameter->name);
    if (parameter->kind == WEFT_CHOICE)
        return bind_choice(parameter, argument->word, list);
    if (parameter->kind == WEFT_CHOICES && argument->word)
        return bind_choices(parameter, argument->word, list);
    if (argument->word)
        return WEFT_REFUSE("%s takes numbers, not '%s'", parameter->name, argument->word);
    if (argument->numbers.count == 0)
        return WEFT_OK;
    WEFT_TRY(check_count(parameter, argument->numbers.count));
    for (; list->count < argument->numbers.count; list->count++) {
        list->values[list->count] = argument->numbers.values[list->count];
        WEFT_TRY(check_value(parameter, list->values[list->count]));
    }
    return WEFT_OK;
}

int weft_parameter_repeats(weft_parameter_kind kind) {
    switch (kind) {
    case WEFT_PAIR: return 2;
    case WEFT_TRIPLE: return 3;
    case WEFT_SIDES: return 4;
    case WEFT_FACES: return 6;
    default: return 0;
    }
}

/* Fills in a default, and repeats the given numbers until there is one for each axis or side. */
static weft_status complete(const weft_parameter *parameter, weft_list *list) {
    if (list->count == 0 && parameter->presence == WEFT_REQUIRED)
        return WEFT_REFUSE("%s= is missing: %s", parameter->name, parameter->help);
    if (list->count == 0 && parameter->presence == WEFT_DEFAULTED)
        list->values[list->count++] = parameter->fallback;
    int given = list->count;
    for (; given && list->count < weft_parameter_repeats(parameter->kind); list->count++)
        list->values[list->count] = list->values[list->count - given];
    return WEFT_OK;
}

weft_status weft_arguments_bind(const weft_parameter *parameters, const weft_argument *given,
                                weft_arguments *bound) {
    bound->parameters = parameters;
    for (; given && given->name; given++) {
        int index = find_parameter(parameters, given->name);
        if (index < 0)
            return refuse_unknown(parameters, given->name);
        WEFT_TRY(bind_one(&parameters[index], given, &bound->lists[index]));
    }
    for (int index = 0; parameters && parameters[index].name; index++)
        WEFT_TRY(complete(&parameters[index], &bound->lists[index]));
    return WEFT_OK;
}

void weft_arguments_copy(weft_arguments *zeroed, const weft_arguments *arguments) {
    zeroed->parameters = arguments->parameters;
    for (int index = 0; arguments->parameters && arguments->parameters[index].name; index++)
        zeroed->lists[index] = arguments->lists[index];
}

const weft_list *weft_arguments_list(const weft_arguments *arguments, const char *name) {
    static const weft_list empty;
    int index = find_by_any_name(arguments->parameters, name);
    return index < 0 ? &empty : &arguments->lists[index];
}

int64_t weft_arguments_integer_or(const weft_arguments *arguments, const char *name, int index,
                                  int64_t otherwise) {
    const weft_list *list = weft_arguments_list(arguments, name);
    /* The value is clamped because INT64_MAX, a common way to say "to the end", rounds up to 2^63
     * as a double, which does not fit int64_t. */
    return index < list->count ? (int64_t)fmax(fmin(list->values[index], 0x1p62), -0x1p62)
                               : otherwise;
}

int64_t weft_arguments_integer(const weft_arguments *arguments, const char *name) {
    return weft_arguments_integer_or(arguments, name, 0, 0);
}
