/* What the kernels that sort compare. A key is an unsigned integer that orders as its element does,
 * and an entry is a key with the element's position in its row. Equal keys are ordered by position,
 * so no two entries of a row are equal, and every sort is stable.
 *
 * Options:
 *   WIDE_KEYS  defined if a key has 64 bits */
#include "cl_kernels/common/language.cl"

/* x is the position, y the key or its high word, and z its low word. */
#ifdef WIDE_KEYS
typedef uint4 entry;
#else
typedef uint2 entry;
#endif

/* Comes after every entry of a row. */
#define LAST_ENTRY ((entry)UINT_MAX)
#define SIGN_BIT 0x80000000U

INLINE bool precedes(entry a, entry b) {
#ifdef WIDE_KEYS
    if (a.y == b.y && a.z != b.z)
        return a.z < b.z;
#endif
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

INLINE uint key_of_int(int value) {
    return as_uint(value) ^ SIGN_BIT;
}

/* Both zeros get one key, and every NaN the largest. Integer arithmetic keeps denormals apart on a
 * device that flushes them. */
INLINE uint key_of_float(float value) {
    uint magnitude = as_uint(value) & ~SIGN_BIT;
    uint key = as_int(value) < 0 ? SIGN_BIT - magnitude : SIGN_BIT + magnitude;
    return magnitude > as_uint(INFINITY) ? UINT_MAX : key;
}
