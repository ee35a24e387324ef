/* The host's side of host_bench.lua: a Lua module that uses varsel.h as an application would. */
#include <lauxlib.h>
#include <lua.h>

#include "varsel.h"

/* lend(bytes, rows, columns, by_row): the caller keeps the string alive. */
static int lend(lua_State *L)
{
    const double *data = (const double *)(const void *)luaL_checkstring(L, 1);
    const size_t rows = (size_t)luaL_checkinteger(L, 2), columns = (size_t)luaL_checkinteger(L, 3);
    return vs_lend(L, (lua_toboolean(L, 4) ? vs_row_major : vs_column_major)(data, rows, columns),
                   NULL, NULL);
}

static int never(void *data)
{
    (void)data;
    return 0;
}

/* limit(on): every limit and a cancel callback, or none. */
static int limit(lua_State *L)
{
    const vs_limits all = {
        .max_threads = 1024, .max_bytes = (size_t)1 << 34, .max_seconds = 3600, .cancelled = never};
    const vs_limits none = {.allow_files = true};
    lua_pushboolean(L, vs_set_limits(L, lua_toboolean(L, 1) ? &all : &none));
    return 1;
}

/* sum(frame, name) */
static int sum(lua_State *L)
{
    vs_array column = {0};
    luaL_argcheck(L, vs_get_column(L, 1, luaL_checkstring(L, 2), &column), 2, "no such column");
    double total = 0;
    for (size_t i = 0; i < column.rows; i++)
        total += vs_array_at(column, i, 0);
    lua_pushnumber(L, total);
    return 1;
}

VS_API int luaopen_bench_host(lua_State *L);

int luaopen_bench_host(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"lend", lend}, {"limit", limit}, {"sum", sum}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
