/* 128-bit hashes (XXH3), which Weft assumes never to collide. Tuning files store some of them, so
 * the way that they are computed must not change. */
#ifndef WEFT_BASE_DIGEST_H
#define WEFT_BASE_DIGEST_H

#include <weft/types.h>

typedef struct {
    uint64_t low, high;
} weft_digest;

weft_digest weft_digest_of(const void *data, size_t bytes);
/* Extends `digest`, which starts as {0}, so that it also covers these bytes. This is not a
 * streaming hash: the result depends on where the pieces are cut, and even for one piece it differs
 * from weft_digest_of(). */
void weft_digest_add(weft_digest *digest, const void *data, size_t bytes);
/* The digest of an array of strings that ends with NULL. */
weft_digest weft_digest_of_texts(const char *const *texts);

#endif
