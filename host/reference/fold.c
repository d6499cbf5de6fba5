/* Folds, that is combines, the elements of one reduction or window into their sum, mean, product,
 * largest or smallest, or the place of the largest. Beside the result it keeps what the error bound
 * needs. */
#include "reference/fold.h"

#include "reference/encoding.h"

static bool adds_up(weft_folding folding) {
    return folding == WEFT_SUM || folding == WEFT_MEAN;
}

weft_fold weft_fold_start(const weft_evaluation *evaluation) {
    weft_fold fold = {evaluation};
    if (evaluation->op->folding == WEFT_PRODUCT) {
        fold.real = fold.growth = fold.decay = 1;
        fold.integer = 1;
    } else if (!adds_up(evaluation->op->folding)) {
        /* What a max pool gives for a window that has only padding in it. */
        fold.integer = weft_type_of(evaluation->call->inputs[0].type)->lowest;
        fold.real = -INFINITY;
    }
    return fold;
}

static void add_integer(weft_fold *fold, weft_folding folding, int64_t x) {
    if (adds_up(folding)) {
        fold->integer = (int64_t)((uint64_t)fold->integer + (uint64_t)x);
        return;
    }
    if (folding == WEFT_PRODUCT) {
        fold->integer = weft_wrap(fold->evaluation->call->inputs[0].type,
                                  (int64_t)((uint64_t)fold->integer * (uint64_t)x));
        return;
    }
    bool is_better = folding == WEFT_SMALLEST ? x < fold->integer : x > fold->integer;
    if (fold->count == 0 || is_better) {
        fold->integer = x;
        fold->place = fold->count;
    }
}

static void add_real(weft_fold *fold, weft_folding folding, double x) {
    if (adds_up(folding)) {
        fold->real += x;
        fold->magnitudes += fabs(x);
        return;
    }
    if (folding == WEFT_PRODUCT) {
        fold->real *= x;
        if (isfinite(x) && x != 0)
            /* The largest and the smallest magnitude that a partial product could have, in any
             * order. */
            *(fabs(x) > 1 ? &fold->growth : &fold->decay) *= fabs(x);
        return;
    }
    bool is_better = folding == WEFT_SMALLEST ? x < fold->real : x > fold->real;
    bool is_first_nan = isnan(x) && !isnan(fold->real);
    if (fold->count == 0 || is_better || is_first_nan) {
        fold->real = x;
        fold->place = fold->count;
    }
}

void weft_fold_add(weft_fold *fold, int64_t from) {
    const weft_evaluation *evaluation = fold->evaluation;
    if (evaluation->call->domain == WEFT_INTEGRAL)
        add_integer(fold, evaluation->op->folding, weft_get_integer(evaluation, 0, from));
    else
        add_real(fold, evaluation->op->folding, evaluation->numbers[0][from]);
    fold->count++;
}

/* Whether some order of the factors leaves float's range, since a kernel may multiply in any
 * order. */
static bool may_leave_range(const weft_fold *fold) {
    return fold->evaluation->op->folding == WEFT_PRODUCT &&
           (fold->growth > FLT_MAX / 2 || fold->decay < 2 * FLT_MIN);
}

static weft_estimate real_result(const weft_fold *fold, double divisor, double ulps) {
    switch (fold->evaluation->op->folding) {
    case WEFT_SUM: return weft_within_ulps_of(fold->real, ulps, fold->magnitudes);
    case WEFT_MEAN:
        return weft_within_ulps_of(fold->real / divisor, ulps, fold->magnitudes / divisor);
    case WEFT_PRODUCT: return weft_within_ulps(fold->real, weft_sum_ulps(fold->count));
    case WEFT_PLACE_OF_LARGEST: return weft_exactly((double)fold->place);
    default: return weft_exactly(fold->real);
    }
}

void weft_fold_put(const weft_fold *fold, int64_t at, int64_t divisor, int64_t additions) {
    const weft_evaluation *evaluation = fold->evaluation;
    bool wants_place = evaluation->op->folding == WEFT_PLACE_OF_LARGEST;
    if (evaluation->call->domain == WEFT_INTEGRAL)
        weft_put_integer(evaluation, at, wants_place ? fold->place : fold->integer);
    else if (may_leave_range(fold))
        weft_put_undetermined(evaluation, at, fold->real);
    else
        weft_put_real(evaluation, at, real_result(fold, (double)divisor, weft_sum_ulps(additions)));
}
