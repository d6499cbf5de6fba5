/* 128-bit hashes, by xxHash's XXH3. Several pieces are hashed as a chain: each new digest is the
 * hash of the old digest and the next piece's. */
#include "base/digest.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

weft_digest weft_digest_of(const void *data, size_t bytes) {
    XXH128_hash_t hash = XXH3_128bits(data, bytes);
    return (weft_digest){hash.low64, hash.high64};
}

void weft_digest_add(weft_digest *digest, const void *data, size_t bytes) {
    const weft_digest parts[] = {*digest, weft_digest_of(data, bytes)};
    *digest = weft_digest_of(parts, sizeof parts);
}

weft_digest weft_digest_of_texts(const char *const *texts) {
    weft_digest digest = {0};
    for (; *texts; texts++)
        weft_digest_add(&digest, *texts, strlen(*texts));
    return digest;
}
