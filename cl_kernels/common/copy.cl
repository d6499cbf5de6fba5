/* The plain copy that benchmarks measure the ops against.
 *
 * VECTOR        what a work-item moves at once
 * NON_TEMPORAL  1 to write past the caches, where the compiler has a way to
 */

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
