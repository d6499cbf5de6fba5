/* The host puts this file in front of every program under a profile that has no 64-bit integers.
 * Any use of such a type then fails to compile, even on a device that has them. */
#define NO_64_BITS this_profile_has_no_64_bit_integers
#define long NO_64_BITS
#define long2 NO_64_BITS
#define long3 NO_64_BITS
#define long4 NO_64_BITS
#define long8 NO_64_BITS
#define long16 NO_64_BITS
#define ulong NO_64_BITS
#define ulong2 NO_64_BITS
#define ulong3 NO_64_BITS
#define ulong4 NO_64_BITS
#define ulong8 NO_64_BITS
#define ulong16 NO_64_BITS
