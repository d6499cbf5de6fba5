#include "support/cases.h"

#include <stdlib.h>

weft_status bind_case(const char *line, weft_case *test_case) {
    WEFT_TRY(weft_case_parse_line(line, test_case));
    return weft_case_bind(test_case);
}

void fill_case(const char *line, weft_case *test_case) {
    if (bind_case(line, test_case) != WEFT_OK || weft_case_fill(test_case) != WEFT_OK)
        FAIL("%s: %s", line, weft_last_error());
}

weft_status try_line(const char *line) {
    weft_case test_case;
    weft_status status = bind_case(line, &test_case);
    weft_case_free(&test_case);
    return status;
}

/* Returns what follows the number. */
static const char *spell_element(weft_array *array, int64_t index, const char *numbers) {
    char *rest;
    if (weft_type_of(array->type)->is_float)
        weft_element_store(array->type, array->data, index, strtod(numbers, &rest));
    else if (array->type == WEFT_U64)
        ((uint64_t *)array->data)[index] = strtoull(numbers, &rest, 10);
    else
        weft_element_store_integer(array->type, array->data, index, strtoll(numbers, &rest, 10));
    if (rest == numbers)
        FAIL("too few numbers for %s, at '%s'", weft_shape_text(&array->shape).text, numbers);
    return rest;
}

void spell_array(weft_array *array, const char *numbers) {
    for (int64_t index = 0; index < weft_shape_count(&array->shape); index++) {
        if (!numbers) {
            weft_element_store_integer(array->type, array->data, index, index);
            continue;
        }
        const char *rest = spell_element(array, index, numbers);
        bool repeats = strcmp(rest, " ...") == 0 && index + 1 < weft_shape_count(&array->shape);
        numbers = repeats ? numbers : rest;
    }
    if (numbers && *numbers && strcmp(numbers, " ...") != 0)
        FAIL("too many numbers for %s: '%s'", weft_shape_text(&array->shape).text, numbers);
}
