/* A binary of PoCL's is an archive of the program's folder in PoCL's cache, which PoCL unpacks when
 * it loads the binary. The header names that folder, as in "KF/OFHBL...", and the first file is
 * "/program.bc", the bitcode. */
#include "runtime/programs/pocl.h"

#include <stdlib.h>
#include <string.h>

enum { FOLDER_NAME_AT = 36, FOLDER_NAME_LETTERS = 40, HEADER_BYTES = 128 };

bool weft_pocl_is_known(const weft_device *device) {
    long version = strtol(device->driver_version, NULL, 10);
    return strcmp(device->platform_name, "Portable Computing Language") == 0 &&
           (device->type & CL_DEVICE_TYPE_CPU) && (version == 3 || (version >= 5 && version <= 7));
}

/* The functions of subgroups differ with the version of OpenCL C, and are not declared. */
bool weft_pocl_declarations_suit(const char *options) {
    return !strstr(options, "-DHAS_SUBGROUPS");
}

static bool is_folder_name(const unsigned char *name) {
    for (int index = 0; index < FOLDER_NAME_LETTERS; index++)
        if (index == 2 ? name[index] != '/' : name[index] < 'A' || name[index] > 'P')
            return false;
    return name[FOLDER_NAME_LETTERS] == '\0';
}

bool weft_pocl_hide_bitcode(unsigned char *binary, size_t bytes) {
    static const char magic[] = "poclbin", bitcode[] = "/program.bc";
    const size_t length = sizeof bitcode - 1;
    if (bytes < HEADER_BYTES || memcmp(binary, magic, sizeof magic) != 0 ||
        !is_folder_name(binary + FOLDER_NAME_AT))
        return false;
    for (size_t place = FOLDER_NAME_AT; place + length <= HEADER_BYTES; place++) {
        if (memcmp(binary + place, bitcode, length) != 0)
            continue;
        binary[place + length - 1] = '_';
        /* The program's own folder has the bitcode, so the binary must unpack into another. PoCL's
         * names have only capitals from A to P, and these letters move past them. */
        for (int index = 0; index < 2; index++)
            binary[FOLDER_NAME_AT + index] =
                "QRSTUVWXYZ012345"[binary[FOLDER_NAME_AT + index] - 'A'];
        return true;
    }
    return false;
}
