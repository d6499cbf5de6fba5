/* nms, the `general` variant, which is the one for GPUs. The first passes sort each row of scores
 * (gpu/sort.cl). In the last, a work-group takes one row, and goes through its candidates in
 * batches, the best first:
 *
 *   1. Several work-items share each candidate, and compare it with the boxes that are kept so far
 *      and with the better candidates of its batch.
 *   2. Every work-item decides from the resulting bits which candidates of the batch are kept.
 *   3. Those are added to the kept boxes.
 *
 * The kept boxes' positions are left in the scratch memory for search/general_positions.cl.
 *
 * Options: those of gpu/sort.cl, common/memory.cl and layouts/accessors.cl. */
#include "cl_kernels/search/boxes.cl"
#include "cl_kernels/search/general_rows.cl"

/* A batch has a bit for each candidate in one word. A work-item's part is its number among those
 * that share its candidate. */
enum { BATCH = GROUP_SIZE < 32 ? GROUP_SIZE : 32, PARTS = GROUP_SIZE / BATCH };
#define CANDIDATE ((uint)get_local_id(0) % BATCH)
#define PART ((uint)get_local_id(0) / BATCH)

/* Bit j of rivals[i] says that candidate j suppresses candidate i if it is kept. Bit i itself says
 * that candidate i is dropped in any case. */
typedef struct {
    box boxes[BATCH];
    uint rivals[BATCH];
} batch;

/* This work-item's part of its candidate's rivals. */
INLINE uint find_rivals(local const batch *candidates, global const box *kept, uint kept_count,
                        float threshold) {
    box mine = candidates->boxes[CANDIDATE];
    uint rivals = 0;
    ROLLED(uint other = PART; other < kept_count; other += PARTS) {
        rivals |= (uint)overlap(mine, kept[other], threshold) << CANDIDATE;
    }
    ROLLED(uint other = PART; other < CANDIDATE; other += PARTS) {
        rivals |= (uint)overlap(mine, candidates->boxes[other], threshold) << other;
    }
    return rivals;
}

/* The bits of the candidates that are kept. */
INLINE uint find_survivors(local const batch *candidates) {
    uint survivors = 0;
    ROLLED(uint candidate = 0; candidate < BATCH; candidate++) {
        uint bit = 1U << candidate;
        survivors |= candidates->rivals[candidate] & (survivors | bit) ? 0 : bit;
    }
    return survivors;
}

INLINE void suppress_row(const general_nms_args *args, INPUT(1) boxes, local batch *candidates,
                         global uint *scratch) {
    uint row = GROUP_NUMBER, places = args->places, kept_count = 0;
    global const entry *sorted =
        runs_of(&args->sort, (global entry *)scratch, args->sort_passes - 1, row);
    global box *kept = (global box *)(scratch + args->kept_boxes) + row * places;
    global int *positions = (global int *)scratch + args->kept_positions + row * places;
    uint count = count_before(sorted, args->sort.length, (entry)(0, key_limit(&args->boxes)));
    int start = boxes_address(&args->rows, &args->boxes, row);
    ROLLED(uint first = 0; first < count && kept_count < places; first += BATCH) {
        uint position = sorted[min(first + CANDIDATE, count - 1)].x;
        if (PART == 0) {
            candidates->boxes[CANDIDATE] =
                box_at(&args->rows, &args->boxes, boxes, start, position);
            candidates->rivals[CANDIDATE] = (uint)(first + CANDIDATE >= count) << CANDIDATE;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        uint rivals = find_rivals(candidates, kept, kept_count, args->boxes.iou_threshold);
        if (rivals)
            atomic_or(&candidates->rivals[CANDIDATE], rivals);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint survivors = find_survivors(candidates);
        uint place = kept_count + popcount(survivors & ((1U << CANDIDATE) - 1));
        if (PART == 0 && survivors >> CANDIDATE & 1 && place < places) {
            kept[place] = candidates->boxes[CANDIDATE];
            positions[place] = position;
        }
        kept_count += popcount(survivors);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    ROLLED(uint place = kept_count + get_local_id(0); place < places; place += GROUP_SIZE) {
        positions[place] = -1;
    }
}

KERNEL search_general_nms(OUTPUT output, INPUT(1) boxes, INPUT(2) scores, global uint *scratch,
                          general_nms_args args) {
    local union {
        entry tile[TILE];
        batch candidates;
    } memory;
    if (args.pass < args.sort_passes)
        sort_rows(&args.rows, &args.sort, scores, memory.tile, (global entry *)scratch, args.pass);
    else if (GROUP_NUMBER < args.sort.rows)
        suppress_row(&args, boxes, &memory.candidates, scratch);
}
