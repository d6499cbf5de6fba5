/* The table of passes, each a rewrite of a net, and the code that runs them in order. The early
 * passes decide what a quantized net computes, and run when it is recorded. Widening, which puts
 * back in f32 the values that halves don't suit, follows `halve` and can't be skipped. */
#include "graph/passes/passes.h"

#include <strings.h>

#include "base/integers.h"
#include "base/sized.h"
#include "base/text/names.h"
#include "base/text/spelling.h"
#include "graph/passes/needs.h"
#include "graph/passes/pass.h"

/* A row for a pass that is called for each node, and one for a pass that is called for the whole
 * net. */
#define BY_NODE(pass)                                                                              \
    { #pass, .visit = weft_pass_##pass }
#define WHOLE(pass)                                                                                \
    { #pass, .run = weft_pass_##pass }

/* The passes, in the order that they run in. Each has either `visit` or `run`. */
static const struct {
    const char *name;
    weft_node_pass *visit;
    weft_net_pass *run;
} passes[] = {
    BY_NODE(integers),   WHOLE(dequantize), WHOLE(prune),        BY_NODE(dynamic),
    BY_NODE(blocks),     BY_NODE(fold),     BY_NODE(simplify),   BY_NODE(activations),
    BY_NODE(norms),      BY_NODE(softmax),  BY_NODE(rotary),     WHOLE(attention),
    WHOLE(masks),        BY_NODE(shuffles), BY_NODE(interleave), BY_NODE(linears),
    BY_NODE(rows),       BY_NODE(dilate),   BY_NODE(pads),       BY_NODE(scales),
    BY_NODE(upsampling), BY_NODE(gates),    BY_NODE(hoist),      BY_NODE(tables),
    BY_NODE(fuse),       WHOLE(merge),      BY_NODE(prenorms),   BY_NODE(residuals),
    WHOLE(halve),        BY_NODE(scatter),  BY_NODE(excite),     BY_NODE(separable),
};

/* The number of early passes, which `prune` follows, and the position of `halve`, around which the
 * widening is done. */
enum { EARLY_PASSES = 2, HALVE = WEFT_LENGTH(passes) - 4 };
_Static_assert(WEFT_LENGTH(passes) <= 64, "each pass has a bit in `skipped`");

const char *weft_pass_name(int index) {
    return index < WEFT_LENGTH(passes) ? passes[index].name : NULL;
}

static weft_status find(weft_name name, int *index) {
    weft_text names = {0};
    for (*index = 0; *index < WEFT_LENGTH(passes); ++*index) {
        if (weft_name_is(name, passes[*index].name))
            return WEFT_OK;
        weft_text_add_item(&names, passes[*index].name);
    }
    return WEFT_REFUSE("there is no pass '%.*s'%s; choose from %s", name.length, name.text,
                       weft_spelling_hint(name.text, names.text).text, names.text);
}

/* Marks each pass in a comma-separated list as skipped. `names` may be NULL. */
static weft_status skip(const char *names, weft_pass_options *chosen) {
    for (weft_name name = {names}; weft_name_next(&name);) {
        int index;
        WEFT_TRY(find(name, &index));
        chosen->skipped |= UINT64_C(1) << index;
    }
    return WEFT_OK;
}

weft_status weft_passes_choose(const weft_graph_options *given, weft_pass_options *chosen) {
    weft_graph_options options = {0};
    WEFT_TRY(weft_sized_read(given, &options, sizeof options, "WEFT_GRAPH_OPTIONS()"));
    if (options.precision && options.precision != WEFT_F32 && options.precision != WEFT_F16)
        return WEFT_REFUSE("the precision is WEFT_F32 or WEFT_F16, not %d", (int)options.precision);
    *chosen = (weft_pass_options){0};
    WEFT_TRY(skip(options.precision == WEFT_F16 ? NULL : "halve", chosen));
    WEFT_TRY(skip(options.dequantize ? NULL : "dequantize", chosen));
    return skip(options.skipped_passes, chosen);
}

static weft_status run(weft_net *net, int index) {
    if (passes[index].run)
        return passes[index].run(net);
    for (weft_node *node = net->first; node; node = node->next) {
        net->place = node;
        net->source = node->sources;
        WEFT_TRY(weft_error_about(node->sources, passes[index].visit(net, node)));
    }
    net->place = NULL;
    return WEFT_OK;
}

static weft_status run_between(weft_net *net, const weft_pass_options *options, int first,
                               int end) {
    for (int index = first; index < end; index++)
        if (!(options->skipped >> index & 1))
            WEFT_TRY(run(net, index));
    return WEFT_OK;
}

weft_status weft_passes_run_early(weft_net *net, const weft_pass_options *options) {
    return run_between(net, options, 0, EARLY_PASSES);
}

weft_status weft_passes_prune(weft_net *net, const weft_pass_options *options) {
    return run_between(net, options, EARLY_PASSES, EARLY_PASSES + 1);
}

weft_status weft_passes_run(weft_net *net, const weft_pass_options *options,
                            const weft_widenings *widenings) {
    weft_net_find_needs(net); /* `scales` must know which quotients have to be exact */
    WEFT_TRY(run_between(net, options, EARLY_PASSES, HALVE));
    WEFT_TRY(weft_net_recall_widenings(net, widenings));
    WEFT_TRY(run_between(net, options, HALVE, HALVE + 1));
    WEFT_TRY(weft_net_widen(net));
    return run_between(net, options, HALVE + 1, WEFT_LENGTH(passes));
}

weft_status weft_passes_run_one(weft_net *net, const char *name) {
    int index;
    WEFT_TRY(find((weft_name){name, (int)strlen(name)}, &index));
    return run(net, index);
}
