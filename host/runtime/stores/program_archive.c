/* Writes and reads the archives of program_archive.h. */
#include "runtime/stores/program_archive.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1 };
enum { NUMBER_BYTES = 8, DIGEST_BYTES = 16, ENTRY_HEAD_BYTES = DIGEST_BYTES + NUMBER_BYTES };
enum { FORMAT_AT = 8, LENGTH_AT = 16, ORIGIN_AT = 24, HEAD_BYTES = ORIGIN_AT + DIGEST_BYTES };

static const char magic[] = "weftprog";

static void put_number(unsigned char *place, uint64_t number) {
    for (int index = 0; index < NUMBER_BYTES; index++)
        place[index] = (unsigned char)(number >> 8 * index);
}

static uint64_t number_at(const unsigned char *place) {
    uint64_t number = 0;
    for (int index = 0; index < NUMBER_BYTES; index++)
        number |= (uint64_t)place[index] << 8 * index;
    return number;
}

static void put_digest(unsigned char *place, weft_digest digest) {
    put_number(place, digest.low);
    put_number(place + NUMBER_BYTES, digest.high);
}

static weft_digest digest_at(const unsigned char *place) {
    return (weft_digest){number_at(place), number_at(place + NUMBER_BYTES)};
}

/* Makes the archive longer, and gives the start of the new bytes. */
static weft_status extend(weft_archive *archive, size_t bytes, unsigned char **place) {
    if (archive->bytes + bytes > archive->room) {
        size_t room = 2 * archive->bytes + bytes;
        unsigned char *larger = realloc(archive->data, room);
        if (!larger)
            return WEFT_NO_HOST_MEMORY();
        archive->data = larger;
        archive->room = room;
    }
    *place = archive->data + archive->bytes;
    archive->bytes += bytes;
    return WEFT_OK;
}

weft_status weft_archive_begin(weft_archive *archive, weft_digest origin) {
    unsigned char *head;
    WEFT_TRY(extend(archive, HEAD_BYTES, &head));
    memcpy(head, magic, FORMAT_AT);
    put_number(head + FORMAT_AT, FORMAT);
    put_digest(head + ORIGIN_AT, origin);
    return WEFT_OK;
}

weft_status weft_archive_add(weft_archive *archive, weft_digest key, const void *content,
                             size_t bytes) {
    unsigned char *entry;
    WEFT_TRY(extend(archive, ENTRY_HEAD_BYTES + bytes, &entry));
    put_digest(entry, key);
    put_number(entry + DIGEST_BYTES, bytes);
    memcpy(entry + ENTRY_HEAD_BYTES, content, bytes);
    return WEFT_OK;
}

weft_status weft_archive_end(weft_archive *archive) {
    unsigned char *checksum;
    WEFT_TRY(extend(archive, DIGEST_BYTES, &checksum));
    put_number(archive->data + LENGTH_AT, archive->bytes);
    put_digest(checksum, weft_digest_of(archive->data, archive->bytes - DIGEST_BYTES));
    return WEFT_OK;
}

static weft_status refuse_damaged(const char *why) {
    return WEFT_REFUSE("the exported programs are damaged (%s); export them again", why);
}

/* Checks the archive that starts the `bytes` at `start`, and gives its length. */
static weft_status check_archive(const unsigned char *start, size_t bytes, bool is_first,
                                 size_t *length) {
    if (bytes == 0 || memcmp(start, magic, bytes < FORMAT_AT ? bytes : FORMAT_AT) != 0)
        return is_first ? WEFT_REFUSE("this is not an export of Weft's compiled programs")
                        : refuse_damaged("other data follows them");
    if (bytes < HEAD_BYTES + DIGEST_BYTES)
        return refuse_damaged("they are cut short");
    uint64_t format = number_at(start + FORMAT_AT), claimed = number_at(start + LENGTH_AT);
    if (format > FORMAT)
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "the exported programs are of format %" PRIu64 ", and this Weft knows %d; "
                         "export them again with this version",
                         format, FORMAT);
    if (format != FORMAT || claimed < HEAD_BYTES + DIGEST_BYTES)
        return refuse_damaged("a header is wrong");
    if (claimed > bytes)
        return refuse_damaged("they are cut short");
    *length = (size_t)claimed;
    weft_digest stored = digest_at(start + *length - DIGEST_BYTES),
                computed = weft_digest_of(start, *length - DIGEST_BYTES);
    if (stored.low != computed.low || stored.high != computed.high)
        return refuse_damaged("a checksum is wrong");
    return WEFT_OK;
}

/* With a NULL `read`, this only checks the entries' lengths. */
static weft_status read_entries(const unsigned char *start, size_t length,
                                weft_archive_reader *read, void *data) {
    const unsigned char *place = start + HEAD_BYTES, *end = start + length - DIGEST_BYTES;
    while (place < end) {
        size_t left = (size_t)(end - place);
        uint64_t bytes = left > ENTRY_HEAD_BYTES ? number_at(place + DIGEST_BYTES) : 0;
        if (bytes == 0 || bytes > left - ENTRY_HEAD_BYTES)
            return refuse_damaged("an entry's length is wrong");
        const weft_archive_entry entry = {digest_at(start + ORIGIN_AT), digest_at(place),
                                          place + ENTRY_HEAD_BYTES, (size_t)bytes};
        if (read)
            WEFT_TRY(read(data, &entry));
        place += ENTRY_HEAD_BYTES + bytes;
    }
    return WEFT_OK;
}

static weft_status read_each(const unsigned char *archives, size_t bytes, weft_archive_reader *read,
                             void *data) {
    size_t place = 0;
    do {
        size_t length = 0;
        WEFT_TRY(check_archive(archives + place, bytes - place, place == 0, &length));
        WEFT_TRY(read_entries(archives + place, length, read, data));
        place += length;
    } while (place < bytes);
    return WEFT_OK;
}

weft_status weft_archives_read(const void *archives, size_t bytes, weft_archive_reader *read,
                               void *data) {
    WEFT_TRY(read_each(archives, bytes, NULL, NULL));
    return read_each(archives, bytes, read, data);
}
