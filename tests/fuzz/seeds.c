/* Writes the first inputs of the fuzzers that don't get them from the tests. */
#include "support/seeds.h"

#include <stdlib.h>

#include "base/integers.h"
#include "cli/files/formats.h"
#include "harness/cases/random_case.h"
#include "support/testing.h"

static void keep_cases(void) {
    enum { DRAWS = 6 };
    weft_random random = {1};
    for (int index = 0; index < DRAWS * weft_op_count(); index++) {
        weft_case test_case;
        assert_ok(weft_case_draw(weft_op_at(index / DRAWS), &random, &test_case));
        keep_seed("case", test_case.text.text, test_case.text.length);
        weft_case_free(&test_case);
    }
}

static void keep_arrays(void) {
    for (int type = WEFT_FIRST_TYPE; type <= WEFT_LAST_TYPE; type++) {
        weft_array array;
        char *data;
        size_t bytes;
        FILE *file = open_memstream(&data, &bytes);
        assert_ok(weft_array_create(type, (weft_shape){type % 4, {2, 3, 2}}, &array));
        assert_ok(weft_npy_write(file, &array));
        fclose(file);
        keep_seed("npy", data, bytes);
        free(data);
        weft_array_free(&array);
    }
}

static void keep_tunings(void) {
    static const char *const choices[] = {
        "tile rows=4 vectors=2 shares=2 streams=1",
        "tile fewest_rows=2 most_rows=8 follows_reads=1 hoisted=2 prefetches=1 ahead=4",
        "winograd tiles=8",
        "general group=64 team=4",
        "transpose most_lanes=4 turns=2 box=8 fill=512",
        "shared quads=2 down=8 across=16 layers=2 parts=4",
    };
    for (int index = 0; index < WEFT_LENGTH(choices); index++) {
        weft_text text = {0};
        weft_text_add(&text, "weft tunings 1\ndevice\tdriver\tcpu\t0\tneg 4\t%s\n", choices[index]);
        keep_seed("tunings", text.text, text.length);
    }
}

int main(void) {
    keep_cases();
    keep_arrays();
    keep_tunings();
    return 0;
}
