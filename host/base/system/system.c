/* The calls that differ between operating systems. Each is written twice, first for Windows and
 * then for POSIX, and the functions that both share come last. */
#include "base/system/system.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The path "$variable" + `usual` + "/weft", or an empty text if the variable is unset or empty. */
static weft_text folder_under(const char *variable, const char *usual) {
    const char *home = getenv(variable);
    weft_text path = {0};
    if (home && *home)
        weft_text_add(&path, "%s%s/weft", home, usual);
    return path;
}

#ifdef _WIN32
#include <direct.h>
#include <io.h>
#include <malloc.h>
#include <windows.h>

const weft_system weft_this_system = WEFT_WINDOWS;
static const char separators[] = "/\\";

static void make_one_folder(const char *path) {
    _mkdir(path);
}

bool weft_path_is_absolute(const char *path) {
    return *path && (strchr(separators, *path) || path[1] == ':');
}

bool weft_path_resolve(const char *path, char *resolved) {
    if (_access(path, 0) != 0 || !_fullpath(resolved, path, PATH_MAX))
        return false;
    for (char *slash = resolved; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return true;
}

weft_text weft_folder_for_cache(void) {
    return folder_under("LOCALAPPDATA", "");
}

weft_text weft_folder_for_data(void) {
    return folder_under("LOCALAPPDATA", "");
}

void *weft_pages_allocate(size_t bytes) {
    return _aligned_malloc(bytes, WEFT_HUGE_PAGE_BYTES);
}

void weft_pages_free(void *pages) {
    _aligned_free(pages);
}

int weft_core_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
}

bool weft_process_is_alive(int number) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)number);
    if (!process)
        return GetLastError() == ERROR_ACCESS_DENIED;
    bool is_alive = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return is_alive;
}

void weft_process_on_fork(void (*in_child)(void)) {
    (void)in_child;
}

const int weft_library_flags = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;

void *weft_library_open(const char *file, weft_text *fault) {
    HMODULE library = LoadLibraryExA(file, NULL, (DWORD)weft_library_flags);
    if (!library)
        weft_text_add(fault, "Windows error %lu", GetLastError());
    return library;
}

void *weft_library_symbol(void *library, const char *name) {
    return (void *)(uintptr_t)GetProcAddress(library, name);
}

#else
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__ANDROID__)
const weft_system weft_this_system = WEFT_ANDROID;
#elif defined(__APPLE__)
const weft_system weft_this_system = WEFT_MACOS;
#else
const weft_system weft_this_system = WEFT_LINUX;
#endif
static const char separators[] = "/";

static void make_one_folder(const char *path) {
    mkdir(path, 0777);
}

bool weft_path_is_absolute(const char *path) {
    return *path == '/';
}

bool weft_path_resolve(const char *path, char *resolved) {
    return realpath(path, resolved) != NULL;
}

/* Weft's folder under $variable or, if that is not set, under `usual` in the home folder. */
static weft_text in_xdg_home(const char *variable, const char *usual) {
    weft_text path = folder_under(variable, "");
    return path.length ? path : folder_under("HOME", usual);
}

weft_text weft_folder_for_cache(void) {
    return in_xdg_home("XDG_CACHE_HOME", "/.cache");
}

weft_text weft_folder_for_data(void) {
    return in_xdg_home("XDG_DATA_HOME", "/.local/share");
}

void *weft_pages_allocate(size_t bytes) {
    void *pages;
    if (posix_memalign(&pages, WEFT_HUGE_PAGE_BYTES, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    return pages;
}

void weft_pages_free(void *pages) {
    free(pages);
}

int weft_core_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}

bool weft_process_is_alive(int number) {
    return kill(number, 0) == 0 || errno != ESRCH;
}

void weft_process_on_fork(void (*in_child)(void)) {
    pthread_atfork(NULL, NULL, in_child);
}

const int weft_library_flags = RTLD_NOW | RTLD_LOCAL;

void *weft_library_open(const char *file, weft_text *fault) {
    void *library = dlopen(file, weft_library_flags);
    if (!library)
        weft_text_add(fault, "%s", dlerror());
    return library;
}

void *weft_library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}
#endif

int weft_path_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && !strchr(separators, path[length - 1]))
        length--;
    return (int)length;
}

void weft_folder_make(const char *path) {
    weft_text folder = {0};
    weft_text_add(&folder, "%s/", path);
    for (char *slash = folder.text; (slash = strpbrk(slash + 1, separators));) {
        *slash = '\0';
        make_one_folder(folder.text);
        *slash = '/';
    }
}
