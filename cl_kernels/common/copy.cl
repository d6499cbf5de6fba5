/* A plain copy, target[i] = source[i], whose speed is the yardstick for the ops in benchmarks. Each
 * work-item moves one VECTOR. host/harness/timing/copy_baseline.c launches it.
 *
 * Options:
 *   VECTOR        the type that a work-item moves, such as uint4
 *   NON_TEMPORAL  1 to store past the caches, where the compiler has a builtin for that */

#if NON_TEMPORAL && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define STORE(value, address) __builtin_nontemporal_store(value, address)
#endif
#endif
#ifndef STORE
#define STORE(value, address) (*(address) = (value))
#endif

kernel void common_copy(global VECTOR *restrict target, global const VECTOR *restrict source,
                        uint count) {
    size_t index = get_global_id(0);
    if (index < count)
        STORE(source[index], target + index);
}
