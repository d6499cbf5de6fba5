/* Runs a case directly in CLBlast, for comparison: on row-major tensors, and without the bias. */
#ifndef WEFT_PERF_CLBLAST_PEER_H
#define WEFT_PERF_CLBLAST_PEER_H

#include "harness/cases/case.h"

typedef enum { PEER_GEMM, PEER_CONVGEMM, PEER_ROUTINES } peer_routine;

typedef struct {
    weft_context *context;
    const weft_case *test_case;
    weft_tensor *inputs[2], *output;
} peer;

bool peer_can_run(const weft_case *test_case, peer_routine routine);
/* Uploads the case's inputs. The caller releases the peer, even after a failure. */
weft_status peer_create(weft_context *context, const weft_case *test_case, peer *made);
void peer_release(peer *made);
/* Runs the routine, and waits for the device. */
weft_status peer_run(const peer *made, peer_routine routine);
/* Fails unless the last run gave Weft's result. */
weft_status peer_verify(const peer *made);

#endif
