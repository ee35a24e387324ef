#include "binding/rng.h"

#include <limits.h>

#include "binding/binding.h"

#define STREAM "varsel.stream"

vs_random *vs_lua_check_stream(lua_State *L, int index)
{
    return luaL_checkudata(L, index, STREAM);
}

/* core.random_stream(seed, use) */
static int random_stream(lua_State *L)
{
    static const char *const USES[] = {"user", "folds", NULL};
    static const uint64_t NUMBERS[] = {VS_USER_STREAM, VS_FOLD_STREAM};
    const uint64_t seed = (uint64_t)luaL_checkinteger(L, 1);
    const vs_random stream = vs_random_stream(seed, NUMBERS[luaL_checkoption(L, 2, NULL, USES)]);
    *(vs_random *)lua_newuserdatauv(L, sizeof stream, 0) = stream;
    luaL_setmetatable(L, STREAM);
    return 1;
}

/* core.random_uniform(stream) */
static int random_uniform(lua_State *L)
{
    lua_pushnumber(L, vs_random_uniform(vs_lua_check_stream(L, 1)));
    return 1;
}

/* core.random_normal(stream) */
static int random_normal(lua_State *L)
{
    lua_pushnumber(L, vs_random_normal(vs_lua_check_stream(L, 1)));
    return 1;
}

/* core.random_integer(stream, low, high): both ends included. */
static int random_integer(lua_State *L)
{
    vs_random *stream = vs_lua_check_stream(L, 1);
    const uint64_t low = (uint64_t)luaL_checkinteger(L, 2);
    const uint64_t high = (uint64_t)luaL_checkinteger(L, 3);
    const uint64_t drawn = low + vs_random_below(stream, high - low + 1); /* modulo 2^64 */
    lua_pushinteger(L, (lua_Integer)drawn);
    return 1;
}

/* core.random_permutation(stream, n): Fisher and Yates's shuffle, from the inside out. */
static int random_permutation(lua_State *L)
{
    vs_random *stream = vs_lua_check_stream(L, 1);
    const lua_Integer count = luaL_checkinteger(L, 2);
    luaL_argcheck(L, count >= 0 && count < INT_MAX, 2, "out of range");
    vs_job *job = vs_lua_job(L, 0);
    size_t *order = vs_lua_alloc(job, (size_t)count, sizeof *order);
    for (size_t i = 0; i < (size_t)count; i++) {
        const size_t other = vs_random_below(stream, i + 1);
        order[i] = order[other];
        order[other] = i;
        if (i % 16384 == 0)
            vs_lua_check(job, vs_poll(job));
    }
    vs_lua_push_indices(L, order, (size_t)count);
    return 1;
}

void vs_bind_rng(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"random_stream", random_stream},           {"random_uniform", random_uniform},
        {"random_normal", random_normal},           {"random_integer", random_integer},
        {"random_permutation", random_permutation}, {NULL, NULL}};
    luaL_newmetatable(L, STREAM);
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
