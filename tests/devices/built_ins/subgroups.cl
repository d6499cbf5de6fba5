/* Stand-ins for the built-ins of cl_khr_subgroups on AMD, which libclc lacks. A subgroup is a wave
 * of 32, whose lanes exchange words. They let a kernel that uses subgroups be measured. */
#ifdef __AMDGCN__
#define BUILT_IN __attribute__((overloadable, always_inline))
#define LANES 32

BUILT_IN uint get_sub_group_size(void) {
    return LANES;
}

BUILT_IN uint get_max_sub_group_size(void) {
    return LANES;
}

BUILT_IN uint get_sub_group_local_id(void) {
    return __builtin_amdgcn_mbcnt_lo(~0U, 0);
}

BUILT_IN uint get_sub_group_id(void) {
    return (get_local_id(1) * get_local_size(0) + get_local_id(0)) / LANES;
}

BUILT_IN uint get_num_sub_groups(void) {
    return (get_local_size(1) * get_local_size(0) + LANES - 1) / LANES;
}

/* A wave runs in lockstep, so only the order of its memory accesses is left to keep. */
BUILT_IN void sub_group_barrier(cl_mem_fence_flags fences) {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
}

#define ADD(left, right) ((left) + (right))

#define REDUCTION(name, type, combine)                                                             \
    BUILT_IN type sub_group_reduce_##name(type value) {                                            \
        for (uint distance = 1; distance < LANES; distance *= 2)                                   \
            value =                                                                                \
                combine(value, sub_group_broadcast(value, get_sub_group_local_id() ^ distance));   \
        return value;                                                                              \
    }

#define EXCHANGES(type)                                                                            \
    BUILT_IN type sub_group_broadcast(type value, uint lane) {                                     \
        return as_##type(__builtin_amdgcn_ds_bpermute(4 * lane, as_int(value)));                   \
    }                                                                                              \
    REDUCTION(add, type, ADD)                                                                      \
    REDUCTION(min, type, min)                                                                      \
    REDUCTION(max, type, max)

EXCHANGES(float)
EXCHANGES(int)
EXCHANGES(uint)
#endif
