/* Finds the first entries of one row (search/rows.cl), in order, in a single work-item.
 *
 * It collects the entries that precede a limit. Whenever its room is full, it sorts them, keeps the
 * wanted ones, and takes the last of those as the new limit. So a few entries of a long row cost
 * little more than reading it, and no order of the row takes more than linear time. */
#include "cl_kernels/search/rows.cl"

/* A list up to FEW_ENTRIES long is sorted by insertion, and a longer one by its keys' digits. */
enum { FEW_ENTRIES = 40, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
/* So many neighbouring elements are compared with the limit at once. */
enum { STRETCH = 32 };

INLINE void sort_by_insertion(global entry *entries, int count) {
    ROLLED(int next = 1; next < count; next++) {
        entry mine = entries[next];
        int place = next;
        ROLLED(; place > 0 && precedes(mine, entries[place - 1]); place--) {
            entries[place] = entries[place - 1];
        }
        entries[place] = mine;
    }
}

/* The digit of a key that starts at bit `shift`. */
INLINE uint digit_of(entry of, int shift) {
#ifdef WIDE_KEYS
    return (shift < 32 ? of.z >> shift : of.y >> (shift - 32)) % DIGITS;
#else
    return (of.y >> shift) % DIGITS;
#endif
}

/* A stable counting sort by one digit. */
INLINE void sort_by_digit(global const entry *from, global entry *to, int count, int shift) {
    int places[DIGITS] = {0};
    ROLLED(int at = 0; at < count; at++) {
        places[digit_of(from[at], shift)]++;
    }
    ROLLED(int digit = 0, before = 0; digit < DIGITS; digit++) {
        int own = places[digit];
        places[digit] = before;
        before += own;
    }
    ROLLED(int at = 0; at < count; at++) {
        to[places[digit_of(from[at], shift)]++] = from[at];
    }
}

/* Sorts entries among which equal keys are already in order. `spare` has as much room. */
OUT_OF_LINE void sort_entries(global entry *entries, global entry *spare, int count) {
    if (count <= FEW_ENTRIES) {
        sort_by_insertion(entries, count);
        return;
    }
    entry varying = 0;
    ROLLED(int at = 1; at < count; at++) {
        varying |= entries[at] ^ entries[0];
    }
    global entry *from = entries;
    ROLLED(int shift = 0; shift < 4 * (int)sizeof(entry); shift += DIGIT_BITS) {
        if (digit_of(varying, shift) == 0)
            continue;
        global entry *to = from == entries ? spare : entries;
        sort_by_digit(from, to, count, shift);
        from = to;
    }
    ROLLED(int at = 0; at < count && from != entries; at++) {
        entries[at] = from[at];
    }
}

/* An entry that none of STRETCH consecutive elements precedes. The first has that position. */
INLINE entry stretch_bound(const rows_args *rows, global const void *x, int address, int position) {
    uint least = UINT_MAX;
    for (int offset = 0; offset < STRETCH; offset++)
        least = min(least, entry_at_address(rows, x, address + offset, 0).y);
    entry bound = 0;
    bound.xy = (uint2)(position, least);
    return bound;
}

/* Leaves in `entries` the row's first `wanted` entries of those that precede `limit`, and returns
 * their number. `entries` has room for twice the CAPACITY(). */
OUT_OF_LINE int select_entries(const rows_args *rows, const row_shares_args *shares,
                               global const void *x, int row, int wanted, entry limit,
                               global entry *entries) {
    int start = row_address(rows, row), count = 0, capacity = CAPACITY(wanted, shares->length);
    bool is_consecutive = rows->view.stride[RANK - 1] == 1 && rows->view.block_axis != RANK - 1;
    ROLLED(int first = 0, end; first < shares->length; first = end) {
        end = first + min((int)STRETCH, shares->length - first);
        if (is_consecutive && end - first == STRETCH &&
            !precedes(stretch_bound(rows, x, start + first, first), limit))
            continue;
        ROLLED(int position = first; position < end; position++) {
            if (count == capacity) {
                sort_entries(entries, entries + capacity, count);
                count = wanted;
                limit = entries[wanted - 1];
            }
            entry next = entry_at(rows, x, start, position);
            entries[count] = next;
            count += precedes(next, limit);
        }
    }
    sort_entries(entries, entries + capacity, count);
    return min(count, wanted);
}

/* Loops over the rows of work-item `item`. */
#define EACH_ROW(row, shares, item)                                                                \
    ROLLED(int row = (item) * (shares)->rows_per_item,                                             \
           end = row + min((shares)->rows_per_item, (shares)->rows - row);                         \
           row < end; row++)

/* Stores a position at a place of the output's row that starts at the address `start`. */
INLINE void store_position(const rows_args *rows, const row_shares_args *shares,
                           global void *output, int start, int place, int position) {
    store_one(output, start + offset_along(&shares->output, RANK - 1, place),
              encode_whole(position, &rows->numbers));
}
