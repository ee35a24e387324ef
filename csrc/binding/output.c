/* A function here that returns an int returns 0 or an errno. */
#include "binding/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static int code_of(int result)
{
    return result == 0 ? 0 : errno;
}

static int close_after(int descriptor, int code)
{
    const int closing = code_of(close(descriptor));
    return code != 0 ? code : closing;
}

static bool are_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool vs_is_same_file(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && are_same(&file, &other);
}

static bool is_open_as(int descriptor, const struct stat *file)
{
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && are_same(&opened, file);
}

int vs_write_all(int descriptor, const char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t written = write(descriptor, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            /* The host's own descriptors may be non-blocking. */
            (void)poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* The length of a path up to and with its last slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Replaces `path` by where its symbolic links lead, which need not exist. It stops at a link such
 * as /proc/self/fd/1, which stands for a descriptor, and then sets `descriptor`. */
static int follow_links(char path[PATH_MAX], int *descriptor)
{
    struct stat descriptors;
    const bool has_descriptors = stat("/proc/self/fd", &descriptors) == 0;
    for (int followed = 0; followed <= MOST_LINKS; followed++) {
        struct stat entry;
        if (lstat(path, &entry) != 0 || !S_ISLNK(entry.st_mode))
            return 0;
        if (has_descriptors && entry.st_dev == descriptors.st_dev) {
            *descriptor = (int)strtol(path + folder_length(path), NULL, 10);
            return 0;
        }
        char target[PATH_MAX] = "";
        if (readlink(path, target, sizeof target - 1) < 0)
            return errno;
        const size_t kept = target[0] == '/' ? 0 : folder_length(path);
        if ((size_t)snprintf(path + kept, PATH_MAX - kept, "%s", target) >= PATH_MAX - kept)
            return ENAMETOOLONG;
    }
    return ELOOP;
}

static int write_to_descriptor(const vs_output *self, int descriptor)
{
    /* What the script wrote earlier may still be in the stream's buffer. */
    if (descriptor == STDOUT_FILENO && fflush(stdout) != 0)
        return errno;
    return self->writer(self->data, descriptor);
}

static int append(const vs_output *self, const char *path)
{
    const int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    return close_after(descriptor, self->writer(self->data, descriptor));
}

/* Makes a new name last through a crash. Some folders cannot be read, or cannot be synced. */
static int sync_folder(const char *path)
{
    char folder[PATH_MAX + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)folder_length(path), path);
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int code = descriptor < 0 ? errno : close_after(descriptor, code_of(fsync(descriptor)));
    return code == EACCES || code == EINVAL ? 0 : code;
}

static int open_draft(vs_output *self, const char *path, mode_t mode, int *draft)
{
    for (unsigned attempt = 0;; attempt++) {
        (void)snprintf(self->draft, sizeof self->draft, "%s.%ld-%u.tmp", path, (long)getpid(),
                       attempt);
        *draft = open(self->draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (*draft >= 0)
            return 0;
        if (errno != EEXIST)
            return errno;
    }
}

/* Gives the draft the old file's owner and permissions. False if it cannot have them, or if the
 * old file has more that a new one would lack: other names, or an access list. */
static bool take_over(int draft, const char *path, const struct stat *old)
{
    static const char ACCESS_LIST[] = "system.posix_acl_access";
    if (old->st_nlink > 1 || getxattr(path, ACCESS_LIST, NULL, 0) > 0)
        return false;
    (void)fremovexattr(draft, ACCESS_LIST); /* which the folder may have handed down */
    return fchown(draft, old->st_uid, old->st_gid) == 0 && fchmod(draft, old->st_mode & 0777) == 0;
}

static int copy_bytes(int from, int to, off_t size)
{
    off_t offset = 0;
    while (offset < size) {
        const ssize_t count = sendfile(to, from, &offset, (size_t)(size - offset));
        if (count == 0)
            return EIO;
        if (count < 0 && errno != EINTR)
            return errno;
    }
    return ftruncate(to, size) == 0 ? code_of(fsync(to)) : errno;
}

/* Copies the draft into the old file. The room is reserved first, where the file system can do
 * that, so that a full disk changes nothing. */
static int overwrite(vs_output *self, int draft, const char *path)
{
    const off_t size = lseek(draft, 0, SEEK_END);
    const int file = size < 0 ? -1 : open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    if (fallocate(file, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && (errno == ENOSPC || errno == EDQUOT))
        return close_after(file, errno);
    const int code = close_after(file, copy_bytes(draft, file, size));
    self->draft_is_kept = code != 0;
    return code;
}

/* Writes a draft beside the file, so that the old one stays whole until the new one is. `old`
 * describes the file being replaced, if there is one. */
static int replace(vs_output *self, const char *path, const struct stat *old)
{
    int draft = -1;
    int code = open_draft(self, path, old ? 0600 : 0666, &draft);
    if (code != 0)
        return code;
    const bool can_rename = !old || take_over(draft, path, old);
    code = self->writer(self->data, draft);
    if (code == 0)
        code = code_of(fsync(draft));
    if (code == 0 && can_rename) {
        code = code_of(rename(self->draft, path));
        if (code == 0)
            return close_after(draft, sync_folder(path));
    }
    /* A file that is mounted on its own, as into a container, is busy to rename. */
    if (code == 0 || code == EBUSY)
        code = overwrite(self, draft, path);
    if (!self->draft_is_kept)
        unlink(self->draft);
    return close_after(draft, code);
}

static int write_to_path(vs_output *self, const char *path)
{
    struct stat old;
    const int absence = code_of(stat(path, &old));
    if (absence != 0 && absence != ENOENT)
        return absence;
    char target[PATH_MAX];
    (void)snprintf(target, sizeof target, "%s", path); /* stat refuses a longer one */
    int named = -1;
    const int code = follow_links(target, &named);
    if (code != 0)
        return code;
    if (absence != 0)
        return replace(self, target, NULL);

    const int descriptors[] = {named, STDOUT_FILENO, STDERR_FILENO};
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        if (is_open_as(descriptors[i], &old))
            return write_to_descriptor(self, descriptors[i]);
    if (named >= 0 || !S_ISREG(old.st_mode))
        return append(self, path);
    return access(target, W_OK) == 0 ? replace(self, target, &old) : errno;
}

/* A pipe without a reader, or a file past `ulimit -f`, raises a signal that would end the host.
 * This thread holds those two back while it writes, and takes away the one that it caused. */
int vs_write_output(vs_output *output, const char *path)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    sigset_t hosts;
    pthread_sigmask(SIG_BLOCK, &held, &hosts);
    sigset_t earlier;
    sigpending(&earlier);

    const int code = write_to_path(output, path);

    const int caused = code == EPIPE ? SIGPIPE : SIGXFSZ;
    if ((code == EPIPE || code == EFBIG) && !sigismember(&earlier, caused)) {
        sigemptyset(&held);
        sigaddset(&held, caused);
        (void)sigtimedwait(&held, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &hosts, NULL);
    return code;
}
