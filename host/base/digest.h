/* 128-bit digests, which are taken never to collide. Tuning files hold some, so they must not
 * change. */
#ifndef WEFT_BASE_DIGEST_H
#define WEFT_BASE_DIGEST_H

#include <weft/types.h>

typedef struct {
    uint64_t low, high;
} weft_digest;

weft_digest weft_digest_of(const void *data, size_t bytes);
/* Makes it the digest of what it stood for, and then of these bytes. It starts as {0}. */
void weft_digest_add(weft_digest *digest, const void *data, size_t bytes);
/* Of strings, up to a NULL. */
weft_digest weft_digest_of_texts(const char *const *texts);

#endif
