#include "runtime/directory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void weft_directory_make(const char *path) {
    weft_text folder = {0};
    weft_text_add(&folder, "%s/", path);
    for (char *slash = folder.text; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder.text, 0777);
        *slash = '/';
    }
}

weft_text weft_directory_for_cache(void) {
    const char *cache_home = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    weft_text path = {0};
    if (cache_home && *cache_home)
        weft_text_add(&path, "%s/weft", cache_home);
    else if (home && *home)
        weft_text_add(&path, "%s/.cache/weft", home);
    return path;
}
