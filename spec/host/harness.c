#include "harness.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <lualib.h>

void fail(const char *format, ...)
{
    (void)fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    _Exit(EXIT_FAILURE);
}

/* For a new block, Lua passes the type of its object in place of the old size. The core makes
 * userdata, and untyped blocks that have room to be aligned for vectors. */
static bool may_be_for_core(const void *block, size_t type, size_t bytes)
{
    return !block && (type == LUA_TUSERDATA || (type == 0 && bytes > 64));
}

static void *allocate(void *data, void *block, size_t old_bytes, size_t bytes)
{
    heap *memory = data;
    const bool counts = !memory->counts_only_core || may_be_for_core(block, old_bytes, bytes);
    old_bytes = block ? old_bytes : 0;
    if (bytes == 0) {
        free(block);
        memory->bytes -= old_bytes;
        return NULL;
    }
    memory->allocations += counts;
    if (memory->allocations >= memory->fail_from && memory->fail_from > 0)
        return NULL;
    void *moved = realloc(block, bytes);
    if (moved)
        memory->bytes += bytes - old_bytes;
    if (memory->bytes > memory->peak)
        memory->peak = memory->bytes;
    return moved;
}

lua_State *open_bare_state(heap *memory)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {"coroutine", luaopen_coroutine},
                                         {"math", luaopen_math},
                                         {"string", luaopen_string},
                                         {"table", luaopen_table}};
    *memory = (heap){0};
#if LUA_VERSION_NUM >= 505
    lua_State *L = lua_newstate(allocate, memory, 0);
#else
    lua_State *L = lua_newstate(allocate, memory);
#endif
    CHECK(L);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        luaL_requiref(L, libraries[i].name, libraries[i].func, 1);
        lua_pop(L, 1);
    }
    /* Lua 5.4.4 makes the metatable of its string buffers on first use, and keeps it half made if
     * memory runs out just then. */
    run(L, "string.rep('x', 10000)");
    return L;
}

lua_State *open_sandbox(heap *memory)
{
    lua_State *L = open_bare_state(memory);
    CHECK(vs_set_limits(L, &(vs_limits){.allow_files = false}));
    luaL_requiref(L, "varsel", luaopen_varsel, 1);
    lua_pop(L, 1);
    return L;
}

void close_state(lua_State *L, const heap *memory)
{
    lua_close(L);
    if (memory->bytes != 0)
        fail("%zu bytes outlived the state", memory->bytes);
}

void call(lua_State *L, int arguments, int results)
{
    if (lua_pcall(L, arguments, results, 0) != LUA_OK)
        fail("%s", luaL_tolstring(L, -1, NULL));
}

static void call_loaded(lua_State *L, int load_status)
{
    if (load_status != LUA_OK)
        fail("%s", lua_tostring(L, -1));
    call(L, 0, LUA_MULTRET);
}

void run(lua_State *L, const char *code)
{
    call_loaded(L, luaL_loadstring(L, code));
}

void run_file(lua_State *L, const char *path)
{
    call_loaded(L, luaL_loadfile(L, path));
}

void expect_error(lua_State *L, const char *code, const char *text)
{
    CHECK(luaL_loadstring(L, code) == LUA_OK);
    if (lua_pcall(L, 0, 0, 0) == LUA_OK)
        fail("no error from: %s", code);
    if (!strstr(lua_tostring(L, -1), text))
        fail("expected \"%s\" in: %s", text, lua_tostring(L, -1));
    lua_pop(L, 1);
}

unsigned long run_features(lua_State *L)
{
    unsigned long hash = 0;
    run_file(L, FEATURES);
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        size_t length = 0;
        lua_getfield(L, -1, "run");
        call(L, 0, 1);
        const char *text = lua_tolstring(L, -1, &length);
        CHECK(text && length > 0);
        for (size_t j = 0; j < length; j++)
            hash = 1000003 * hash + (unsigned char)text[j];
        lua_pop(L, 2);
    }
    lua_pop(L, 2);
    return hash;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *allocate_plainly(void *data, size_t bytes)
{
    (void)data;
    return malloc(bytes);
}

static void release_plainly(void *data, void *block, size_t bytes)
{
    (void)data;
    (void)bytes;
    free(block);
}

static bool never(void *data)
{
    (void)data;
    return false;
}

vs_host plain_host(void)
{
    return (vs_host){allocate_plainly, release_plainly, never, NULL};
}
