/* cumsum and cumprod on a GPU: the `tree` variant. Several work-items share a line, and go along it
 * in rounds. In a round, each reads a run of RUN consecutive terms. The runs' totals are scanned
 * through local memory, and each work-item then scans its own run on from the total before it.
 * Neighbouring work-items take neighbouring runs or neighbouring lines, whichever lie closer.
 *
 * If that can't fill the device, each line is cut into segments for different work-groups, and the
 * kernel runs twice. The first pass leaves each segment's total in scratch memory, and the second
 * starts each segment from the totals before it.
 *
 * Options: those of scan/lines.cl, and
 *   RUN          2 or 4
 *   HAS_VECTORS  1 if every run is aligned and contiguous in both operands, else 0 */
#include "cl_kernels/gpu/vectors.cl"
#include "cl_kernels/scan/lines.cl"

/* A work-item's place among those that share its line. */
typedef struct {
    /* Two halves of GROUP_SIZE, which are written in turn. No work-item can then overwrite what
     * another is still reading, so an exchange needs only one barrier. */
    local partial *memory;
    uint written_half;
    uint place, shift; /* the next place is 1 << shift local ids further */
} team;

/* Gives `mine` to the team, and returns where it lies. */
INLINE uint publish(team *sharing, partial mine) {
    sharing->written_half ^= GROUP_SIZE;
    uint at = sharing->written_half + get_local_id(0);
    sharing->memory[at] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    return at;
}

/* Hillis and Steele's scan over the team's first `count` places. It returns the total of the places
 * before this one, and sets `total` to that of all. The whole work-group must call it. */
INLINE partial scan_team(team *sharing, uint count, partial mine, partial *total) {
    uint place = sharing->place & (count - 1), shift = sharing->shift;
    uint at = publish(sharing, mine);
    ROLLED(uint distance = 1; distance < count; distance *= 2) {
        if (place >= distance)
            mine = merge(READ_ONCE(partial, sharing->memory[at - (distance << shift)]), mine);
        at = publish(sharing, mine);
    }
    *total = READ_ONCE(partial, sharing->memory[at + ((count - 1 - place) << shift)]);
    partial before = partial_of_nothing();
    if (place > 0)
        before = READ_ONCE(partial, sharing->memory[at - (1 << shift)]);
    return before;
}

/* The lane of a vector that holds a run's step. */
#define LANE_AT(turn) (IS_REVERSED ? RUN - 1 - (turn) : (turn))

/* Reads the terms of the run from step `first` on, and returns their total. */
INLINE partial read_run(const scan_args *args, INPUT(1) input, line along, uint first,
                        number *terms) {
#if HAS_VECTORS
    int position = position_of(args, first, RUN);
    vector_bits loaded = 0;
    if (along.has_elements && (uint)position < args->length)
        loaded = LOAD_RUN(1, input, along.input + offset_at(args->input, position), RUN);
#endif
    partial total = partial_of_nothing();
    EACH_LANE(turn, RUN) {
#if HAS_VECTORS
        terms[turn] = is_element_at(args, along, first + turn)
                          ? decode(1, lane_of(1, loaded, LANE_AT(turn)), &args->general.numbers)
                          : neutral();
#else
        terms[turn] = term_at(args, input, along, first + turn);
#endif
        total = add_term(total, terms[turn], 0);
    }
    return total;
}

INLINE void write_run(const scan_args *args, global void *output, line along, uint first,
                      const number *terms, partial before) {
    result_bits values[RUN];
    EACH_LANE(turn, RUN) {
        partial total = add_term(before, terms[turn], 0);
        values[LANE_AT(turn)] = is_element_at(args, along, first + turn)
                                    ? scanned(args, before, total)
                                    : (result_bits)0;
        before = total;
        if (!HAS_VECTORS && along.is_in_output && first + turn < args->steps)
            store_one(output, output_address(args, along, first + turn, 1), values[LANE_AT(turn)]);
    }
    if (HAS_VECTORS && along.is_in_output && first < args->steps)
        store_run_in_buffer(output, output_address(args, along, first, RUN), RUN, values);
}

KERNEL scan_gpu_tree(global void *output, INPUT(1) input, global partial *segment_totals,
                     scan_tree_args args) {
    local partial memory[2 * GROUP_SIZE];
    uint id = get_local_id(0), group = (uint)get_global_id(0) / GROUP_SIZE;
    team sharing = {memory, 0, id >> args.item_shift & (args.items - 1), args.item_shift};
    uint segment = take_index(&group, args.segments);
    uint line_number = group * args.lines + (id >> args.line_shift & (args.lines - 1));
    line along = line_numbered(&args.scan, line_number);

    uint start = segment * args.segment_steps, own = sharing.place * RUN;
    uint round_steps = args.items * RUN;
    uint end = min(start + args.segment_steps, (uint)args.scan.steps);
    uint first_total = line_number * args.segments.size;
    bool is_split = args.segments.size > 1, only_totals = is_split && args.pass == 0;
    number terms[RUN];

    /* The total of this segment in the first pass, and of all earlier ones in the second. */
    partial share = partial_of_nothing(), carry;
    ROLLED(uint first = start; only_totals && first < end; first += round_steps) {
        share = merge(share, read_run(&args.scan, input, along, first + own, terms));
    }
    ROLLED(uint earlier = sharing.place; !only_totals && along.is_in_output && earlier < segment;
           earlier += args.items) {
        share = merge(share, segment_totals[first_total + earlier]);
    }
    scan_team(&sharing, is_split ? args.items : 1, share, &carry);
    if (only_totals && along.is_in_output && sharing.place == 0)
        segment_totals[first_total + segment] = carry;

    ROLLED(uint first = only_totals ? end : start; first < end; first += round_steps) {
        partial run = read_run(&args.scan, input, along, first + own, terms), total;
        partial before = scan_team(&sharing, args.items, run, &total);
        write_run(&args.scan, output, along, first + own, terms, merge(carry, before));
        carry = merge(carry, total);
    }
}
