/* Copies a register tile's inputs for gemm/quantized/cpu_chunk.cl, so that each row's terms lie
 * side by side whatever the input's layout. They are unsigned bytes there, so 128 is added to
 * signed ones and to their zero point. A tap outside the input gets the zero point. */
#include "cl_kernels/gemm/cpu_rows.cl"
#include "cl_kernels/gemm/quantized/cpu_dot.cl"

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

/* The zero point of the copied inputs. */
INLINE uint copied_zero_point(const product_args *args) {
    return args->operands[OPERAND_X].zero_point + X_SHIFT;
}

#define COPIED(type, row, term) UNALIGNED(private, type, rows[row].terms + (term))
#define SHIFTED(type, address)                                                                     \
    (UNALIGNED(global const, type, x + (address)) ^ (type)IN_EACH_BYTE(X_SHIFT))

/* These two copy the terms from `first` to `end`. The rows that are not in the mask `inside` get
 * the zero point. This one takes contiguous terms, and reads and writes up to a vector past them.
 */
INLINE void copy_vectors(const product_args *args, global const uchar *x, const int *bases,
                         int inside, const int *offsets, int first, int end, copied_row *rows) {
    uint16 padding = IN_EACH_BYTE(copied_zero_point(args));
    ROLLED(int term = first; term < end; term += VECTOR_BYTES) {
        EACH_ROW(row) {
            COPIED(uint16, row, term) =
                inside >> row & 1 ? SHIFTED(uint16, bases[row] + offsets[term]) : padding;
        }
    }
}

/* This one takes any terms: by quads if each lies in a block of channels, and else by bytes. */
INLINE void copy_singly(const product_args *args, global const uchar *x, const int *bases,
                        int inside, const int *offsets, int first, int end, copied_row *rows) {
    uint padding = IN_EACH_BYTE(copied_zero_point(args));
    bool has_quads = args->operands[OPERAND_X].channel.shift >= 2 && args->channels % QUAD == 0;
    ROLLED(int term = first; has_quads && term < end; term += QUAD) {
        EACH_ROW(row) {
            COPIED(uint, row, term) =
                inside >> row & 1 ? SHIFTED(uint, bases[row] + offsets[term]) : padding;
        }
    }
    ROLLED(int term = first; !has_quads && term < end; term++) {
        EACH_ROW(row) {
            rows[row].terms[term] =
                inside >> row & 1 ? SHIFTED(uchar, bases[row] + offsets[term]) : padding;
        }
    }
}

/* Copies `count` terms for the register tile that starts at row `first`, and puts zeros after them.
 * Each turn takes the channels of one tap. Away from the image's edge it takes a whole line of taps
 * if those are adjacent, as they are in nhwc, and all the terms if the channels lie apart. */
INLINE void copy_inputs(const product_args *args, const subproblem *sub, global const uchar *x,
                        const row_block *block, int first, const term_list *terms, int count,
                        copied_row *restrict rows) {
    const operand_args *input = &args->operands[OPERAND_X];
    bool is_edge = is_at_edge(args, sub, block, first);
    bool are_contiguous = input->channel.shift == 0 && input->channel.stride == 1;
    bool takes_lines = !is_edge && input->x.shift == 0 &&
                       input->x.stride * (long)sub->x.tap_distance == args->channels;
    int bases[ROWS], last_base = INT_MIN;
    EACH_ROW(row) {
        bases[row] = block->inputs[first + row];
        last_base = max(last_base, bases[row]);
    }
    window_tap tap = terms->tap;
    ROLLED(int term = 0, end = -terms->channel; term < count; term = end) {
        int inside = is_edge ? rows_inside(args, sub, block, first, tap) : ALL_ROWS;
        int taps = takes_lines ? sub->x.taps - tap.x : 1;
        end = is_edge || are_contiguous ? min(end + taps * args->channels, count) : count;
        if (!are_contiguous ||
            (long)last_base + terms->offsets[end - 1] > input->end - VECTOR_BYTES)
            copy_singly(args, x, bases, inside, terms->offsets, term, end, rows);
        else if (inside == ALL_ROWS) /* the constant mask saves a test for each row */
            copy_vectors(args, x, bases, ALL_ROWS, terms->offsets, term, end, rows);
        else
            copy_vectors(args, x, bases, inside, terms->offsets, term, end, rows);
        tap.x += taps - 1;
        next_tap(sub, &tap);
    }
    EACH_ROW(row) {
        COPIED(uint16, row, count) = 0;
    }
}
