/* gather_nd, the `rows` variant for processors. x and the output are row-major and of one type, so
 * the slice that a tuple picks is one run of elements. A work-item copies those of some tuples.
 *
 * Options: those of index/tuples.cl. */
#include "cl_kernels/index/tuples.cl"

/* `report` is NULL unless the kernel REPORTS. */
OUT_OF_LINE void gather_share(int item, global void *output, global const void *x,
                              global const void *indices, cpu_gather_nd_args args,
                              global fault_report *report) {
    int first = item * args.share, end = first + min(args.share, args.count - first);
    ROLLED(int number = first; number < end; number++) {
        int index[RANK], start = args.output_offset + number * args.width;
        unravel(&args.shape, number, index);
        int address = address_of(&args.indices, index);
        int offset = offset_of_tuple(&args.tuple, indices, address);
        if (offset != OUTSIDE) {
            offset += address_of(&args.batches, index);
            for (int at = 0; at < args.width; at++)
                store_one(output, start + at, load_one(1, x, offset + at));
            continue;
        }
        if (report)
            report_tuple(&args.tuple, indices, address, report);
        ROLLED(int at = 0; at < args.width; at++) {
            store_one(output, start + at, fill_of(&args.numbers));
        }
    }
}

KERNEL index_cpu_gather_nd(global void *output, global const void *x, global const void *indices,
                           cpu_gather_nd_args args DECLARE_STATUS) {
    global fault_report *report = 0;
#ifdef REPORTS
    report = status + faults.report;
#endif
    gather_share(get_global_id(0), output, x, indices, args, report);
}
