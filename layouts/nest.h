/* A nest is an op's work as nested loops in which every address is linear in the loop counters.
 *
 * The counters are called digits, since an axis often takes several: a channel is a block and a
 * lane, and a pixel shuffle's row is a row and a phase. Once layouts and the op are both spelled
 * in digits, only strides are left, and one kernel serves them all. */
#ifndef WEFT_LAYOUTS_NEST_H
#define WEFT_LAYOUTS_NEST_H

#include "layouts/view.h"

enum { WEFT_NEST_LOOPS = 24, WEFT_NEST_AFFINES = 20, WEFT_NEST_OPERANDS = 6 };

typedef enum {
    WEFT_AFFINE_ADDRESS,  /* an operand's; `limit` is the end of its view */
    WEFT_AFFINE_CHANNEL,  /* a blocked index that digits can't split; `limit` is the block stride */
    WEFT_AFFINE_POSITION, /* an element's number, for argmax */
    /* Guards, which fail outside [0, limit). */
    WEFT_AFFINE_FILL, /* the input is the padding value there */
    WEFT_AFFINE_ZERO, /* the output is a padding lane there */
    WEFT_AFFINE_SKIP, /* there is no such element */
} weft_affine_role;

/* As the kernels spell it. */
const char *weft_affine_role_name(weft_affine_role role);

/* start + the sum of digit * step. */
typedef struct {
    weft_affine_role role;
    int operand, block; /* of an address or a channel */
    int64_t start, limit;
    int64_t step[WEFT_NEST_LOOPS];
} weft_affine_index;

/* Form k is operand k's address, and operand 0 is the output. */
typedef struct {
    int loop_count, operand_count, affine_count;
    int64_t size[WEFT_NEST_LOOPS];
    weft_affine_index affines[WEFT_NEST_AFFINES];
    bool overflowed; /* it needed more digits or forms than it has room for, and is of no use */
} weft_nest;

/* How the digits spell an operand's index: each adds digit * step to one axis, or to none (-1). */
typedef struct {
    int axis[WEFT_NEST_LOOPS];
    int64_t step[WEFT_NEST_LOOPS];
    int64_t start[WEFT_MAX_RANK];
} weft_spelling;

/* Digit k is axis k. */
weft_spelling weft_spelling_plain(int rank);

/* Fills a nest that has only its digits. The output's blocked axis must have a digit, which grows
 * to cover the padding lanes. Guards keep indices that leave a view from being used. */
void weft_nest_place(weft_nest *nest, const weft_view *views, const weft_spelling *spellings,
                     int operand_count);
weft_affine_index *weft_nest_add_affine(weft_nest *nest, weft_affine_role role, int64_t limit);

/* Splits digits at the operand's blocks, where that makes its address linear. */
void weft_nest_unblock(weft_nest *nest, int operand);
/* Drops digits of size 1, and merges those that every form runs through evenly. */
void weft_nest_simplify(weft_nest *nest);
/* Takes each two neighbouring elements as one, if they are neighbours in every operand. */
bool weft_nest_pair_elements(weft_nest *nest);
/* Leaves `size` in the digit and returns a new one that counts those. A guard skips the excess. */
int weft_nest_split(weft_nest *nest, int loop, int64_t size);

/* The operand's channel form, or 0 if its address is linear. */
int weft_nest_channel(const weft_nest *nest, int operand);
/* Whether the digit stays out of the operand's channel form. */
bool weft_nest_is_linear(const weft_nest *nest, int operand, int loop);
/* Whether the digit changes the operand's address. One that leaves the output's alone is reduced.
 */
bool weft_nest_moves(const weft_nest *nest, int operand, int loop);
/* Whether a kernel can evaluate the nest in 32-bit integers. */
bool weft_nest_fits_32_bits(const weft_nest *nest);

#endif
