/* Times a list of cases in Weft and in CLBlast as it is installed, on the same device. A ratio
 * above 1 means that Weft is faster. WEFT_DEVICE and WEFT_PROFILE apply.
 *
 *     build/weft-against-clblast < perf/compute.txt */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "clblast_peer.h"
#include "harness/timing/bench.h"

enum { RUNS = 9 };

typedef struct {
    weft_context *context;
    int count;
    double logarithms, lowest;
} comparison;

/* Times one of CLBlast's routines, and lowers `fastest` to its median if that is less. The first
 * run compiles, so it is checked and not timed. */
static weft_status time_routine(const peer *made, peer_routine routine, double *fastest) {
    WEFT_TRY(peer_run(made, routine));
    WEFT_TRY(peer_verify(made));
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = weft_now_ms();
        WEFT_TRY(peer_run(made, routine));
        times[run] = weft_now_ms() - start;
    }
    *fastest = fmin(*fastest, weft_median(times, RUNS));
    return WEFT_OK;
}

static weft_status time_peer(weft_context *context, const weft_case *test_case, double *fastest) {
    peer made = {0};
    weft_status status = peer_create(context, test_case, &made);
    for (peer_routine routine = 0; routine < PEER_ROUTINES && !status; routine++)
        if (peer_can_run(test_case, routine))
            status = time_routine(&made, routine, fastest);
    peer_release(&made);
    return status;
}

static weft_status compare_case(comparison *all, weft_case *test_case) {
    WEFT_TRY(weft_case_bind(test_case));
    if (!peer_can_run(test_case, PEER_GEMM) && !peer_can_run(test_case, PEER_CONVGEMM)) {
        printf("%6s %9s %10s  %s\n", "-", "-", "-", test_case->text.text);
        return WEFT_OK;
    }
    if (test_case->inputs[0].path || test_case->inputs[1].path)
        return WEFT_REFUSE("give shapes, not files");
    weft_timing timing;
    double peer_ms = INFINITY;
    WEFT_TRY(weft_case_fill(test_case));
    WEFT_TRY(weft_bench(all->context, test_case, NULL, RUNS, &timing));
    WEFT_TRY(time_peer(all->context, test_case, &peer_ms));
    double ratio = peer_ms / timing.median_ms;
    printf("%6.1f %9.3f %10.3f  %s\n", ratio, timing.median_ms, peer_ms, test_case->text.text);
    all->lowest = all->count++ ? fmin(all->lowest, ratio) : ratio;
    all->logarithms += log(ratio);
    return WEFT_OK;
}

static weft_status compare_line(comparison *all, char *line) {
    weft_words words;
    WEFT_TRY(weft_words_split(line, &words));
    if (words.count == 0)
        return WEFT_OK;
    weft_case test_case;
    weft_status status = weft_case_parse(&words, &test_case);
    if (!status)
        status = weft_error_about(test_case.text.text, compare_case(all, &test_case));
    weft_case_free(&test_case);
    return status;
}

int main(void) {
    comparison all = {0};
    weft_status status = weft_context_create(NULL, &all.context);
    if (!status)
        printf("%s\n%6s %9s %10s  case\n", weft_context_device_name(all.context), "ratio",
               "Weft ms", "CLBlast ms");
    for (char line[1024]; !status && fgets(line, sizeof line, stdin); fflush(stdout))
        status = compare_line(&all, line);
    if (status)
        fprintf(stderr, "%s\n", weft_last_error());
    else if (all.count > 0)
        printf("%6.1f is the geometric mean of %d, and %.1f the lowest\n",
               exp(all.logarithms / all.count), all.count, all.lowest);
    weft_context_release(all.context);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
