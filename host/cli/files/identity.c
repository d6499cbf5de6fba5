/* Gives each path an identity that is the same for all names of one file: its device and inode, or
 * for a file that does not exist yet, its folder's and a digest of its name. */
#include "cli/files/identity.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

weft_text weft_folder_of(const char *path) {
    weft_text copy = {0}, folder = {0};
    weft_text_add(&copy, "%s", path);
    weft_text_add(&folder, "%s", dirname(copy.text));
    return folder;
}

weft_text weft_follow_links(const char *path) {
    enum { MOST_LINKS = 40 }; /* as many as Linux follows */
    weft_text place = {0};
    weft_text_add(&place, "%s", path);
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        char target[PATH_MAX] = "";
        if (readlink(place.text, target, sizeof target - 1) < 0)
            break;
        place = *target == '/' ? (weft_text){0} : weft_folder_of(place.text);
        weft_text_add(&place, "%s%s", place.length ? "/" : "", target);
    }
    return place;
}

static weft_file_identity identity_of(const struct stat *file) {
    return (weft_file_identity){file->st_dev, file->st_ino,
                                .is_stream = !S_ISREG(file->st_mode) && !S_ISBLK(file->st_mode)};
}

weft_file_identity weft_identify_path(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0)
        return identity_of(&file);
    weft_text place = weft_follow_links(path);
    /* If the folder is missing too, only the path itself is left to compare. */
    if (stat(weft_folder_of(place.text).text, &file) != 0)
        return (weft_file_identity){.name = weft_digest_of(place.text, place.length)};
    const char *name[] = {basename(place.text), NULL};
    return (weft_file_identity){file.st_dev, file.st_ino, weft_digest_of_texts(name)};
}

weft_file_identity weft_identify_descriptor(int descriptor) {
    struct stat file = {0};
    fstat(descriptor, &file);
    return identity_of(&file);
}

bool weft_same_file(weft_file_identity a, weft_file_identity b) {
    return a.device == b.device && a.inode == b.inode && a.name.low == b.name.low &&
           a.name.high == b.name.high;
}
