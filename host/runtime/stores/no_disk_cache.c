/* The disk cache of a build without SQLite. It has no default folder, so it is used only if the
 * caller names one, who is then told why nothing is kept there. */
#include "runtime/stores/disk_cache.h"

weft_text weft_disk_cache_home(void) {
    return (weft_text){0};
}

void *weft_disk_cache_load(const char *directory, weft_digest key, size_t *bytes) {
    (void)directory, (void)key;
    *bytes = 0;
    return NULL;
}

bool weft_disk_cache_save(const char *directory, weft_digest key, const void *binary,
                          size_t bytes) {
    (void)key, (void)binary, (void)bytes;
    weft_error_set("compiled programs can't be kept in %s without SQLite; build Weft with "
                   "-DWEFT_SQLITE=ON, or name no cache folder",
                   directory);
    return false;
}
