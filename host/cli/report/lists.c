/* Gathers the cases that `weft report` times: three lists from perf/ that are built into the
 * command, or the cases of --cases. Products, which are convolutions and matrix products, have a
 * list of their own. */
#include "cli/report/lists.h"

#include <stdlib.h>

#include "cli/page/embedded.h"

static const weft_report_lists built_in = {{
    {"stream", "Ops that keep the layout"},
    {"relayout", "Ops that change the layout"},
    {"compute", "Convolutions and products", true},
}};

static const weft_report_lists given = {{
    {"given", "The given cases"},
    {"given_products", "The given products", true},
}};

static weft_status gather_built_in(const weft_command *command, weft_report_list *list) {
    weft_text path = {0};
    weft_text_add(&path, "perf/%s.txt", list->name);
    return weft_cases_parse(command, path.text, weft_report_file(path.text), &list->cases);
}

/* A report's reader could not repeat a case that takes files, and would learn their names. */
static weft_status refuse_files(const weft_case *test_case) {
    for (int input = 0; input < test_case->input_count; input++)
        if (test_case->inputs[input].path)
            return WEFT_REFUSE("%s: a report's cases take shapes, such as 2x3, in place of files",
                               test_case->inputs[input].path);
    return WEFT_OK;
}

/* Moves the convolutions and matrix products to a list of their own, which is measured in
 * GFLOP/s. */
static weft_status move_products(weft_case_list *from, weft_case_list *products) {
    products->cases = calloc((size_t)from->count + 1, sizeof *products->cases);
    if (!products->cases)
        return WEFT_NO_HOST_MEMORY();
    int count = from->count;
    from->count = 0;
    for (int index = 0; index < count; index++) {
        weft_case_list *to = from->cases[index].op->family == WEFT_FAMILY_GEMM ? products : from;
        to->cases[to->count++] = from->cases[index];
    }
    return WEFT_OK;
}

static weft_status gather_given(const weft_command *command, weft_report_lists *report_lists) {
    weft_case_list *list = &report_lists->lists[0].cases;
    WEFT_TRY(weft_cases_gather(command, list));
    for (int index = 0; index < list->count; index++) {
        if (list->models[index])
            return WEFT_REFUSE("%s: a report's cases are ops; time a model with weft bench",
                               list->models[index]->words);
        WEFT_TRY(refuse_files(&list->cases[index]));
    }
    return move_products(list, &report_lists->lists[1].cases);
}

weft_status weft_report_lists_gather(const weft_command *command, weft_report_lists *report_lists) {
    *report_lists = command->cases ? given : built_in;
    if (command->cases)
        return gather_given(command, report_lists);
    for (int index = 0; index < WEFT_MOST_LISTS; index++)
        WEFT_TRY(gather_built_in(command, &report_lists->lists[index]));
    return WEFT_OK;
}

void weft_report_lists_free(weft_report_lists *report_lists) {
    for (int index = 0; index < WEFT_MOST_LISTS; index++)
        weft_cases_free(&report_lists->lists[index].cases);
}
