/* Recognises a file's format by its signature, a few fixed bytes at a fixed offset, so that an
 * error message can say what a wrong file really is. */
#include "base/system/file_kinds.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/integers.h"

static const struct {
    size_t offset;
    const char *signature, *kind;
} kinds[] = {
    {0, "version https://git-lfs", "only Git LFS's pointer to a file, which git lfs pull fetches"},
    {0, "<!DOCTYPE", "a web page, as a failed download leaves"},
    {0, "<!doctype", "a web page, as a failed download leaves"},
    {0, "\x93NUMPY", "a NumPy array"},
    {0, "\x89PNG", "a PNG picture"},
    {0, "\xff\xd8\xff", "a JPEG picture"},
    {0, "GIF8", "a GIF picture"},
    {8, "WEBP", "a WebP picture"},
    {4, "ftyp", "a HEIF or AVIF picture, or a video"},
    {0, "II*", "a TIFF picture"},
    {0, "BM", "a BMP picture"},
    {4, "TFL3", "a TensorFlow Lite model"},
    {0, "GGUF", "a GGUF model"},
    {8, "{\"", "a safetensors file"},
    {0, "\x89HDF", "an HDF5 file, such as Keras saves"},
    {0, "\x1f\x8b", "a gzip archive"},
    {0, "\x80\x02", "a pickle, such as an old PyTorch .pt file"},
    {0, "\x80\x04", "a pickle"},
    {0, "\x80\x05", "a pickle"},
};

static bool has_at(const uint8_t *start, size_t bytes, size_t offset, const char *text) {
    return offset <= bytes && strlen(text) <= bytes - offset &&
           memcmp(start + offset, text, strlen(text)) == 0;
}

/* Tells zip-based formats apart by the extension of the first entry's name. A zip's first header
 * has the name's length at byte 26, and the name from byte 30. */
static const char *kind_of_zip(const uint8_t *start, size_t bytes) {
    enum { NAME_LENGTH = 26, NAME = 30, ENDING = 4 };
    /* Where the name ends. If the header is cut short, the tests below look at byte 0, and fail. */
    size_t end = bytes < NAME ? ENDING : NAME + (size_t)start[NAME_LENGTH];
    return has_at(start, bytes, end - ENDING, ".npy")   ? "a NumPy .npz archive"
           : has_at(start, bytes, end - ENDING, ".pkl") ? "a PyTorch .pt file"
                                                        : "a zip archive, such as an .npz or .pt";
}

const char *weft_file_kind(const void *start, size_t bytes) {
    for (int index = 0; index < WEFT_LENGTH(kinds); index++)
        if (has_at(start, bytes, kinds[index].offset, kinds[index].signature))
            return kinds[index].kind;
    return has_at(start, bytes, 0, "PK\3\4") ? kind_of_zip(start, bytes) : NULL;
}
