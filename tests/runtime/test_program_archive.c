/* The format of exported programs. */
#include <stdlib.h>
#include <string.h>

#include "base/text/text.h"
#include "runtime/stores/program_archive.h"
#include "support/testing.h"

enum { FORMAT_AT = 8, FIRST_ENTRY_LENGTH_AT = 56 };

static unsigned char joined[256];
static size_t first_bytes, all_bytes;
static weft_text seen;

static void append_archive(uint64_t origin, const char *first, const char *second) {
    weft_archive archive = {0};
    assert_ok(weft_archive_begin(&archive, (weft_digest){origin}));
    assert_ok(weft_archive_add(&archive, (weft_digest){1}, first, strlen(first)));
    assert_ok(weft_archive_add(&archive, (weft_digest){2}, second, strlen(second)));
    assert_ok(weft_archive_end(&archive));
    memcpy(joined + all_bytes, archive.data, archive.bytes);
    all_bytes += archive.bytes;
    free(archive.data);
}

static int join_two_archives(void **state) {
    (void)state;
    all_bytes = 0;
    append_archive(7, "a", "bc");
    first_bytes = all_bytes;
    append_archive(8, "def", "g");
    return 0;
}

static weft_status note_entry(void *data, const weft_archive_entry *entry) {
    weft_text_add(data, "%d:%d:%.*s ", (int)entry->origin.low, (int)entry->key.low,
                  (int)entry->bytes, (const char *)entry->content);
    return WEFT_OK;
}

/* The copy has no spare bytes, so that a sanitizer sees a read past the end. */
static weft_status read_first(size_t bytes) {
    unsigned char *copy = calloc(bytes + !bytes, 1);
    if (!copy)
        return WEFT_NO_HOST_MEMORY();
    seen = (weft_text){0};
    weft_status status = weft_archives_read(memcpy(copy, joined, bytes), bytes, note_entry, &seen);
    free(copy);
    if (status)
        assert_string_equal(seen.text, "");
    return status;
}

TEST(joined_archives_give_every_entry_with_its_origin) {
    assert_ok(read_first(all_bytes));
    assert_string_equal(seen.text, "7:1:a 7:2:bc 8:1:def 8:2:g ");
}

TEST(every_cut_but_that_between_two_archives_is_refused) {
    assert_refused(read_first(0), "not an export");
    for (size_t bytes = 1; bytes < all_bytes; bytes++)
        if (bytes != first_bytes)
            assert_refused(read_first(bytes), "cut short");
    joined[all_bytes] = '\n';
    assert_refused(read_first(all_bytes + 1), "other data follows");
}

TEST(every_changed_bit_is_refused) {
    for (size_t bit = 0; bit < 8 * all_bytes; bit++) {
        joined[bit / 8] ^= (unsigned char)(1 << bit % 8);
        assert_int_not_equal(read_first(all_bytes), WEFT_OK);
        joined[bit / 8] ^= (unsigned char)(1 << bit % 8);
    }
}

TEST(a_later_format_is_named) {
    joined[FORMAT_AT] = 2;
    assert_fails(read_first(all_bytes), WEFT_UNSUPPORTED, "format 2");
}

TEST(a_wrong_length_under_a_right_checksum_is_refused) {
    const uint64_t lengths[] = {0, 2, 26, 28, UINT32_MAX, UINT64_MAX - 23, UINT64_MAX};
    for (size_t index = 0; index < sizeof lengths / sizeof *lengths; index++) {
        memcpy(joined + FIRST_ENTRY_LENGTH_AT, &lengths[index], sizeof *lengths);
        weft_digest checksum = weft_digest_of(joined, first_bytes - sizeof checksum);
        memcpy(joined + first_bytes - sizeof checksum, &checksum, sizeof checksum);
        assert_refused(read_first(first_bytes), "an entry's length");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(joined_archives_give_every_entry_with_its_origin, join_two_archives),
        cmocka_unit_test_setup(every_cut_but_that_between_two_archives_is_refused,
                               join_two_archives),
        cmocka_unit_test_setup(every_changed_bit_is_refused, join_two_archives),
        cmocka_unit_test_setup(a_later_format_is_named, join_two_archives),
        cmocka_unit_test_setup(a_wrong_length_under_a_right_checksum_is_refused, join_two_archives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
