/* Compiles a graph into an executable, the launches for one set of input and output signatures
 * (types, shapes and strides). The graph's cache is a list of those, linked by `older`, with the
 * most recently used first. */
#include "graph/state.h"

/* Keeping many is cheap, since they share their weights and their workspace. The SAFE_EXECUTABLES
 * that were used last are never evicted. */
enum { MOST_EXECUTABLES = 32, SAFE_EXECUTABLES = 8 };
/* They don't share the constants that depend on a size, such as a table with a place for each pair
 * of tokens. Fewer are kept once those take this much in all. */
enum { MOST_OPEN_CONSTANT_BYTES = 8 << 20 };

static bool fits_outputs(const weft_executable *executable, weft_tensor *const *outputs) {
    for (int index = 0; outputs && index < executable->output_count; index++) {
        weft_signature signature =
            weft_signature_of_output(outputs[index], &executable->results[index]);
        if (!weft_signature_equal(&signature,
                                  &executable->tensors[executable->input_count + index]))
            return false;
    }
    return true;
}

static bool fits_inputs(const weft_executable *executable, weft_tensor *const *inputs) {
    for (int index = 0; index < executable->input_count; index++) {
        weft_signature signature = weft_signature_of(inputs[index]);
        if (!weft_signature_equal(&signature, &executable->tensors[index]))
            return false;
    }
    return true;
}

/* Clears `*hold` if an input that was read during recording, such as a shape, has other elements
 * than it had then. */
static weft_status check_assumptions(const weft_executable *executable, weft_tensor *const *inputs,
                                     bool *hold) {
    for (int index = 0; *hold && index < executable->input_count; index++) {
        const weft_assumption *assumed = &executable->assumptions[index];
        weft_assumption found;
        if (assumed->bytes == 0)
            continue;
        WEFT_TRY(weft_tensor_read(inputs[index], found.data, WEFT_NCHW));
        *hold = memcmp(found.data, assumed->data, assumed->bytes) == 0;
    }
    return WEFT_OK;
}

weft_status weft_graph_find_in_cache(weft_graph *graph, weft_tensor *const *inputs,
                                     weft_tensor *const *outputs, weft_executable ***found) {
    for (*found = &graph->executable; **found; *found = &(**found)->older) {
        bool fits = !(**found)->is_outdated && fits_inputs(**found, inputs) &&
                    fits_outputs(**found, outputs);
        WEFT_TRY(check_assumptions(**found, inputs, &fits));
        if (fits)
            break;
    }
    return WEFT_OK;
}

static weft_status fetch(void *inputs, int input, void *data) {
    return weft_tensor_read(((weft_tensor **)inputs)[input], data, WEFT_NCHW);
}

/* Has the graph's source build the net for those inputs, and runs the early passes. Meanwhile the
 * net may read the elements of small inputs, such as shapes, through fetch(). */
static weft_status record(weft_graph *graph, weft_tensor *const *inputs, weft_net *net) {
    for (int index = 0; index < graph->source.input_count; index++) {
        weft_description input = weft_tensor_describe(inputs[index]);
        weft_value *value;
        WEFT_TRY(weft_net_input(net, &input, &value));
    }
    net->facts = &graph->facts;
    net->fetch = fetch;
    net->fetcher = (void *)inputs;
    WEFT_TRY(graph->source.record(graph->source.data, net));
    net->fetch = NULL;
    return weft_passes_run_early(net, &graph->passes);
}

weft_status weft_graph_record(weft_graph *graph, weft_tensor *const *inputs, weft_net **net) {
    WEFT_TRY(weft_net_create(net));
    weft_status status = record(graph, inputs, *net);
    if (status) {
        weft_net_release(*net);
        *net = NULL;
    }
    return status;
}

weft_status weft_graph_compile(weft_graph *graph, weft_compilation compilation,
                               weft_executable **executable) {
    weft_net *net;
    WEFT_TRY(weft_graph_record(graph, compilation.inputs, &net));
    compilation.context = graph->context;
    compilation.recorded_values = net->value_count;
    net->multiplies_halves = graph->context->multiplies_halves;
    weft_status status = weft_passes_run(net, &graph->passes, &graph->widenings);
    if (!status)
        status = weft_executable_create(net, &compilation, executable);
    weft_net_release(net);
    return status;
}

/* Releases the executable at `*cursor` and all older ones, so that the list ends there. */
static void release_from(weft_executable **cursor) {
    while (*cursor) {
        weft_executable *first = *cursor;
        *cursor = first->older;
        weft_executable_release(first);
    }
}

/* The executable to evict is drawn by lot. If it were the oldest, then with one shape more than the
 * cache holds, all taken in turn, each would be evicted just before its use. */
static void evict_one(weft_graph *graph, int count) {
    graph->evictions++;
    uint64_t lot = weft_digest_of(&graph->evictions, sizeof graph->evictions).low;
    uint64_t place = SAFE_EXECUTABLES + lot % (uint64_t)(count - SAFE_EXECUTABLES);
    weft_executable **cursor = &graph->executable;
    while (place-- > 0)
        cursor = &(*cursor)->older;
    weft_executable *evicted = *cursor;
    *cursor = evicted->older;
    weft_executable_release(evicted);
}

static size_t open_constant_bytes_of(const weft_graph *graph) {
    size_t bytes = 0;
    for (const weft_executable *each = graph->executable; each; each = each->older)
        bytes += each->open_constant_bytes;
    return bytes;
}

/* Cuts the list at the first executable that is outdated, since all those after it are too, and
 * keeps it within its limits. */
static void trim_cache(weft_graph *graph) {
    weft_executable **cursor = &graph->executable;
    int count = 0;
    for (; *cursor && !(*cursor)->is_outdated; count++)
        cursor = &(*cursor)->older;
    release_from(cursor);
    while (count > MOST_EXECUTABLES ||
           (count > SAFE_EXECUTABLES && open_constant_bytes_of(graph) > MOST_OPEN_CONSTANT_BYTES))
        evict_one(graph, count--);
}

static void release_workspace(weft_graph *graph) {
    weft_context_lock(graph->context);
    weft_workspace_release(graph->context, &graph->workspace);
    weft_context_unlock(graph->context);
}

weft_status weft_graph_select(weft_graph *graph, weft_tensor *const *inputs,
                              weft_tensor *const *outputs) {
    weft_executable **cursor;
    WEFT_TRY(weft_graph_find_in_cache(graph, inputs, outputs, &cursor));
    weft_executable *executable = *cursor;
    if (executable && executable == graph->executable)
        return WEFT_OK;
    /* Under a memory limit, what one shape needed must not stand in the way of the next. */
    if (graph->context->memory_limit != SIZE_MAX)
        release_workspace(graph);
    weft_compilation compilation = {.workspace = &graph->workspace,
                                    .inputs = inputs,
                                    .outputs = outputs,
                                    .keeps_originals = graph->keeps_originals,
                                    .older = graph->executable};
    if (executable)
        *cursor = executable->older;
    else
        WEFT_TRY(weft_graph_compile(graph, compilation, &executable));
    executable->older = graph->executable;
    graph->executable = executable;
    trim_cache(graph);
    return WEFT_OK;
}

void weft_graph_clear_cache(weft_graph *graph) {
    release_from(&graph->executable);
    release_workspace(graph);
}
