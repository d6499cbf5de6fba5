/* Folds the windows along one axis, in private memory. A vector's lanes are 16 channels or 16
 * bands, so all have the same window.
 *
 * Options:
 *   SHORT_TAPS  in a max pool with no dilation and no window longer than 3, the longest; else 0 */
#include "cl_kernels/pool/cpu_store.cl"

/* One vector at each position along the axis, and one for each window's fold. */
typedef struct {
    const NUMBER *terms;
    NUMBER *folds;
    int pitch;             /* from one position to the next, and from one fold to the next */
    const destination *to; /* null unless the folds are the pool's results */
} sequence;

#define TERM(along, position) NUMBERS_AT((along).terms + (position) * (along).pitch)
#define FOLD(along, output) NUMBERS_AT((along).folds + (output) * (along).pitch)

INLINE void put_fold(sequence along, int output, window taps, number fold) {
    if (along.to)
        put_result(along.to, output, taps, fold, along.folds + output * along.pitch);
    else
        FOLD(along, output) = fold;
}

/* A short window needs no loop, since a maximum may take its last tap again. */
INLINE void fold_window(sequence along, int output, window taps, int step) {
    number fold = SHORT_TAPS ? TERM(along, taps.first) : neutral();
    UNROLLED(int tap = 1; tap < SHORT_TAPS; tap++) {
        fold = fold_in(fold, TERM(along, min(taps.first + tap, taps.end - 1)));
    }
    ROLLED(int position = taps.first; !SHORT_TAPS && position < taps.end; position += step) {
        fold = fold_in(fold, TERM(along, position));
    }
    put_fold(along, output, taps, fold);
}

/* Van Herk's method, which takes three steps for each window, however long. The windows that start
 * before the end of a first one are cut there. Going back from the cut, a running fold gives each
 * one's first part, and going on from it another gives the rest. */
INLINE void fold_overlapping_windows(sequence along, const window *windows, int count) {
    ROLLED(int first = 0, end = 0; first < count; first = end) {
        int cut = windows[first].end;
        while (end < count && windows[end].first < cut)
            end++;
        number fold = neutral();
        ROLLED(int output = end - 1, position = cut; output >= first; output--) {
            ROLLED(; position > windows[output].first; position--) {
                fold = fold_in(fold, TERM(along, position - 1));
            }
            FOLD(along, output) = fold;
        }
        fold = neutral();
        ROLLED(int output = first, position = cut; output < end; output++) {
            ROLLED(; position < windows[output].end; position++) {
                fold = fold_in(fold, TERM(along, position));
            }
            put_fold(along, output, windows[output], fold_in(fold, FOLD(along, output)));
        }
    }
}

INLINE void fold_windows(sequence along, const window *windows, int count, int step,
                         bool overlap_much) {
    if (overlap_much)
        fold_overlapping_windows(along, windows, count);
    else
        ROLLED(int output = 0; output < count; output++) {
            fold_window(along, output, windows[output], step);
        }
}
