/* scatter_nd and scatter_elements, the `rows` variant for processors. x, the updates and the output
 * are row-major and of one type. A work-item takes a stretch of the output. It copies x there, and
 * then goes through all updates in their order, and applies what falls into its stretch.
 *
 * Options: those of index/tuples.cl, and REDUCTION as in index/general_scatter.cl. */
#include "cl_kernels/index/tuples.cl"

/* Every operand that is loaded here has the output's type, and so that of operand 1. */
INLINE void apply_update(const cpu_scatter_args *args, global void *output, int address,
                         bits update) {
#ifdef REDUCTION
    number operands[2] = {decode(1, load_one(1, output, address), &args->numbers),
                          decode(1, update, &args->numbers)};
    update = encode(REDUCTION(operands, 0), &args->numbers);
#endif
    store_one(output, address, update);
}

/* `report` is NULL unless the kernel REPORTS. */
OUT_OF_LINE void scatter_share(int item, global void *output, global const void *x,
                               global const void *indices, global const void *updates,
                               cpu_scatter_args args, global fault_report *report) {
    int first = item * args.share, end = first + min(args.share, args.count - first);
    for (int at = first; at < end; at++)
        store_one(output, args.output_offset + at, load_one(1, x, args.x_offset + at));
    ROLLED(int update = 0; update < args.targets.count; update++) {
        int target = target_of(&args.targets, indices, update);
        if (target == OUTSIDE) {
            if (report)
                report_update(&args.targets, indices, update, report);
            continue;
        }
        int start = target * args.width;
        int source = args.updates_offset + (update - target) * args.width;
        for (int at = max(start, first); at < min(start + args.width, end); at++)
            apply_update(&args, output, args.output_offset + at, load_one(1, updates, source + at));
    }
}

KERNEL index_cpu_scatter(global void *output, global const void *x, global const void *indices,
                         global const void *updates, cpu_scatter_args args DECLARE_STATUS) {
    global fault_report *report = 0;
#ifdef REPORTS
    report = status + faults.report;
#endif
    scatter_share(get_global_id(0), output, x, indices, updates, args, report);
}
