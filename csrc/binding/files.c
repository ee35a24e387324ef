/* The only place that opens files, so that allow_files holds everywhere. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "binding/binding.h"

static const char OPEN_FILE[] = "varsel.open_file";

static _Noreturn void file_error(lua_State *L, const char *verb, const char *path, int code)
{
    char buffer[128];
    vs_lua_fail(L, "cannot %s \"%s\": %s", verb, path, strerror_r(code, buffer, sizeof buffer));
}

static void check_allowed(lua_State *L, const char *verb, const char *path)
{
    if (!vs_lua_get_state(L)->limits.allow_files)
        vs_lua_fail(L, "cannot %s \"%s\": files are off (allow_files); use the string form", verb,
                    path);
}

static int close_file(lua_State *L)
{
    FILE **file = luaL_checkudata(L, 1, OPEN_FILE);
    if (*file)
        (void)fclose(*file);
    *file = NULL;
    return 0;
}

FILE *vs_lua_open_file(lua_State *L, const char *path)
{
    check_allowed(L, "read", path);
    FILE **file = lua_newuserdatauv(L, sizeof(FILE *), 0);
    *file = NULL;
    luaL_setmetatable(L, OPEN_FILE);
    lua_toclose(L, -1);
    *file = fopen(path, "rbe");
    if (!*file)
        file_error(L, "read", path, errno);
    return *file;
}

/* core.read_file(path) */
static int read_file(lua_State *L)
{
    const size_t limit = (size_t)1 << 31, piece = (size_t)1 << 22;
    const char *path = luaL_checkstring(L, 1);
    vs_job *job = vs_lua_job(L, 0);
    FILE *file = vs_lua_open_file(L, path);
    struct stat about;
    if (fstat(fileno(file), &about) != 0)
        file_error(L, "read", path, errno);
    /* A pipe has no size, and a file can grow, so the size is only a first guess. */
    size_t length = 0, room = (size_t)about.st_size + 1;
    char *bytes = room <= limit ? vs_lua_alloc(job, room, 1) : NULL;
    while (!feof(file)) {
        if (!bytes || length >= limit)
            vs_lua_fail(L, "cannot read \"%s\": it is past the limit of 2 GiB", path);
        if (length == room) {
            room = vs_least(2 * room + BUFSIZ, limit);
            bytes = vs_grow(job, bytes, length, room, 1);
        }
        vs_lua_check(job, vs_poll(job));
        length += fread(bytes + length, 1, vs_least(room - length, piece), file);
        if (ferror(file))
            file_error(L, "read", path, errno);
    }
    vs_lua_require_room(L, length);
    lua_pushlstring(L, bytes, length);
    return 1;
}

/* Each of the next three returns 0 or an errno. */
int vs_write_all(int descriptor, const char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t written = write(descriptor, bytes, length);
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return 0;
}

static int write_in_place(const char *path, vs_file_writer *writer, void *data)
{
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    const int code = writer(data, descriptor);
    return close(descriptor) != 0 && code == 0 ? errno : code;
}

/* Writes a file beside the target and renames it, so the old file stays whole until the new one
 * is. `old` describes the file being replaced, if there is one. */
static int replace(const char *path, const struct stat *old, vs_file_writer *writer, void *data)
{
    char draft[PATH_MAX + 64];
    int descriptor = -1;
    for (unsigned attempt = 0; descriptor < 0; attempt++) {
        if (snprintf(draft, sizeof draft, "%s.%ld-%u.tmp", path, (long)getpid(), attempt) >=
            (int)sizeof draft)
            return ENAMETOOLONG;
        descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
        if (descriptor < 0 && errno != EEXIST)
            return errno;
    }
    int code = writer(data, descriptor);
    if (code == 0 && old && fchmod(descriptor, old->st_mode & 0777) != 0)
        code = errno;
    if (code == 0 && fsync(descriptor) != 0)
        code = errno;
    if (close(descriptor) != 0 && code == 0)
        code = errno;
    if (code == 0 && rename(draft, path) != 0)
        code = errno;
    if (code != 0)
        unlink(draft);
    return code;
}

void vs_lua_write_file(lua_State *L, const char *path, vs_file_writer *writer, void *data)
{
    check_allowed(L, "write", path);
    struct stat old;
    char target[PATH_MAX];
    int code = 0;
    if (stat(path, &old) != 0)
        code = replace(path, NULL, writer, data);
    else if (!S_ISREG(old.st_mode))
        code = write_in_place(path, writer, data);
    else if (access(path, W_OK) != 0 || !realpath(path, target))
        code = errno;
    else
        code = replace(target, &old, writer, data);
    if (code != 0 && code != VS_WRITER_STOPPED)
        file_error(L, "write", path, code);
}

static int write_string(void *data, int descriptor)
{
    size_t length = 0;
    const char *bytes = lua_tolstring(data, 2, &length);
    return vs_write_all(descriptor, bytes, length);
}

/* core.write_file(path, bytes) */
static int write_file(lua_State *L)
{
    luaL_checkstring(L, 2);
    vs_lua_write_file(L, luaL_checkstring(L, 1), write_string, L);
    return 0;
}

void vs_bind_files(lua_State *L)
{
    static const luaL_Reg metamethods[] = {
        {"__close", close_file}, {"__gc", close_file}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"read_file", read_file}, {"write_file", write_file}, {NULL, NULL}};
    luaL_newmetatable(L, OPEN_FILE);
    luaL_setfuncs(L, metamethods, 0);
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
