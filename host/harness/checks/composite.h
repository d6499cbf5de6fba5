/* Runs the case of a composite, and checks it. A composite has no reference of its own. Each of its
 * calls is compared with that op's reference, on the inputs that the device gave it, so every bound
 * is as tight as for the op alone. That the calls add up to the right op is shown by the worked
 * examples, and by --expect. */
#ifndef WEFT_HARNESS_CHECKS_COMPOSITE_H
#define WEFT_HARNESS_CHECKS_COMPOSITE_H

#include "harness/checks/judge.h"

/* Runs a filled case, and reads back an outcome for each of the op's outputs. Unless `verdict` is
 * NULL, it gets the verdict of the worst call. Free the outcomes even after a failure. */
weft_status weft_execute_composite(weft_context *context, const weft_case *test_case,
                                   weft_outcome outcomes[WEFT_MAX_OUTPUTS], weft_verdict *verdict);
void weft_outcomes_free(weft_outcome outcomes[WEFT_MAX_OUTPUTS]);

#endif
