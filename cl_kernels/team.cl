/* A team is TEAM_SIZE neighbouring work-items that share one result's terms, so that on a GPU
 * they read neighbouring memory. With a size of 1, nothing of it is left. */
#include "cl_kernels/reducers.cl"

#define TEAM_NUMBER ((uint)(get_global_id(0) / TEAM_SIZE))
#define TEAM_MEMBER ((uint)(get_local_id(0) % TEAM_SIZE))

/* Member 0 gets the whole. Every item of the group must call it. */
INLINE partial merge_team(partial own, local partial *shared) {
#if TEAM_SIZE > 1
    uint item = get_local_id(0);
    for (uint distance = TEAM_SIZE / 2; distance > 0; distance /= 2) {
        if (TEAM_MEMBER >= distance && TEAM_MEMBER < 2 * distance)
            shared[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (TEAM_MEMBER < distance)
            own = merge(own, shared[item + distance]);
    }
#endif
    return own;
}
