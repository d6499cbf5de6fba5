/* Keeps the binaries of compiled programs in programs.sqlite, by a digest of all that each depends
 * on. Every call opens and closes the file, which other processes share. */
#include "runtime/stores/disk_cache.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system/system.h"

enum { BUSY_MILLISECONDS = 2000 };

/* A write need not wait for the disk, since each row has a checksum. The newest 4096 rows are
 * kept. */
static const char prepare_to_save[] =
    "PRAGMA synchronous = OFF;"
    "CREATE TABLE IF NOT EXISTS programs (key BLOB UNIQUE, checksum BLOB, binary BLOB);"
    "DELETE FROM programs WHERE rowid <= (SELECT max(rowid) FROM programs) - 4095";

weft_text weft_disk_cache_home(void) {
    return weft_folder_for_cache();
}

static weft_text file_in(const char *directory) {
    weft_text path = {0}; /* "./" keeps SQLite from reading a leading "file:" as a URI */
    weft_text_add(&path, "%s%s/programs.sqlite", weft_path_is_absolute(directory) ? "" : "./",
                  directory);
    return path;
}

/* Returns a copy of the row's binary, or NULL if that does not match its checksum. */
static void *copy_if_sound(sqlite3_stmt *row, size_t *bytes) {
    const void *checksum = sqlite3_column_blob(row, 0), *binary = sqlite3_column_blob(row, 1);
    *bytes = (size_t)sqlite3_column_bytes(row, 1);
    if (!binary || sqlite3_column_bytes(row, 0) != sizeof(weft_digest))
        return NULL;
    weft_digest digest = weft_digest_of(binary, *bytes);
    void *copy = memcmp(&digest, checksum, sizeof digest) == 0 ? malloc(*bytes) : NULL;
    return copy ? memcpy(copy, binary, *bytes) : NULL;
}

void *weft_disk_cache_load(const char *directory, weft_digest key, size_t *bytes) {
    sqlite3 *database = NULL;
    sqlite3_stmt *query = NULL;
    void *binary = NULL;
    if (!sqlite3_open_v2(file_in(directory).text, &database, SQLITE_OPEN_READONLY, NULL) &&
        !sqlite3_busy_timeout(database, BUSY_MILLISECONDS) &&
        !sqlite3_prepare_v2(database, "SELECT checksum, binary FROM programs WHERE key = ?", -1,
                            &query, NULL) &&
        !sqlite3_bind_blob(query, 1, &key, sizeof key, SQLITE_STATIC) &&
        sqlite3_step(query) == SQLITE_ROW)
        binary = copy_if_sound(query, bytes);
    sqlite3_finalize(query);
    sqlite3_close(database);
    return binary;
}

/* Returns SQLITE_DONE, or what went wrong. */
static int insert(const char *path, weft_digest key, const void *binary, size_t bytes) {
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    weft_digest checksum = weft_digest_of(binary, bytes);
    if (!sqlite3_open(path, &database) && !sqlite3_busy_timeout(database, BUSY_MILLISECONDS) &&
        !sqlite3_exec(database, prepare_to_save, NULL, NULL, NULL) &&
        !sqlite3_prepare_v2(database, "REPLACE INTO programs VALUES (?, ?, ?)", -1, &statement,
                            NULL) &&
        !sqlite3_bind_blob(statement, 1, &key, sizeof key, SQLITE_STATIC) &&
        !sqlite3_bind_blob(statement, 2, &checksum, sizeof checksum, SQLITE_STATIC) &&
        !sqlite3_bind_blob64(statement, 3, binary, bytes, SQLITE_STATIC))
        sqlite3_step(statement);
    int code = sqlite3_errcode(database);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return code;
}

bool weft_disk_cache_save(const char *directory, weft_digest key, const void *binary,
                          size_t bytes) {
    weft_folder_make(directory);
    weft_text path = file_in(directory);
    int code = insert(path.text, key, binary, bytes);
    bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    if (is_damaged && remove(path.text) == 0)
        code = insert(path.text, key, binary, bytes);
    if (code != SQLITE_DONE)
        weft_error_set("compiled programs can't be kept in %s (%s); set WEFT_CACHE_DIR to a folder "
                       "that can be written",
                       path.text, sqlite3_errstr(code));
    return code == SQLITE_DONE;
}
