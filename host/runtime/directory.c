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

static weft_text in_home(const char *variable, const char *usual) {
    const char *own_home = getenv(variable), *home = getenv("HOME");
    weft_text path = {0};
    if (own_home && *own_home)
        weft_text_add(&path, "%s/weft", own_home);
    else if (home && *home)
        weft_text_add(&path, "%s/%s/weft", home, usual);
    return path;
}

weft_text weft_directory_for_cache(void) {
    return in_home("XDG_CACHE_HOME", ".cache");
}

weft_text weft_directory_for_data(void) {
    return in_home("XDG_DATA_HOME", ".local/share");
}
