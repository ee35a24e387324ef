/* Memory: running out of it at every point, and giving it back. */
#include <malloc.h>
#include <string.h>

#include "harness.h"

/* Under a sanitizer each attempt is several times slower, so it tries a sample. */
enum { STRIDE = SANITIZED ? 23 : 1 };

/* Loading a module is almost all Lua's own compiler, which starts again at each attempt. */
enum { LOADING_STRIDE = 17 * STRIDE };

/* Opening makes the C half first, in fewer allocations than this, and then loads modules. */
enum { BINDING_ALLOCATIONS = 1000 };

static size_t counted_by_lua(lua_State *L)
{
    return (size_t)lua_gc(L, LUA_GCCOUNT) * 1024 + (size_t)lua_gc(L, LUA_GCCOUNTB);
}

/* Calls the function on top of the stack with its nth allocation, and all later ones, failing.
 * If it never gets that far, leaves its result above it and returns true. */
static bool survives(lua_State *L, heap *memory, size_t n, const char *name)
{
    lua_pushvalue(L, -1);
    memory->fail_from = memory->allocations + n;
    const int status = lua_pcall(L, 0, 1, 0);
    const bool reached = memory->allocations >= memory->fail_from;
    memory->fail_from = 0;
    if (status == LUA_OK && !reached)
        return true;
    /* Lua can do without some allocations, and reports a stack that cannot grow as an overflow. */
    if (status != LUA_OK && status != LUA_ERRMEM && !strstr(lua_tostring(L, -1), "stack overflow"))
        fail("%s, allocation %zu: %s", name, n, lua_tostring(L, -1));
    lua_pop(L, 1);
    if (memory->bytes != counted_by_lua(L))
        lua_gc(L, LUA_GCCOLLECT);
    if (memory->bytes != counted_by_lua(L))
        fail("%s, allocation %zu: working memory leaked", name, n);
    return false;
}

static size_t fail_each_allocation(lua_State *L, heap *memory, size_t stride, const char *name)
{
    size_t n = 1;
    while (!survives(L, memory, n, name))
        n += stride;
    return n;
}

static void opening_without_memory(void)
{
    heap memory;
    lua_State *L = open_bare_state(&memory);
    CHECK(vs_set_limits(L, &(vs_limits){.allow_files = false}));
    lua_pushcfunction(L, luaopen_varsel);
    size_t n = 1;
    while (!survives(L, &memory, n, "luaopen_varsel"))
        n += n < BINDING_ALLOCATIONS ? STRIDE : LOADING_STRIDE;
    printf("     %zu allocations\n", n);
    lua_setglobal(L, "varsel");
    run_features(L);
    close_state(L, &memory);
}

/* The first round fails a sample of all allocations, also inside the modules that load on first
 * use. Once they have loaded the count stays put, and the second round fails each one of the
 * core's. */
static void features_without_memory(void)
{
    heap memory, ample;
    lua_State *L = open_sandbox(&memory), *untroubled = open_sandbox(&ample);
    size_t allocations = 0;
    run_file(L, FEATURES);
    for (lua_Integer i = 1; lua_rawgeti(L, 1, i) != LUA_TNIL; i++) {
        lua_getfield(L, 2, "name");
        lua_getfield(L, 2, "use");
        fail_each_allocation(L, &memory, LOADING_STRIDE, lua_tostring(L, 3));
        lua_pop(L, 1);
        memory.counts_only_core = true;
        allocations += fail_each_allocation(L, &memory, STRIDE, lua_tostring(L, 3));
        memory.counts_only_core = false;
        lua_settop(L, 1);
    }
    printf("     %zu allocations\n", allocations);
    CHECK(run_features(L) == run_features(untroubled));
    close_state(L, &memory);
    close_state(untroubled, &ample);
}

static void open_use_and_close(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    run(L, "return varsel.matrix{ {2, 1}, {1, 3} }:solve{ 1, 2 }");
    close_state(L, &memory);
}

/* close_state checks the host's allocator; this also watches malloc, which libraries may call. */
static void many_states(void)
{
    size_t settled = 0;
    for (int cycle = 0; cycle < 1000; cycle += STRIDE) {
        open_use_and_close();
        if (cycle < 100)
            settled = mallinfo2().uordblks;
    }
    CHECK(mallinfo2().uordblks < settled + 16384);
}

static void dropped_values(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    run_file(L, "spec/host/garbage.lua");
    lua_pushinteger(L, 10000 / STRIDE);
    call(L, 1, 0);
    printf("     peak %.1f MB\n", (double)memory.peak / 1e6);
    CHECK(memory.peak < 20000000);
    close_state(L, &memory);
}

const test ALLOCATION_TESTS[] = {
    {"memory stays flat over a thousand states", many_states},
    {"memory stays flat over 10,000 dropped matrices and fits", dropped_values},
    {"each failed allocation while opening is a memory error", opening_without_memory},
    {"each failed allocation in each feature is a memory error", features_without_memory},
    {NULL, NULL},
};
