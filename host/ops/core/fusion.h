/* What a kernel can do besides its own op: apply an epilogue, and store through a shuffle. The op
 * whose kernel does so is called the head. The answers hold for every variant and profile, so a
 * graph can fuse nodes before it knows either. */
#ifndef WEFT_OPS_CORE_FUSION_H
#define WEFT_OPS_CORE_FUSION_H

#include "base/epilogue.h"
#include "ops/core/op.h"

/* Whether the call's kernel can take an epilogue. The op must compute in floats and give floats
 * or a quantized type, or only move or convert its input into floats. View ops, `concat`, the index
 * family and quantized GEMMs that are not dynamic can't. */
bool weft_fusion_can_head(const weft_call *call);
/* How many inputs an epilogue may add to such a call. They must broadcast to the call's result, and
 * be floats, or for an elementwise op quantized. An elementwise op that broadcasts has room up to
 * WEFT_KERNEL_INPUTS in all. A GEMM with a bias has room for one, which its output must not
 * overlap. Other ops have none.
 *
 * An epilogue may also read its head's own inputs, but only if weft_fusion_can_follow() holds for
 * the head. */
int weft_fusion_room(const weft_call *head);
/* Whether the call can be a step of an epilogue: an elementwise op of one or two inputs, which like
 * its result are floats or quantized, and whose row does not say `is_discontinuous`. If the call
 * has a `then`, that must qualify too, and becomes the next step. */
bool weft_fusion_can_follow(const weft_call *call);

/* Adds an epilogue and its `inputs` to a bound call, whose result then has the float type `type`.
 * The call keeps the pointer to the epilogue. */
void weft_fusion_attach(weft_call *head, const weft_epilogue *epilogue,
                        const weft_description *inputs, const weft_description *output);

/* Whether `head`, with or without an epilogue, can store its results where `shuffle` would move
 * them. The head must be a convolution, plain or transposed, that gives N,C,H,W floats. The shuffle
 * must be pixel_shuffle, depth_to_space or channel_shuffle, with no `then` and no change of type.
 *
 * To fuse the two, set the head's `shuffle`, and run it into a tensor of the shuffle's output shape
 * whose layout is not blocked. The epilogue's inputs keep the head's shape. */
bool weft_fusion_can_shuffle(const weft_call *head, const weft_call *shuffle);

#endif
