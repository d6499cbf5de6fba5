/* A loop nest, or nest, describes an op together with its operands' layouts as nested loops, in
 * which every address is an affine index: a start plus the sum of each loop's index times a step.
 *
 * An axis often takes several loops. A blocked channel is a loop over the blocks and one within a
 * block, and a row of a pixel shuffle's output is a loop over the input's rows and one over the
 * output rows that each becomes. For example, this nest converts a 1x8x3x5 tensor from nchw to
 * nchw4c:
 *
 *   for block in 0..1, for lane in 0..3, for pixel in 0..14:
 *       output[60*block + lane + 4*pixel] = input[60*block + 15*lane + pixel]
 *
 * Nothing is left of the op's geometry or of the layouts but sizes and steps, so one kernel serves
 * them all. Padding and crops become bounds checks: more affine indices, which must lie within a
 * range.
 *
 * A planner sets the loops' sizes, calls weft_nest_place() to add the operands, and tidies the
 * result with weft_nest_unblock() and weft_nest_simplify(). The loops have no order yet. For a CPU,
 * layouts/tiling.h and layouts/schedule.h choose one, and for a GPU layouts/iteration_order.h
 * does. */
#ifndef WEFT_LAYOUTS_NEST_H
#define WEFT_LAYOUTS_NEST_H

#include "layouts/view.h"

/* The most loops, affine indices and operands that a nest has room for. */
enum { WEFT_NEST_LOOPS = 24, WEFT_NEST_AFFINES = 20, WEFT_NEST_OPERANDS = 6 };

/* What an affine index is for. */
typedef enum {
    /* An operand's address, in elements. `limit` is one past the last address of its view. */
    WEFT_AFFINE_ADDRESS,
    /* An operand's index c along its blocked axis, as long as the loops are not split at the
     * blocks. It adds c / block * limit + c % block to the address, so `limit` is the stride
     * between blocks. */
    WEFT_AFFINE_CHANNEL,
    /* An element's number: among the terms of an argmax, or within a box (layouts/box.h). */
    WEFT_AFFINE_POSITION,
    /* The rest are bounds checks, which fail outside [0, limit). Where one fails: */
    WEFT_AFFINE_FILL, /* the input is not read, and counts as the padding value */
    WEFT_AFFINE_ZERO, /* the output is a padding lane, and gets zero */
    WEFT_AFFINE_SKIP, /* there is no such element, and nothing is stored */
} weft_affine_role;

/* The role's name in the kernels' options, such as "FILL". */
const char *weft_affine_role_name(weft_affine_role role);

/* An affine index. Its value is start + the sum over the loops of index[loop] * step[loop]. */
typedef struct {
    weft_affine_role role;
    int operand, block; /* only for a CHANNEL: whose it is, and the size of a block */
    int64_t start, limit;
    int64_t step[WEFT_NEST_LOOPS];
    int64_t fixed_run; /* only for an ADDRESS: see weft_nest_set_fixed_runs() */
} weft_affine_index;

/* For k below operand_count, affines[k] is operand k's address. Operand 0 is the output. */
typedef struct {
    int loop_count, operand_count, affine_count;
    int64_t size[WEFT_NEST_LOOPS]; /* of each loop */
    weft_affine_index affines[WEFT_NEST_AFFINES];
    unsigned open_loops; /* bit k: loop k may have another size in the next run */
    bool overflowed;     /* it ran out of room for loops or affine indices, and must not be run */
} weft_nest;

/* An index map gives an operand's logical index in terms of the loops. The index along an axis is
 * start[axis] plus index[loop] * step[loop] for each loop that has axis[loop] == axis. A loop whose
 * axis is -1 does not move the operand. */
typedef struct {
    int axis[WEFT_NEST_LOOPS];
    int64_t step[WEFT_NEST_LOOPS];
    int64_t start[WEFT_MAX_RANK];
} weft_index_map;

/* The index map in which loop k is axis k, for k below `rank`. */
weft_index_map weft_index_map_identity(int rank);

/* Adds the operands to a nest that so far has only its loops. Each view and its index map give an
 * address, a CHANNEL index if the view is blocked, and a bounds check for each axis whose index can
 * leave the view. The output's blocked axis must have a loop, which grows to cover the padding
 * lanes. */
void weft_nest_place(weft_nest *nest, const weft_view *views, const weft_index_map *index_maps,
                     int operand_count);
/* Marks what may change from run to run. An operand's fixed run, unless it is 0, is how many of its
 * elements lie as they do now at all sizes. A loop that reaches further is open, unless another
 * operand holds it within its own run. The calls below, and the planners, then don't rely on such a
 * loop's size, so that all sizes share one program. */
void weft_nest_set_fixed_runs(weft_nest *nest, const int64_t *fixed_runs);
/* The loop's size or, if it is open, a large one that nothing divides. */
int64_t weft_nest_typical_size(const weft_nest *nest, int loop);
/* A copy of the nest with those sizes, in which each step that may change is large too. It serves
 * only for choosing a tile. */
weft_nest weft_nest_typical(const weft_nest *nest);
/* Appends an affine index whose start and steps are 0, for the caller to fill in. */
weft_affine_index *weft_nest_add_affine(weft_nest *nest, weft_affine_role role, int64_t limit);

/* Splits loops at the operand's blocks, so that its address is purely affine and its CHANNEL index
 * goes. Leaves the nest as it is where no such split exists. */
void weft_nest_unblock(weft_nest *nest, int operand);
/* Drops loops of size 1, and merges two loops wherever, in every affine index, one's step is the
 * other's step times its size. At least one loop remains. */
void weft_nest_simplify(weft_nest *nest);
/* Treats each two consecutive elements as one of twice the width, if they are an aligned pair in
 * every operand. Otherwise returns false and changes nothing. */
bool weft_nest_pair_elements(weft_nest *nest);
/* Splits a loop in two. `loop` becomes the inner one, of `size` steps, and the new outer one is
 * returned. Unless `size` is sure to divide the old size, a SKIP check cuts off the excess. */
int weft_nest_split(weft_nest *nest, int loop, int64_t size);

/* The number of the operand's CHANNEL index in `affines`, or 0 if it has none. */
int weft_nest_channel(const weft_nest *nest, int operand);
/* Whether the loop moves the operand's address by a constant step, which it does unless it moves
 * the operand's CHANNEL index. */
bool weft_nest_is_linear(const weft_nest *nest, int operand, int loop);
/* Whether the loop changes the operand's address. A loop that does not move the output is
 * reduced. */
bool weft_nest_moves(const weft_nest *nest, int operand, int loop);
/* Whether a kernel can evaluate the nest in 32-bit integers. False for a nest that has
 * overflowed. */
bool weft_nest_fits_32_bits(const weft_nest *nest);

#endif
