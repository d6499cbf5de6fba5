#include "support/examples.h"

#include <inttypes.h>
#include <string.h>

#include "base/integers.h"
#include "reference/estimate.h"

int count_failing_examples(bool (*holds)(const example *worked)) {
    const example *const families[] = {
        elementwise_examples, type_examples,         reduce_examples,   pool_examples,
        movement_examples,    norm_examples,         resample_examples, gemm_examples,
        fourier_examples,     recurrent_examples,    volume_examples,   search_examples,
        warp_examples,        quantization_examples, attention_examples};
    int failures = 0;
    for (int family = 0; family < WEFT_LENGTH(families); family++)
        for (const example *worked = families[family]; worked->line; worked++)
            failures += !holds(worked);
    return failures;
}

void load_example(const example *worked, weft_case *test_case) {
    fill_case(worked->line, test_case);
    for (int input = 0; input < test_case->input_count; input++)
        if (!test_case->inputs[input].is_absent)
            spell_array(&test_case->inputs[input].array, worked->inputs[input]);
}

static const char *copy_part(const char *parts, int index, weft_text *part) {
    for (; index > 0; index--) {
        parts = strchr(parts, ';');
        if (!parts)
            FAIL("an example of a composite must list all its outputs");
        parts += 1 + strspn(parts + 1, " ");
    }
    weft_text_add(part, "%.*s", (int)strcspn(parts, ";"), parts);
    return part->text;
}

example example_of_output(const example *worked, int output, weft_text *kind, weft_text *result) {
    example part = *worked;
    part.kind = copy_part(worked->kind, output, kind);
    part.result = copy_part(worked->result, output, result);
    return part;
}

static bool has_kind(const example *worked, const weft_description *output) {
    weft_text kind = {0};
    weft_text_add(&kind, "%s:%s", weft_shape_text(&output->shape).text,
                  weft_type_of(output->type)->name);
    if (strcmp(kind.text, worked->kind) == 0)
        return true;
    print_error("%s: the result is %s, not %s\n", worked->line, kind.text, worked->kind);
    return false;
}

static bool is_near(const example *worked, const weft_array *wanted, const void *values,
                    const float *allowed, int64_t at) {
    weft_type type = wanted->type;
    if (!weft_type_of(type)->is_float)
        return weft_element_load_integer(type, values, at) ==
               weft_element_load_integer(type, wanted->data, at);
    double value = weft_element_load(type, wanted->data, at);
    double distance = weft_distance(weft_element_load(type, values, at), value);
    if (worked->precision == EXACT || !isfinite(value))
        return distance == 0;
    return distance <= FLT_EPSILON * fabs(value) + (allowed ? allowed[at] : 0);
}

bool matches_example(const example *worked, const weft_description *output, const void *values,
                     const float *allowed) {
    if (!has_kind(worked, output))
        return false;
    weft_array wanted = {0};
    assert_ok(weft_array_create(output->type, output->shape, &wanted));
    spell_array(&wanted, worked->result);
    bool matches = true;
    for (int64_t at = 0; matches && at < weft_shape_count(&output->shape); at++) {
        matches = is_near(worked, &wanted, values, allowed, at);
        if (!matches)
            print_error("%s: element %" PRId64 " is %.17g, but the result is %s\n", worked->line,
                        at, weft_element_load(output->type, values, at), worked->result);
    }
    weft_array_free(&wanted);
    return matches;
}
