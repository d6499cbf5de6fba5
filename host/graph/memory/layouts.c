#include "graph/memory/layouts.h"

#include "base/integers.h"
#include "graph/memory/sharing.h"

enum { N, C, H, W };

static bool has_small_padding(const weft_shape *shape, weft_layout layout) {
    weft_view view = weft_view_dense(shape, layout);
    return 3 * (int64_t)weft_view_padding_lanes(&view) <= shape->size[C];
}

static weft_layout for_features(const weft_profile *profile, const weft_shape *shape) {
    weft_layout layout = profile->feature_layout;
    /* A GPU's kernels read four channels at once only where they are aligned. */
    if (layout == WEFT_NHWC && !profile->is_processor && shape->size[C] % TEXEL_LANES != 0)
        layout = WEFT_NCHW4C;
    if (shape->size[H] * shape->size[W] == 1)
        return WEFT_NCHW;
    return has_small_padding(shape, layout) ? layout : WEFT_NHWC;
}

/* So that the op need not transpose. A concat comes up before its inputs are placed. */
static weft_layout like_largest_input(const weft_memory_plan *plan, const weft_node *node) {
    const weft_value *largest = node->inputs[0];
    for (int index = 1; index < node->input_count; index++)
        if (weft_value_count(node->inputs[index]) > weft_value_count(largest))
            largest = node->inputs[index];
    const weft_place *place = &weft_placement_of(plan, largest)->place;
    bool has_channels_last = place->block &&
                             place->view.shape.rank == node->output->description.shape.rank &&
                             weft_view_innermost_axis(&place->view) == C;
    return has_channels_last && node->op->family != WEFT_FAMILY_GEMM && !node->op->share
               ? WEFT_NHWC
               : WEFT_NCHW;
}

static weft_layout favourite(const weft_memory_plan *plan, const weft_value *value) {
    const weft_shape *shape = &value->description.shape;
    if (shape->rank <= H)
        return WEFT_NCHW;
    return weft_placement_of(plan, value)->is_feature ? for_features(plan->profile, shape)
                                                      : like_largest_input(plan, value->producer);
}

/* In a walk over the views of `root`, and their views: what follows `value` and all below it. */
static const weft_value *view_after(const weft_memory_plan *plan, const weft_value *root,
                                    const weft_value *value) {
    while (value != root && !weft_placement_of(plan, value)->next_view)
        value = value->producer->inputs[0];
    return value == root ? NULL : weft_placement_of(plan, value)->next_view;
}

/* A view that has its place already is a copy in any layout. */
static int views_that_copy(const weft_memory_plan *plan, const weft_value *root) {
    int copies = 0;
    for (const weft_value *value = weft_placement_of(plan, root)->first_view; value;) {
        weft_placement *own = weft_placement_of(plan, value);
        const weft_placement *parent = weft_placement_of(plan, value->producer->inputs[0]);
        bool is_shared =
            !own->place.block && weft_node_share(value->producer, &parent->trial, &own->trial);
        copies += !is_shared;
        value = is_shared && own->first_view ? own->first_view : view_after(plan, root, value);
    }
    return copies;
}

static int launches_in(const weft_memory_plan *plan, const weft_value *value, weft_layout layout) {
    const weft_node *node = value->producer;
    const weft_shape *shape = &value->description.shape;
    weft_view *view = &weft_placement_of(plan, value)->trial;
    *view = weft_view_dense(shape, layout);
    if ((node->shuffle && view->block_axis >= 0) || weft_layout_check(shape, layout) != WEFT_OK)
        return INT32_MAX;
    return views_that_copy(plan, value) +
           (weft_node_is_concat(node) && !weft_concat_is_free(plan, node, view));
}

weft_layout weft_choose_layout(const weft_memory_plan *plan, const weft_value *value) {
    const weft_layout others[] = {WEFT_NHWC, WEFT_NCHW};
    weft_layout best = favourite(plan, value);
    int fewest = launches_in(plan, value, best);
    for (int index = 0; index < WEFT_LENGTH(others) && fewest > 0; index++) {
        int launches = launches_in(plan, value, others[index]);
        best = launches < fewest ? others[index] : best;
        fewest = (int)weft_min(launches, fewest);
    }
    return best;
}
