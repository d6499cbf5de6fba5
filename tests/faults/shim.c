#include "faults/shim.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    fault_kind kind;
    const char *name, *struck;
    int skipped;
    cl_int code;
} fault;

void arm_fault(fault_kind kind, const char *name, int skipped, cl_int code) {
    fault.kind = kind;
    fault.name = name;
    fault.struck = NULL;
    fault.skipped = skipped;
    fault.code = code;
}

const char *disarm_fault(void) {
    fault.kind = NO_FAULT;
    return fault.struck;
}

bool is_due(fault_kind kind, const char *name, cl_int *code) {
    if (kind != fault.kind || (fault.name && strcmp(name, fault.name) != 0))
        return false;
    pthread_mutex_lock(&lock);
    bool is_next = fault.skipped-- == 0;
    pthread_mutex_unlock(&lock);
    if (!is_next)
        return false;
    fault.struck = name;
    if (code)
        *code = fault.code;
    return true;
}

enum { MOST_HELD = 1 << 16 };
static const void *held[MOST_HELD];
static int held_count;

int count_held(void) {
    return held_count;
}

void *hold(void *thing) {
    pthread_mutex_lock(&lock);
    if (held_count == MOST_HELD)
        abort();
    if (thing)
        held[held_count++] = thing;
    pthread_mutex_unlock(&lock);
    return thing;
}

/* What the C library allocated by itself is not on the list. */
void let_go(const void *thing) {
    pthread_mutex_lock(&lock);
    int index = held_count - 1;
    while (thing && index >= 0 && held[index] != thing)
        index--;
    if (thing && index >= 0)
        held[index] = held[--held_count];
    pthread_mutex_unlock(&lock);
}

/* The linker's --wrap sends the calls of Weft's own code here, and no others. */
#define WRAP(type, name, parameters)                                                               \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrapped_##name parameters __asm__("__wrap_" #name);                                       \
    type wrapped_##name parameters

WRAP(void *, malloc, (size_t bytes)) {
    return is_due(ALLOCATION_FAULT, "malloc", NULL) ? NULL : hold(real_malloc(bytes));
}

WRAP(void *, calloc, (size_t count, size_t bytes)) {
    return is_due(ALLOCATION_FAULT, "calloc", NULL) ? NULL : hold(real_calloc(count, bytes));
}

WRAP(void *, realloc, (void *old, size_t bytes)) {
    if (is_due(ALLOCATION_FAULT, "realloc", NULL))
        return NULL;
    let_go(old);
    return hold(real_realloc(old, bytes));
}

WRAP(char *, strdup, (const char *text)) {
    return is_due(ALLOCATION_FAULT, "strdup", NULL) ? NULL : hold(real_strdup(text));
}

WRAP(void, free, (void *memory)) {
    let_go(memory);
    real_free(memory);
}
