/* Everything that the library does differently on different operating systems: paths, folders,
 * large allocations, processes and shared libraries. */
#ifndef WEFT_BASE_SYSTEM_SYSTEM_H
#define WEFT_BASE_SYSTEM_SYSTEM_H

#include "base/text/text.h"

typedef enum { WEFT_LINUX, WEFT_ANDROID, WEFT_MACOS, WEFT_WINDOWS } weft_system;

extern const weft_system weft_this_system;

bool weft_path_is_absolute(const char *path);
/* The length of the path's folder part, with its last separator; 0 if it has none. */
int weft_path_folder_length(const char *path);
/* Writes the absolute path of an existing file to `resolved`, which has PATH_MAX bytes. The
 * separator is '/', and symbolic links are resolved except on Windows. Returns false, with errno
 * set, on failure. */
bool weft_path_resolve(const char *path, char *resolved);

/* Creates a folder and its parents. A failure is not reported here, but when a file is opened in
 * the folder. */
void weft_folder_make(const char *path);
/* The user's folders for Weft's cache and for its lasting data. They are empty texts if the user
 * has no home. */
weft_text weft_folder_for_cache(void);
weft_text weft_folder_for_data(void);

enum { WEFT_HUGE_PAGE_BYTES = 2 << 20 };

/* Allocates memory that is aligned to a huge page, and backed by huge pages where the system has
 * them. Returns NULL on failure. */
void *weft_pages_allocate(size_t bytes);
void weft_pages_free(void *pages);

/* The number of cores that are online, which is at least 1. */
int weft_core_count(void);

bool weft_process_is_alive(int number);
/* Registers a function that runs in the child of every later fork(). It does nothing on Windows. */
void weft_process_on_fork(void (*in_child)(void));

/* Loads a shared library, which is never closed. On failure it returns NULL, and appends the reason
 * to `fault`. */
void *weft_library_open(const char *file, weft_text *fault);
/* The flags that weft_library_open() gives dlopen(), for code that loads a library through another
 * function. */
extern const int weft_library_flags;
void *weft_library_symbol(void *library, const char *name);

#endif
