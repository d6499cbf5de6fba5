/* The passes that sort the rows of search/rows.cl, for the `general` variants of argsort and nms.
 */
#include "cl_kernels/gpu/sort.cl"
#include "cl_kernels/search/rows.cl"

INLINE void sort_rows(const rows_args *rows, const sort_args *sort, INPUT(SORTED) x,
                      local entry *tile, global entry *memory, int pass) {
    if (pass > 0) {
        merge_runs(sort, memory, pass);
    } else if (GROUP_NUMBER < sort->tiles) {
        EACH_SHARE(slot, sort->slots) {
            slot_source source = source_of(sort, slot);
            tile[slot] = source.exists
                             ? entry_at(rows, x, row_address(rows, source.row), source.position)
                             : LAST_ENTRY;
        }
        sort_tile(sort, tile, memory);
    }
}
