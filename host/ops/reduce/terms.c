/* Describes a reduction for its planners: the shape of its terms, which are the elements that one
 * result combines, and its loop nest (layouts/nest.h). Bit k of `axes` says that the input's axis k
 * is reduced. */
#include "ops/reduce/terms.h"

weft_shape weft_reduce_terms_shape(const weft_shape *shape, unsigned axes) {
    weft_shape terms = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        terms.size[axis] = weft_axes_include(axes, axis) ? shape->size[axis] : 1;
    return terms;
}

/* Loop k is the input's axis k. If the output's blocked axis is a reduced one, no loop moves along
 * it, so a spare loop of size 1 is added for weft_nest_place() to grow over the padding lanes. */
weft_nest weft_reduce_nest(const weft_problem *problem, unsigned axes) {
    const weft_shape *shape = &problem->views[1].shape;
    int spare = shape->rank, blocked = problem->views[0].block_axis;
    weft_nest nest = {.loop_count = spare + 1};
    weft_index_map index_maps[] = {weft_index_map_identity(spare), weft_index_map_identity(spare)};
    nest.size[spare] = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        nest.size[axis] = shape->size[axis];
        if (weft_axes_include(axes, axis))
            index_maps[0].axis[axis] = -1;
    }
    if (blocked >= 0 && weft_axes_include(axes, blocked))
        index_maps[0].axis[spare] = blocked;
    weft_nest_place(&nest, problem->views, index_maps, 2);
    if (weft_reduce_finds_indices(problem)) {
        /* A term's position is its row-major number among the terms of its result. */
        weft_shape terms = weft_reduce_terms_shape(shape, axes);
        weft_affine_index *position = weft_nest_add_affine(&nest, WEFT_AFFINE_POSITION, 0);
        for (int axis = 0; axis < terms.rank; axis++)
            if (weft_axes_include(axes, axis))
                position->step[axis] = weft_shape_product(&terms, axis + 1, terms.rank);
    }
    return nest;
}

int64_t weft_reduce_count_terms(const weft_problem *problem, unsigned axes) {
    weft_shape terms = weft_reduce_terms_shape(&problem->views[1].shape, axes);
    return weft_shape_count(&terms);
}
