/* What a kernel can do besides its own op: a chain, and a shuffle of the places that it stores to.
 * These hold for every variant and profile, so a graph can fuse before it knows either. */
#ifndef WEFT_OPS_FUSION_H
#define WEFT_OPS_FUSION_H

#include "base/chain.h"
#include "ops/op.h"

/* Whether the call's kernel can take a chain. Its result is of a float type. */
bool weft_fusion_can_head(const weft_call *call);
/* How many inputs a chain may add to such a call. They are floats that broadcast to its result. A
 * product has room only after a bias. Only the chain of an op that can follow may read its head's
 * own inputs. */
int weft_fusion_room(const weft_call *head);
/* Whether the call can be a step of a chain: an op of one or two floats, to a float. */
bool weft_fusion_can_follow(const weft_call *call);

/* Adds the chain and its inputs to a bound call, whose result then has that float type. The call
 * keeps the pointer to the chain. */
void weft_fusion_attach(weft_call *head, const weft_chain *chain, const weft_description *inputs,
                        weft_type type);

/* Whether `head`, with or without a chain, can store its results where `shuffle` would move them.
 * To do so, set its `shuffle`, and give it an output of that call's shape that is not blocked. */
bool weft_fusion_can_shuffle(const weft_call *head, const weft_call *shuffle);

#endif
