/* Compares a result with a peer: another library's result for the same case, given by --expect.
 * A peer has no bounds of its own, so floats may differ by a share of its largest finite value. */
#ifndef WEFT_HARNESS_CHECKS_PEER_H
#define WEFT_HARNESS_CHECKS_PEER_H

#include "harness/checks/judge.h"

/* A peer for one op. Starts as {0}; free `expected` with weft_expected_free(). */
typedef struct {
    weft_expected expected;
    bool has_other_shape; /* then `expected` is empty, and every comparison fails */
} weft_peer;

/* The shape that the peer's file must have: the result's, in the order of the case's axes. */
weft_shape weft_peer_shape(const weft_case *test_case);
/* Makes a peer of the array, whose data it may take over. It fills the bound case, because the
 * reference's bounds apply wherever they are wider, as they are for a sum that cancels. */
weft_status weft_peer_create(weft_case *test_case, weft_array *array, weft_peer *peer);
weft_verdict weft_peer_judge(const weft_peer *peer, const weft_case *test_case,
                             const weft_array *got);

/* The last step of weft_peer_create(), for an array in the shape of the call's output. */
weft_status weft_expect_peer(const weft_call *call, const weft_expected *reference,
                             weft_array *peer, weft_expected *expected);

/* How a graph ran, as far as the comparison of its outputs with their peers depends on it. */
typedef struct {
    bool in_halves;                 /* its precision was f16 */
    bool must_be_finite;            /* an output with nothing finite is inconclusive */
    weft_quantization quantization; /* that the output was converted to, if any */
} weft_graph_peer_options;

/* Compares one output of a graph with its peer, whose data it may take over. */
weft_status weft_graph_peer_judge(const weft_array *got, weft_array *peer,
                                  weft_graph_peer_options options, weft_verdict *verdict);

#endif
