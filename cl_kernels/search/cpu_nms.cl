/* nms, the `rows` variant for processors. A work-item takes some whole rows of scores. It sorts a
 * row's candidates (search/cpu_select.cl), and compares each in turn with the boxes that it has
 * kept, 16 at a time.
 *
 * Options: those of common/memory.cl and layouts/accessors.cl. */
#include "cl_kernels/search/boxes.cl"
#include "cl_kernels/search/cpu_select.cl"

/* At first only so many candidates are sorted for each place of the output, and the rest if those
 * do not fill it. */
enum { SURPLUS = 8 };

/* Some kept boxes, with a vector for each of a box's coordinates and one for its area. Lanes that
 * have no box yet hold points, which overlap nothing. */
typedef union {
    float16 vectors[BLOCK_FIELDS];
    float lanes[BLOCK_FIELDS][BLOCK_BOXES];
} box_block;

/* A quick test in vectors, which is false only if overlap() is false for all the block's boxes. */
INLINE bool may_overlap(global const box_block *block, box mine, float threshold) {
    global const float16 *field = block->vectors;
    float16 height =
        (field[2] < mine.z ? field[2] : mine.z) - (field[0] > mine.x ? field[0] : mine.x);
    float16 width =
        (field[3] < mine.w ? field[3] : mine.w) - (field[1] > mine.y ? field[1] : mine.y);
    float16 shared = height * width, joint = field[4] + area_of(mine) - shared;
    int16 hits = height > 0 && shared > threshold * (1 - CLOSE) * joint;
    int8 eight = hits.lo | hits.hi;
    int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

INLINE box box_in_lane(global const box_block *block, int lane) {
    return (box)(block->lanes[0][lane], block->lanes[1][lane], block->lanes[2][lane],
                 block->lanes[3][lane]);
}

INLINE bool is_suppressed(global const box_block *kept, int kept_count, box mine, float threshold) {
    ROLLED(int first = 0; first < kept_count; first += BLOCK_BOXES, kept++) {
        if (!may_overlap(kept, mine, threshold))
            continue;
        ROLLED(int lane = 0; lane < BLOCK_BOXES; lane++) {
            if (overlap(mine, box_in_lane(kept, lane), threshold))
                return true;
        }
    }
    return false;
}

INLINE void keep(global box_block *kept, int place, box mine) {
    global box_block *block = kept + place / BLOCK_BOXES;
    const float fields[BLOCK_FIELDS] = {mine.x, mine.y, mine.z, mine.w, area_of(mine)};
    UNROLLED(int field = 0; field < BLOCK_FIELDS; field++) {
        if (place % BLOCK_BOXES == 0)
            block->vectors[field] = 0;
        block->lanes[field][place % BLOCK_BOXES] = fields[field];
    }
}

/* The work-item's scratch memory has the kept boxes, and then the entries. */
OUT_OF_LINE void suppress_share(int item, global void *output, global const void *boxes,
                                global const void *scores, global uint *scratch,
                                const cpu_nms_args *args) {
    const rows_args *rows = &args->rows;
    const row_shares_args *shares = &args->shares;
    global box_block *kept = (global box_block *)(scratch + (size_t)item * shares->item_words);
    global entry *entries = (global entry *)(kept + (shares->places - 1) / BLOCK_BOXES + 1);
    EACH_ROW(row, shares, item) {
        entry limit = (entry)(0, key_limit(&args->boxes));
        int first_box = boxes_address(rows, &args->boxes, row), place = 0, next = 0;
        int start = address_of_number(&shares->output, &rows->shape, row);
        ROLLED(int wanted = min(shares->places * SURPLUS, shares->length);;
               wanted = shares->length) {
            int count = select_entries(rows, shares, scores, row, wanted, limit, entries);
            ROLLED(; next < count && place < shares->places; next++) {
                box mine = box_at(rows, &args->boxes, boxes, first_box, entries[next].x);
                if (is_suppressed(kept, place, mine, args->boxes.iou_threshold))
                    continue;
                keep(kept, place, mine);
                store_position(rows, shares, output, start, place++, entries[next].x);
            }
            if (place == shares->places || count < wanted || count == shares->length)
                break;
        }
        ROLLED(; place < shares->places; place++) {
            store_position(rows, shares, output, start, place, -1);
        }
    }
}

KERNEL search_cpu_nms(global void *output, global const void *boxes, global const void *scores,
                      global uint *scratch, cpu_nms_args args) {
    suppress_share(get_global_id(0), output, boxes, scores, scratch, &args);
}
