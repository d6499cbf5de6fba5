#include "import/findings.h"

#include <string.h>

#include "base/text.h"

/* A message holds 2047 characters, and callers put a path in front. */
enum { MOST_CHARACTERS = 1800, MOST_PLACES = 32 };

typedef struct weft_cause {
    struct weft_cause *next;
    const char *op, *reason;
    int place_count;
    const char *places[MOST_PLACES];
} weft_cause;

weft_status weft_findings_add(weft_findings *findings, const char *op, const char *place) {
    op = op ? op : "";
    weft_cause **link = &findings->first;
    while (*link &&
           (strcmp((*link)->op, op) != 0 || strcmp((*link)->reason, weft_last_error()) != 0))
        link = &(*link)->next;
    if (!*link) {
        const char *reason = weft_heap_print(&findings->heap, "%s", weft_last_error());
        if (!reason)
            return WEFT_OUT_OF_MEMORY;
        WEFT_TRY_ALLOCATE(&findings->heap, *link, 1);
        **link = (weft_cause){.op = op, .reason = reason};
    }
    if ((*link)->place_count < MOST_PLACES)
        (*link)->places[(*link)->place_count] = place;
    (*link)->place_count++;
    return WEFT_OK;
}

bool weft_findings_blame(const weft_findings *findings, const char *op) {
    const weft_cause *cause = findings->first;
    while (cause && strcmp(cause->op, op) != 0)
        cause = cause->next;
    return cause != NULL;
}

static void add_places(weft_text *text, const weft_cause *cause, int most) {
    int shown = cause->place_count < most ? cause->place_count : most;
    for (int place = 0; place < shown; place++)
        weft_text_add(text, "%s%s", place ? ", " : " (", cause->places[place]);
    if (shown < cause->place_count)
        weft_text_add(text, " and %d more", cause->place_count - shown);
    weft_text_add(text, ")");
}

/* With no places, it is one line of the ops' names. */
static bool fits(const weft_findings *findings, int most_places, weft_text *text) {
    *text = (weft_text){0};
    for (const weft_cause *cause = findings->first; cause; cause = cause->next) {
        if (most_places == 0) {
            weft_text_add(text, "%s%s", text->length ? ", " : " ",
                          *cause->op ? cause->op : cause->reason);
            continue;
        }
        weft_text_add(text, "\n  %s%s%s", cause->op, *cause->op ? ": " : "", cause->reason);
        add_places(text, cause, most_places);
    }
    return text->length <= MOST_CHARACTERS;
}

weft_status weft_findings_conclude(weft_findings *findings, weft_status status) {
    if (findings->first && status != WEFT_OUT_OF_MEMORY) {
        weft_text text;
        int most_places = MOST_PLACES;
        while (!fits(findings, most_places, &text) && most_places > 0)
            most_places /= 2;
        status = WEFT_FAIL(WEFT_UNSUPPORTED, "the model has what Weft can't run:%s", text.text);
    }
    weft_heap_free(&findings->heap);
    findings->first = NULL;
    return status;
}
