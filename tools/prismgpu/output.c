#include "output.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_OPEN_OUTPUTS = 5, MAX_LINK_DEPTH = 40 };

/* Static, so that a signal handler can remove them. */
static struct temporary_file {
    char path[PATH_MAX];
    volatile sig_atomic_t exists;
} temporaries[MAX_OPEN_OUTPUTS];

bool cannot_write(const char *name) {
    return complain("cannot write %s: %s", name, strerror(errno));
}

static void remove_temporary(struct temporary_file *file) {
    if (file->exists) {
        (void)unlink(file->path);
        file->exists = false;
    }
}

static void clean_up_and_die(int number) {
    for (size_t i = 0; i < MAX_OPEN_OUTPUTS; i++) {
        remove_temporary(&temporaries[i]);
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* Gives the signals that it now handles. Those that the parent ignores, as nohup does, stay so. */
static sigset_t handle_fatal_signals(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    sigset_t handled;
    sigemptyset(&handled);
    for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++) {
        struct sigaction current;
        if (sigaction(fatal[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN) {
            sigaction(fatal[i], &(struct sigaction){.sa_handler = clean_up_and_die}, NULL);
            sigaddset(&handled, fatal[i]);
        }
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write */
    return handled;
}

/* The path of `name` as seen from the folder of `path`. `joined` may be `path`. */
static bool path_beside(const char *path, const char *name, char joined[PATH_MAX]) {
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    const size_t folder = slash ? (size_t)(slash + 1 - path) : 0;
    if (folder + strlen(name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(joined, path, folder);
    memcpy(joined + folder, name, strlen(name) + 1);
    return true;
}

/* As realpath(), but the file that the last link names need not exist yet. */
static bool resolve_target(const char *path, char target[PATH_MAX]) {
    char followed[PATH_MAX], link[PATH_MAX], folder[PATH_MAX];
    if (!path_beside("", path, followed)) {
        return false;
    }
    for (int depth = 0; depth < MAX_LINK_DEPTH; depth++) {
        const ssize_t length = readlink(followed, link, sizeof link - 1);
        if (length < 0) {
            break;
        }
        link[length] = '\0';
        if (!path_beside(followed, link, followed)) {
            return false;
        }
    }
    if (!path_beside(followed, ".", link) || !realpath(link, folder)) {
        return false;
    }
    const char *slash = strrchr(followed, '/');
    if (snprintf(target, PATH_MAX, "%s/%s", folder, slash ? slash + 1 : followed) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    return true;
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_stream(const output *out, FILE *stream) {
    struct stat status;
    return out->exists && fstat(fileno(stream), &status) == 0 && same_file(&status, &out->status);
}

static bool take_permissions(const output *out, int descriptor) {
    if (!out->exists) {
        const mode_t mask = umask(0);
        umask(mask);
        return fchmod(descriptor, DEFFILEMODE & ~mask) == 0;
    }
    /* Only root may give a file away. A group that cannot be kept must not pass on its rights. */
    const bool keeps_group = fchown(descriptor, out->status.st_uid, out->status.st_gid) == 0 ||
                             fchown(descriptor, (uid_t)-1, out->status.st_gid) == 0;
    const mode_t kept = keeps_group ? ACCESSPERMS : ACCESSPERMS & ~S_IRWXG;
    return fchmod(descriptor, out->status.st_mode & kept) == 0;
}

static FILE *open_temporary(output *out) {
    struct temporary_file *file = temporaries;
    while (file->exists) {
        file++;
    }
    if (!path_beside(out->target, ".prismgpu-XXXXXX", file->path)) {
        return NULL;
    }
    const sigset_t fatal = handle_fatal_signals();
    sigset_t previous;
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);
    const int descriptor = mkstemp(file->path);
    file->exists = descriptor >= 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (descriptor < 0) {
        return NULL;
    }
    out->temporary = file;
    FILE *stream = take_permissions(out, descriptor) ? fdopen(descriptor, "w") : NULL;
    if (!stream) {
        close(descriptor);
    }
    return stream;
}

static bool output_prepare(const char *path, output *out) {
    if (is_standard_stream(path)) {
        *out = (output){.name = "standard output", .standard = stdout, .exists = true};
        return fstat(STDOUT_FILENO, &out->status) == 0 || cannot_write(out->name);
    }
    *out = (output){.name = path};
    out->exists = stat(path, &out->status) == 0;
    if (!out->exists && errno != ENOENT) {
        return cannot_write(path);
    }
    /* /dev/stdout may lead to a file that the shell is appending to. */
    if (is_stream(out, stdout) || is_stream(out, stderr)) {
        out->standard = is_stream(out, stdout) ? stdout : stderr;
        return true;
    }
    if (out->exists && S_ISDIR(out->status.st_mode)) {
        errno = EISDIR;
        return cannot_write(path);
    }
    if (out->exists && access(path, W_OK) != 0) {
        return cannot_write(path);
    }
    if (out->exists && !S_ISREG(out->status.st_mode)) {
        return true;
    }
    const bool writable = resolve_target(path, out->target) ? output_open(out) : cannot_write(path);
    outputs_discard(out, 1);
    return writable;
}

/* Whether writing to `out` would destroy what the other holds. */
static bool output_is_file(const output *out, const struct stat *file) {
    return out->exists && same_file(&out->status, file) &&
           (S_ISREG(file->st_mode) || S_ISFIFO(file->st_mode));
}

static bool outputs_collide(const output *a, const output *b) {
    return b->exists ? output_is_file(a, &b->status) : strcmp(a->target, b->target) == 0;
}

bool outputs_prepare(const char *const *paths, size_t count, output *outputs) {
    for (size_t i = 0; i < count; i++) {
        if (paths[i] && !output_prepare(paths[i], &outputs[i])) {
            return false;
        }
        for (size_t j = 0; paths[i] && j < i; j++) {
            if (paths[j] && outputs_collide(&outputs[j], &outputs[i])) {
                return complain("two outputs would both go to %s", outputs[i].name);
            }
        }
    }
    return true;
}

bool outputs_spare(const output *outputs, size_t count, const char *input, const char *what) {
    struct stat status;
    if (is_standard_stream(input) ? fstat(STDIN_FILENO, &status) : stat(input, &status)) {
        return true; /* an input that is missing is the reader's to report */
    }
    for (size_t i = 0; i < count; i++) {
        if (output_is_file(&outputs[i], &status)) {
            return complain("%s is %s itself, and will not be overwritten", outputs[i].name, what);
        }
    }
    return true;
}

bool output_open(output *out) {
    if (out->standard) {
        out->stream = out->standard;
    } else {
        out->stream = out->target[0] ? open_temporary(out) : fopen(out->name, "w");
    }
    return out->stream || cannot_write(out->name);
}

bool stream_flush(FILE *stream, const char *name) {
    return (fflush(stream) == 0 && !ferror(stream)) || cannot_write(name);
}

bool output_close(output *out) {
    FILE *stream = out->stream;
    if (!stream_flush(stream, out->name)) {
        return false;
    }
    /* So that a crash cannot leave less than there was. */
    if (out->temporary && out->exists && fsync(fileno(stream)) != 0) {
        return cannot_write(out->name);
    }
    out->stream = NULL;
    return out->standard || fclose(stream) == 0 || cannot_write(out->name);
}

/* Moves the new file into place, or back. An old file changes places with it, so that this can be
 * undone. A file system that cannot do that replaces it for good. */
static bool move_file(const output *out, bool into_place) {
    const char *from = into_place ? out->temporary->path : out->target;
    const char *to = into_place ? out->target : out->temporary->path;
    if (out->exists && renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0) {
        return true;
    }
    return (into_place || !out->exists) && rename(from, to) == 0;
}

bool outputs_commit(output *outputs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].stream && !output_close(&outputs[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].temporary && !move_file(&outputs[i], true)) {
            const int cause = errno;
            for (size_t j = 0; j < i; j++) {
                if (outputs[j].temporary) {
                    (void)move_file(&outputs[j], false);
                }
            }
            errno = cause;
            return cannot_write(outputs[i].name);
        }
    }
    return true;
}

void outputs_discard(output *outputs, size_t count) {
    for (output *out = outputs; out < outputs + count; out++) {
        if (out->stream && !out->standard) {
            (void)fclose(out->stream);
        }
        if (out->temporary) {
            remove_temporary(out->temporary);
        }
        out->stream = NULL;
        out->temporary = NULL;
    }
}
