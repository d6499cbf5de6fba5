/* All that the library does in another way on another operating system. */
#ifndef WEFT_BASE_SYSTEM_SYSTEM_H
#define WEFT_BASE_SYSTEM_SYSTEM_H

#include "base/text/text.h"

typedef enum { WEFT_LINUX, WEFT_ANDROID, WEFT_MACOS, WEFT_WINDOWS } weft_system;

extern const weft_system weft_this_system;

bool weft_path_is_absolute(const char *path);
/* How much of the path is its folder, with the separator after it; 0 if it names none. */
int weft_path_folder_length(const char *path);
/* The absolute path of a file that exists, with '/' as its separator and, but on Windows, without
 * links. `resolved` has PATH_MAX bytes. False, with errno set, if there is none. */
bool weft_path_resolve(const char *path, char *resolved);

/* With its parents. A failure shows when a file is opened there. */
void weft_folder_make(const char *path);
/* Weft's own among the user's folders; empty if the user has no home. */
weft_text weft_folder_for_cache(void);
weft_text weft_folder_for_data(void);

enum { WEFT_HUGE_PAGE_BYTES = 2 << 20 };

/* Aligned to a huge page, and on such pages where the system has them; or NULL. */
void *weft_pages_allocate(size_t bytes);
void weft_pages_free(void *pages);

bool weft_process_is_alive(int number);
/* Has the function called in the child of every later fork(). Windows has no fork(). */
void weft_process_on_fork(void (*in_child)(void));

/* A shared library, which is never closed; or NULL, with the reason added to `fault`. */
void *weft_library_open(const char *file, weft_text *fault);
/* As it passes them to dlopen(), for a function that stands in for that. */
extern const int weft_library_flags;
void *weft_library_symbol(void *library, const char *name);

#endif
