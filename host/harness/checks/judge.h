/* Judges the outcome of running one case, by the rules of verify/compare.h. */
#ifndef WEFT_HARNESS_CHECKS_JUDGE_H
#define WEFT_HARNESS_CHECKS_JUDGE_H

#include "harness/device/execute.h"
#include "verify/compare.h"

weft_rules weft_rules_of(const weft_call *call);
/* Compares the values, and counts the dirty padding lanes and the touched guards. */
weft_verdict weft_judge(const weft_case *test_case, const weft_outcome *outcome,
                        const weft_expected *expected);
/* If every input was finite and no expected value is, then agreeing with the reference proves
 * nothing. This marks such a pass as inconclusive. */
void weft_verdict_require_finite(weft_verdict *verdict, const weft_case *test_case);
/* Runs the reference for a filled case, and then both of the functions above. */
weft_status weft_judge_by_reference(const weft_context *context, const weft_case *test_case,
                                    const weft_outcome *outcome, weft_verdict *verdict);

#endif
