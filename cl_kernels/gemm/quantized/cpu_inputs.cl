/* Copies a register tile's inputs for gemm/quantized/cpu_chunk.cl, so that each row's terms lie
 * side by side whatever the input's layout. They are unsigned bytes there, so 128 is added to
 * signed ones and to their zero point. A tap outside the input gets the zero point. */
#include "cl_kernels/gemm/cpu_rows.cl"
#include "cl_kernels/gemm/quantized/cpu_quads.cl"

/* The terms of a chunk, whose weights then take 24 KiB of the L1 cache in the widest panel. */
enum { CHUNK_TERMS = 384, VECTOR_BYTES = LANES * QUAD };

/* A row has room for a vector that starts at its last term. */
typedef union {
    uchar terms[CHUNK_TERMS + VECTOR_BYTES];
    uint quads[CHUNK_TERMS / QUAD + LANES];
    uint16 vectors[CHUNK_TERMS / VECTOR_BYTES + 1];
} copied_row;

/* Where a chunk's inputs lie. Its first term is at `tap` and `channel`. */
typedef struct {
    window_tap tap;
    int channel;
    int offsets[CHUNK_TERMS + LANES]; /* from a row's base */
} term_list;

#define IN_EACH_BYTE(byte) ((byte)*0x01010101U)
/* Flipping a byte's top bit adds 128 to it. */
#define X_SHIFT (is_signed_byte(OPERAND_X) ? 128 : 0)

/* The zero point of the copied inputs. */
INLINE uint copied_zero_point(const product_args *args) {
    return args->operands[OPERAND_X].zero_point + X_SHIFT;
}

/* Copies the terms from `first` to `end` of one row: vectors if they are contiguous and no vector
 * would reach past x, else quads if each lies in a block of channels, else bytes. It may write past
 * `end`. */
INLINE void copy_terms(const product_args *args, global const uchar *x, int base,
                       const int *offsets, int first, int end, copied_row *row) {
#define MOVE(type, term, offset)                                                                   \
    UNALIGNED(private, type, row->terms + (term)) =                                                \
        UNALIGNED(global const, type, x + (base + (offset))) ^ (type)IN_EACH_BYTE(X_SHIFT)
    const operand_args *input = &args->operands[OPERAND_X];
    if (input->channel.shift == 0 && input->channel.stride == 1 &&
        base + offsets[end - 1] <= input->end - VECTOR_BYTES) {
        ROLLED(int term = first, shift = offsets[first] - first; term < end; term += VECTOR_BYTES) {
            MOVE(uint16, term, shift + term);
        }
    } else if (input->channel.shift >= 2 && args->channels % QUAD == 0) {
        ROLLED(int term = first; term < end; term += QUAD) {
            MOVE(uint, term, offsets[term]);
        }
    } else {
        ROLLED(int term = first; term < end; term++) {
            MOVE(uchar, term, offsets[term]);
        }
    }
}

/* Copies `count` terms for the register tile that starts at row `first`, and puts zeros after them.
 * Each turn takes the channels of one tap. Away from the image's edge it takes a whole line of taps
 * if those are adjacent, as they are in nhwc. */
INLINE void copy_inputs(const product_args *args, const subproblem *sub, global const uchar *x,
                        const row_block *block, int first, const term_list *terms, int count,
                        copied_row *restrict rows) {
    const operand_args *input = &args->operands[OPERAND_X];
    bool is_edge = is_at_edge(args, sub, block, first);
    bool takes_lines = !is_edge && input->x.shift == 0 &&
                       input->x.stride * (long)sub->x.tap_distance == args->channels;
    uint16 padding = IN_EACH_BYTE(copied_zero_point(args));
    window_tap tap = terms->tap;
    ROLLED(int term = 0, end = -terms->channel; term < count; term = end) {
        int inside = is_edge ? rows_inside(args, sub, block, first, tap) : ALL_ROWS;
        int taps = takes_lines ? sub->x.taps - tap.x : 1;
        end = min(end + taps * args->channels, count);
        ROLLED(int row = 0; row < ROWS; row++) {
            if (inside >> row & 1)
                copy_terms(args, x, block->inputs[first + row], terms->offsets, term, end,
                           rows + row);
            else
                ROLLED(int at = term; at < end; at += VECTOR_BYTES) {
                    UNALIGNED(private, uint16, rows[row].terms + at) = padding;
                }
        }
        tap.x += taps - 1;
        next_tap(sub, &tap);
    }
    EACH_ROW(row) {
        UNALIGNED(private, uint16, rows[row].terms + count) = 0;
    }
}
