/* Stands between Weft and both OpenCL and the allocator, to fail one call and to count what is
 * held. Only the threads that build programs may use it beside the test's own. */
#ifndef WEFT_TESTS_FAULTS_SHIM_H
#define WEFT_TESTS_FAULTS_SHIM_H

#include <weft/opencl.h>

typedef enum {
    NO_FAULT,
    DRIVER_FAULT,     /* an OpenCL call is not made, and gives `code` */
    LATE_FAULT,       /* a launch or a transfer is queued, and its event later holds `code` */
    ALLOCATION_FAULT, /* malloc() or its kin gives NULL */
} fault_kind;

/* The call of that kind that comes after `skipped` others fails, once. If `name` is not NULL, only
 * calls of that name count. */
void arm_fault(fault_kind kind, const char *name, int skipped, cl_int code);
/* The name of the call that has failed, or NULL if it never came. */
const char *disarm_fault(void);

/* Every device or platform then gives this answer to that question. The bytes are not copied. */
void replace_answer(cl_uint name, const void *value, size_t bytes);
void forget_replaced_answers(void);

/* The references to OpenCL's objects, and the allocations, that are held. */
int count_held(void);

/* For the wrappers. */
bool is_due(fault_kind kind, const char *name, cl_int *code);
void *hold(void *thing);
void let_go(const void *thing);

#endif
