/* Every file is opened through here, so that allow_files holds everywhere. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "binding/output.h"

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
    const size_t limit = (size_t)1 << 31;
    const size_t piece = (size_t)1 << 22;
    const char *path = luaL_checkstring(L, 1);
    vs_job *job = vs_lua_job(L, 0);
    FILE *file = vs_lua_open_file(L, path);
    struct stat about;
    if (fstat(fileno(file), &about) != 0)
        file_error(L, "read", path, errno);
    /* A pipe has no size, and a file can grow, so the size is only a first guess. */
    size_t length = 0;
    size_t room = (size_t)about.st_size + 1;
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

void vs_lua_write_file(lua_State *L, const char *path, vs_file_writer *writer, void *data)
{
    check_allowed(L, "write", path);
    vs_output output = {.writer = writer, .data = data};
    const int code = vs_write_output(&output, path);
    char buffer[128];
    if (output.draft_is_kept)
        vs_lua_fail(L, "cannot write \"%s\": %s; its new contents are whole in \"%s\"", path,
                    strerror_r(code, buffer, sizeof buffer), output.draft);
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

/* core.real_path(path): the absolute path of a regular file, without links; otherwise nothing. */
static int real_path(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    check_allowed(L, "read", path);
    char real[PATH_MAX];
    struct stat about;
    if (!realpath(path, real) || stat(real, &about) != 0 || !S_ISREG(about.st_mode))
        return 0;
    lua_pushstring(L, real);
    return 1;
}

/* core.would_overwrite(path, file): whether `path` is `file`, under any of its names. */
static int would_overwrite(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    check_allowed(L, "write", path);
    lua_pushboolean(L, vs_is_same_file(path, luaL_checkstring(L, 2)));
    return 1;
}

void vs_bind_files(lua_State *L)
{
    static const luaL_Reg metamethods[] = {
        {"__close", close_file}, {"__gc", close_file}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"read_file", read_file},
                                         {"write_file", write_file},
                                         {"real_path", real_path},
                                         {"would_overwrite", would_overwrite},
                                         {NULL, NULL}};
    luaL_newmetatable(L, OPEN_FILE);
    luaL_setfuncs(L, metamethods, 0);
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
