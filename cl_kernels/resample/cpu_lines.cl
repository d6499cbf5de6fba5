/* How resample/cpu_rows.cl blends a row if it KEEPS_LINES. A line is a piece of one input row,
 * blended along the width, which takes shuffles. An op that enlarges the height needs each line for
 * several rows, and only weights and adds them. */
#include "cl_kernels/cpu/runs.cl"
#include "cl_kernels/resample/cpu_table.cl"

/* The last few lines, with the base that each was made from, or -1. */
typedef struct {
    int base[TAP_ROWS];
    real vectors[TAP_ROWS][VECTORS];
} kept_lines;

#if KEEPS_LINES
INLINE void make_line(global const void *input, const numbers_args *numbers, const table *piece,
                      int length, int base, ptrdiff_t ahead, real *line) {
    ROLLED(int vector = 0; vector * LANES < length; vector++) {
        real sum = 0;
        EACH_TAP(right) {
            const pattern *lanes = &piece->patterns[vector][0][right];
            const int16 *distances = &piece->distances[vector][0][right];
            if (lanes->kind == NO_LANES)
                continue;
            if (right == 0)
                prefetch_element(1, input, ahead + lanes->first);
            real term = decode(1, load_pattern(1, input, base, lanes, distances), numbers);
            sum += piece->weights[vector][right] * (*distances >= 0 ? term : 0);
        }
        line[vector] = sum;
    }
}

/* The kept line that has that base, or else one that the row does not need. */
INLINE int place_for_line(const kept_lines *kept, const row_sources *row, int base) {
    int unneeded = 0;
    EACH_ROW_OF_TAPS(place) {
        if (kept->base[place] == base)
            return place;
        bool is_needed = false;
        EACH_ROW_OF_TAPS(down) {
            is_needed |= row->exists[0][down] && row->base[0][down] == kept->base[place];
        }
        unneeded = is_needed ? unneeded : place;
    }
    return unneeded;
}

/* Computes and stores one row's piece, which starts at `address` in the output. */
INLINE void blend_lines(global void *output, global const void *input, const numbers_args *numbers,
                        const table *piece, int length, const row_sources *row, int address,
                        kept_lines *kept) {
    const real *lines[TAP_ROWS];
    ROLLED(int down = 0; down < TAP_ROWS; down++) {
        int base = row->base[0][down], place = place_for_line(kept, row, base);
        lines[down] = kept->vectors[place];
        if (row->exists[0][down] && kept->base[place] != base) {
            kept->base[place] = base;
            make_line(input, numbers, piece, length, base, row->ahead[1] + base - row->base[0][0],
                      kept->vectors[place]);
        }
    }
    uint16 results[VECTORS + 1];
    ROLLED(int vector = 0; vector * LANES < length; vector++) {
        if (!STREAMS)
            prefetch_element(0, output, row->ahead[0] + vector * LANES);
        real sum = 0;
        EACH_ROW_OF_TAPS(down) {
            if (row->exists[0][down])
                sum += row->weight[down] * lines[down][vector];
        }
        results[vector] = piece->is_element[vector] ? finish(sum, numbers) : 0;
    }
    /* A cache line that two rows share goes through the cache. */
    if (STREAMS && row->ahead[0] * bytes_of(0) % CACHE_LINE_BYTES != 0)
        prefetch_element(0, output, row->ahead[0]);
    store_run(output, address, (const uint *)results, length, STREAMS);
}
#endif
