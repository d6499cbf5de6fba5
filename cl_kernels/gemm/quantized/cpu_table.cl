/* Looks vectors of results up in a quantized product's table of 256 bytes, on a CPU. */
#include "cl_kernels/gemm/cpu_channels.cl"

enum { TABLE_ENTRIES = 256 };

typedef union {
    uchar entries[TABLE_ENTRIES];
    int16 quarters[4];
} byte_table;

INLINE void load_table(global const uchar *given, const numbers_args *numbers, byte_table *table) {
    int first = address_in_fifth(numbers, 0);
    bool is_contiguous = address_in_fifth(numbers, 1) == first + 1;
    UNROLLED(int quarter = 0; is_contiguous && quarter < 4; quarter++) {
        table->quarters[quarter] = UNALIGNED(global const, int16, given + first + 64 * quarter);
    }
    ROLLED(int index = 0; !is_contiguous && index < TABLE_ENTRIES; index++) {
        table->entries[index] = given[address_in_fifth(numbers, index)];
    }
}

/* With AVX-512 the table stays in four registers, and a lane picks the word that has its entry. */
INLINE uint16 look_up(const byte_table *table, uint16 indices) {
#ifdef HAS_AVX512
#define FROM_QUARTERS(first)                                                                       \
    __builtin_ia32_vpermi2vard512(table->quarters[first], as_int16(indices >> 2),                  \
                                  table->quarters[first + 1])
    int16 below = FROM_QUARTERS(0), above = FROM_QUARTERS(2);
    return as_uint16(indices < TABLE_ENTRIES / 2 ? below : above) >> (indices << 3 & 24) & 255;
#else
    word_lanes found = {indices};
    ROLLED(int lane = 0; lane < LANES; lane++) {
        found.lanes[lane] = table->entries[found.lanes[lane]];
    }
    return found.vector;
#endif
}
