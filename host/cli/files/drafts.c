/* Writes files as drafts, temporary files that a commit renames to their final paths once all are
 * written. A draft is created without a name (O_TMPFILE), so that even SIGKILL leaves nothing
 * behind. NFS and FAT can't do that. There a draft has a temporary name from the start, and a
 * signal handler removes it. */
#include "cli/files/drafts.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/integers.h"
#include "cli/files/identity.h"

typedef struct {
    const char *path;
    /* The file that the draft will replace, with links followed, and its temporary name. */
    weft_text place, name;
    int unnamed; /* the descriptor that keeps a file without a name alive, or -1 */
} draft;

/* The signals that are handled while drafts exist. The first two are ignored, so that a closed pipe
 * or a file size limit makes the write fail instead of killing the process. */
static const int signals[] = {SIGPIPE, SIGXFSZ, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
enum { IGNORED_SIGNALS = 2 };

/* The state that the signal handler shares. During a commit the handler defers its signal. Blocking
 * signals in this thread would not do, because a driver's thread may receive them. */
static struct {
    draft *drafts;
    atomic_int count, deferred_signal;
    atomic_bool is_committing;
    const char *new_folder;
    struct sigaction earlier[WEFT_LENGTH(signals)];
} draft_set;

/* Removes the temporary names, and a folder that was created for the drafts. After a commit that
 * changes nothing, since the names are gone and rmdir() refuses a folder with files. */
static void remove_drafts(void) {
    for (int index = 0; index < draft_set.count; index++)
        unlink(draft_set.drafts[index].name.text);
    if (draft_set.new_folder)
        rmdir(draft_set.new_folder);
}

static void restore_signals(void) {
    for (int index = 0; index < WEFT_LENGTH(signals); index++)
        sigaction(signals[index], &draft_set.earlier[index], NULL);
}

static void on_signal(int number) {
    if (draft_set.is_committing) {
        draft_set.deferred_signal = number;
        return;
    }
    remove_drafts();
    restore_signals();
    raise(number);
}

static void catch_signals(void) {
    for (int index = 0; index < WEFT_LENGTH(signals); index++) {
        sigaction(signals[index], NULL, &draft_set.earlier[index]);
        bool is_ignored = index < IGNORED_SIGNALS || draft_set.earlier[index].sa_handler == SIG_IGN;
        struct sigaction action = {.sa_handler = is_ignored ? SIG_IGN : on_signal,
                                   .sa_flags = SA_RESTART};
        sigaction(signals[index], &action, NULL);
    }
}

weft_status weft_drafts_begin(int count, const char *folder) {
    draft_set.drafts = calloc((size_t)count + 1, sizeof *draft_set.drafts);
    if (!draft_set.drafts)
        return WEFT_NO_HOST_MEMORY();
    catch_signals();
    if (folder && mkdir(folder, 0777) == 0)
        draft_set.new_folder = folder;
    return WEFT_OK;
}

FILE *weft_draft_open(const char *path) {
    enum { MOST_UNNAMED = 128 }; /* each keeps a descriptor open, and a process has few */
    draft *file_draft = &draft_set.drafts[draft_set.count];
    *file_draft = (draft){path, weft_follow_links(path), .unnamed = -1};
    weft_text folder = weft_folder_of(file_draft->place.text);
    weft_text_add(&file_draft->name, "%s/weft-%d-%d.part", folder.text, getpid(), draft_set.count);
    unlink(file_draft->name.text);
    if (draft_set.count++ < MOST_UNNAMED)
        file_draft->unnamed = open(folder.text, O_TMPFILE | O_WRONLY, 0666);
    FILE *file = file_draft->unnamed < 0 ? fopen(file_draft->name.text, "wbx")
                                         : fdopen(dup(file_draft->unnamed), "wb");
    /* A draft takes the permissions of the file that it will replace. */
    struct stat replaced;
    if (file && stat(file_draft->place.text, &replaced) == 0)
        fchmod(fileno(file), replaced.st_mode & 0777);
    return file;
}

/* Links an unnamed draft under its temporary name. linkat() can't replace an existing file, so
 * rename() does that afterwards. */
static bool give_name(const draft *file_draft) {
    weft_text source = {0};
    weft_text_add(&source, "/proc/self/fd/%d", file_draft->unnamed);
    return linkat(AT_FDCWD, source.text, AT_FDCWD, file_draft->name.text, AT_SYMLINK_FOLLOW) == 0;
}

const char *weft_drafts_commit(void) {
    draft_set.is_committing = true;
    const draft *end = draft_set.drafts + draft_set.count;
    for (const draft *each = draft_set.drafts; each < end; each++)
        if (each->unnamed >= 0 && !give_name(each))
            return each->path;
    for (const draft *each = draft_set.drafts; each < end; each++)
        if (rename(each->name.text, each->place.text) != 0)
            return each->path;
    return NULL;
}

void weft_drafts_end(void) {
    remove_drafts();
    restore_signals();
    for (int index = atomic_exchange(&draft_set.count, 0) - 1; index >= 0; index--)
        if (draft_set.drafts[index].unnamed >= 0)
            close(draft_set.drafts[index].unnamed);
    free(draft_set.drafts);
    draft_set.new_folder = NULL;
    draft_set.is_committing = false;
    int deferred = atomic_exchange(&draft_set.deferred_signal, 0);
    if (deferred)
        raise(deferred);
}
