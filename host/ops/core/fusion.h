/* What a kernel can do besides its own op: a chain, and a shuffle of the places that it stores to.
 * These hold for every variant and profile, so a graph can fuse before it knows either. */
#ifndef WEFT_OPS_CORE_FUSION_H
#define WEFT_OPS_CORE_FUSION_H

#include "base/epilogue.h"
#include "ops/core/op.h"

/* Whether the call's kernel can take a chain: any op that computes a float result in floats, or
 * moves or converts to one, but for views, `concat`, lookups and quantized products. */
bool weft_fusion_can_head(const weft_call *call);
/* How many inputs a chain may add to such a call. They are floats that broadcast to its result. A
 * map has room up to a kernel's inputs, and a product for one after its bias, which its output must
 * not overlap. Only the chain of an op that can follow may read its head's own inputs. */
int weft_fusion_room(const weft_call *head);
/* Whether the call can be a step of a chain: a map of one or two floats, to a float, that has no
 * steps. Its `then`, if it has one, can be the next step. */
bool weft_fusion_can_follow(const weft_call *call);

/* Adds the chain and its inputs to a bound call, whose result then has that float type. The call
 * keeps the pointer to the chain. */
void weft_fusion_attach(weft_call *head, const weft_epilogue *epilogue,
                        const weft_description *inputs, weft_type type);

/* Whether `head`, with or without a chain, can store its results where `shuffle` would move them:
 * a convolution to N,C,H,W, plain or transposed, and then pixel_shuffle, depth_to_space or
 * channel_shuffle with no `then` and no change of type. The chain's inputs keep the head's shape.
 * To do so, set its `shuffle`, and give it an output of that call's shape that is not blocked. */
bool weft_fusion_can_shuffle(const weft_call *head, const weft_call *shuffle);

#endif
