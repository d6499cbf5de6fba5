/* Translates IF and WHILE. While the host knows that another trip follows, a loop's subgraphs are
 * translated again into the same net, which unrolls the loop. Where only the device knows, or once
 * the net has grown long, the node waits for the next segment.
 *
 * A loop's states are the inputs of its body. The body counts as under way from the first test of
 * the condition to the last, so that the states pass from one segment to the next. */
#include "graph/ir/handover.h"
#include "import/tflite/translator.h"

/* An unrolled loop adds about this many values and visits to a net, which bounds the time to
 * plan. */
enum { MOST_UNROLLED_WORK = 4096 };

/* The places among a node's `subgraphs`. */
enum { THEN, ELSE };
enum { CONDITION, BODY };

const weft_tflite_op weft_tflite_control[] = {
    {"IF", 1, WEFT_TFLITE_MANY, .options = {92, "then:int else:int"}},
    {"WHILE", 1, WEFT_TFLITE_MANY, .options = {93, "condition:int body:int"}},
    {NULL},
};

static bool is_loop(const weft_tflite_node *node) {
    return node->op == &weft_tflite_control[1];
}

weft_status weft_tflite_check_subgraph(const weft_tflite_subgraph *subgraph) {
    const weft_tflite_node *node = subgraph->call;
    int inputs = node->inputs.count - !is_loop(node);
    int outputs = is_loop(node) && subgraph == node->subgraphs[CONDITION] ? 1 : node->outputs.count;
    if (subgraph->inputs.count != inputs || subgraph->outputs.count != outputs ||
        (is_loop(node) && node->outputs.count != inputs))
        return WEFT_REFUSE("its subgraph has other inputs or outputs than it");
    return WEFT_OK;
}

static weft_tflite_progress *progress_of(const weft_tflite_translator *t,
                                         const weft_tflite_subgraph *subgraph) {
    return &t->subgraphs[subgraph->number];
}

static bool is_unfinished(const weft_tflite_translator *t, const weft_tflite_subgraph *subgraph) {
    return progress_of(t, subgraph)->next_node < subgraph->node_count;
}

/* Whether the body gives that state back unchanged, as it does with weights. */
static bool is_invariant(const weft_tflite_subgraph *body, int state) {
    return weft_tflite_number_at(body->inputs, state) ==
           weft_tflite_number_at(body->outputs, state);
}

bool weft_tflite_is_borrowed(const weft_tflite_subgraph *subgraph, int input) {
    const weft_tflite_node *node = subgraph->call;
    return node &&
           (!is_loop(node) || subgraph != node->subgraphs[BODY] || is_invariant(subgraph, input));
}

static weft_permuted value_at(weft_tflite_translator *t, weft_builder *b,
                              const weft_tflite_subgraph *graph, weft_flatbuffer_vector numbers,
                              int index) {
    return weft_tflite_value_of(t, b, graph, weft_tflite_number_at(numbers, index));
}

void weft_tflite_borrow_inputs(weft_tflite_translator *t, weft_builder *b,
                               const weft_tflite_subgraph *subgraph) {
    const weft_tflite_node *node = subgraph->call;
    const weft_tflite_subgraph *body = node->subgraphs[BODY];
    for (int index = 0; index < subgraph->inputs.count; index++) {
        if (!weft_tflite_is_borrowed(subgraph, index))
            continue;
        weft_permuted value =
            is_loop(node) && !is_invariant(body, index)
                ? value_at(t, b, body, body->inputs, index)
                : value_at(t, b, subgraph->caller, node->inputs, index + !is_loop(node));
        weft_tflite_assign(t, b, subgraph, weft_tflite_number_at(subgraph->inputs, index), value);
    }
}

/* The values of a list of tensors, or NULL if one has none. */
static weft_permuted *values_of(weft_tflite_translator *t, weft_builder *b,
                                const weft_tflite_subgraph *graph, weft_flatbuffer_vector numbers) {
    weft_permuted *values = weft_build_memory(b, numbers.count, sizeof *values);
    for (int index = 0; values && index < numbers.count; index++)
        if (!(values[index] = value_at(t, b, graph, numbers, index)).held)
            return NULL;
    return values;
}

static void assign_all(weft_tflite_translator *t, weft_builder *b,
                       const weft_tflite_subgraph *graph, weft_flatbuffer_vector numbers,
                       const weft_permuted *values) {
    for (int index = 0; index < numbers.count; index++)
        weft_tflite_assign(t, b, graph, weft_tflite_number_at(numbers, index), values[index]);
}

static void start(weft_tflite_translator *t, weft_builder *b,
                  const weft_tflite_subgraph *subgraph) {
    progress_of(t, subgraph)->is_under_way = true;
    weft_tflite_borrow_inputs(t, b, subgraph);
}

static void forget(weft_tflite_translator *t, const weft_tflite_subgraph *subgraph) {
    memset(weft_tflite_slot(t, subgraph, 0), 0, sizeof(weft_permuted) * subgraph->tensor_count);
    progress_of(t, subgraph)->is_under_way = false;
    progress_of(t, subgraph)->next_node = 0;
    t->visits += subgraph->tensor_count;
}

static const weft_tflite_subgraph *advance_if(weft_tflite_translator *t, weft_builder *b,
                                              const weft_tflite_subgraph *graph,
                                              const weft_tflite_node *node, weft_value *condition) {
    const weft_tflite_subgraph *branch = node->subgraphs[THEN];
    if (!progress_of(t, branch)->is_under_way)
        branch = node->subgraphs[ELSE];
    if (!progress_of(t, branch)->is_under_way) {
        bool holds = weft_build_evaluate_number(b, condition, "a condition") != 0;
        t->must_wait = weft_build_await(b, &condition, 1);
        if (t->must_wait || b->status)
            return NULL;
        branch = node->subgraphs[holds ? THEN : ELSE];
        start(t, b, branch);
    }
    if (is_unfinished(t, branch))
        return branch;
    const weft_permuted *results = values_of(t, b, branch, branch->outputs);
    if (results) {
        assign_all(t, b, graph, node->outputs, results);
        forget(t, branch);
    }
    return NULL;
}

static void set_states(weft_tflite_translator *t, weft_builder *b, const weft_tflite_node *node,
                       const weft_permuted *states) {
    const weft_tflite_subgraph *body = node->subgraphs[BODY];
    forget(t, body);
    assign_all(t, b, body, body->inputs, states);
    start(t, b, body);
    start(t, b, node->subgraphs[CONDITION]);
}

/* Whether the loop makes another trip. If not, it has either ended or must wait. The host does not
 * work out a condition from the states, even if it could, since the executable would then serve
 * only those states. */
static bool goes_on(weft_tflite_translator *t, weft_builder *b, const weft_tflite_subgraph *graph,
                    const weft_tflite_node *node) {
    const weft_tflite_subgraph *test = node->subgraphs[CONDITION], *body = node->subgraphs[BODY];
    weft_value *condition = value_at(t, b, test, test->outputs, 0).held;
    if (condition && weft_value_count(condition) != 1)
        WEFT_MALFORMED(b, "its condition must be one number");
    if (!condition || b->status)
        return false;
    weft_tflite_progress *progress = progress_of(t, body);
    int64_t work = t->visits + t->net->value_count;
    progress->first_work = progress->first_work ? progress->first_work : work;
    bool is_known = condition->is_constant || (condition->is_input && condition->is_knowable);
    if (!is_known || work - progress->first_work > MOST_UNROLLED_WORK) {
        condition->is_awaited = t->must_wait = true;
        t->is_too_long = is_known;
        return false;
    }
    bool holds = weft_build_evaluate_number(b, condition, "a condition") != 0;
    forget(t, test);
    const weft_permuted *states = holds || b->status ? NULL : values_of(t, b, body, body->inputs);
    if (states) {
        assign_all(t, b, graph, node->outputs, states);
        forget(t, body);
    }
    return holds;
}

/* The results are all taken before any state is set, since a result may be another state. */
static bool end_trip(weft_tflite_translator *t, weft_builder *b, const weft_tflite_node *node) {
    const weft_tflite_subgraph *body = node->subgraphs[BODY];
    const weft_permuted *results = values_of(t, b, body, body->outputs);
    if (!results)
        return false;
    for (int index = 0; index < body->inputs.count; index++) {
        const weft_permuted *before =
            weft_tflite_slot(t, body, weft_tflite_number_at(body->inputs, index));
        if (before->held)
            weft_open_changed_axes(results[index].held, before->held);
    }
    set_states(t, b, node, results);
    return true;
}

static const weft_tflite_subgraph *advance_while(weft_tflite_translator *t, weft_builder *b,
                                                 const weft_tflite_subgraph *graph,
                                                 const weft_tflite_node *node,
                                                 const weft_permuted *inputs) {
    const weft_tflite_subgraph *test = node->subgraphs[CONDITION], *body = node->subgraphs[BODY];
    if (!progress_of(t, body)->is_under_way)
        set_states(t, b, node, inputs);
    if (progress_of(t, test)->is_under_way) {
        if (is_unfinished(t, test))
            return test;
        return goes_on(t, b, graph, node) ? body : NULL;
    }
    if (is_unfinished(t, body))
        return body;
    return end_trip(t, b, node) ? test : NULL;
}

const weft_tflite_subgraph *weft_tflite_advance(weft_tflite_translator *t, weft_builder *b,
                                                const weft_tflite_subgraph *graph,
                                                const weft_tflite_node *node) {
    b->net->source = node->name;
    t->visits += node->inputs.count;
    const weft_permuted *inputs = values_of(t, b, graph, node->inputs);
    if (!inputs)
        return NULL;
    const weft_tflite_subgraph *next = is_loop(node)
                                           ? advance_while(t, b, graph, node, inputs)
                                           : advance_if(t, b, graph, node, inputs[0].held);
    return b->status ? NULL : next;
}
