/* Matrices as Lua values. Their doubles live in plain userdata, so the collector sees their size.
 * Frames and fits hold views, and a viewed matrix copies itself before it changes. */
#include <stdint.h>
#include <string.h>

#include "binding/binding.h"

static vs_lua_matrix *push_header(lua_State *L, size_t extra_bytes)
{
    vs_lua_matrix *self = lua_newuserdatauv(L, sizeof *self + extra_bytes, 1);
    *self = (vs_lua_matrix){0};
    luaL_setmetatable(L, VS_MATRIX);
    return self;
}

double *vs_lua_new_matrix(lua_State *L, size_t rows, size_t columns)
{
    size_t count = 0;
    if (__builtin_mul_overflow(rows, columns, &count) || count > PTRDIFF_MAX / 16)
        vs_lua_fail(L, "a %I x %I matrix is too large", (lua_Integer)rows, (lua_Integer)columns);
    const size_t bytes = count * sizeof(double);
    vs_lua_require_room(L, bytes);
    vs_lua_matrix *self = push_header(L, bytes);
    self->matrix = vs_packed((double *)(self + 1), rows, columns);
    return self->matrix.data;
}

void vs_lua_push_matrix(lua_State *L, const double *values, size_t rows, size_t columns)
{
    double *copy = vs_lua_new_matrix(L, rows, columns);
    if (rows > 0 && columns > 0)
        memcpy(copy, values, rows * columns * sizeof *copy);
}

void vs_lua_wrap_matrix(lua_State *L, vs_lua_matrix header)
{
    *push_header(L, 0) = header;
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, 1);
}

void vs_lua_push_view(lua_State *L, int index, vs_matrix part)
{
    index = lua_absindex(L, index);
    vs_lua_matrix *whole = luaL_checkudata(L, index, VS_MATRIX);
    whole->shared = true;
    vs_loan *loan = whole->loan;
    /* The owner first: allocating the view can run a finaliser that writes to the whole. */
    if (lua_getiuservalue(L, index, 1) == LUA_TNIL)
        lua_copy(L, index, -1);
    vs_lua_wrap_matrix(L, (vs_lua_matrix){.matrix = part, .shared = true, .loan = loan});
}

vs_matrix vs_lua_check_matrix(lua_State *L, int index)
{
    const vs_lua_matrix *self = luaL_testudata(L, index, VS_MATRIX);
    if (!self)
        vs_lua_fail(L, "expected a matrix, not a %s", luaL_typename(L, index));
    if (self->loan && self->loan->detached)
        vs_lua_fail(L, "the host has taken back the data that it lent");
    return self->matrix;
}

vs_matrix vs_lua_hold_matrix(lua_State *L, int index)
{
    const vs_matrix matrix = vs_lua_check_matrix(L, index);
    lua_getiuservalue(L, index, 1);
    return matrix;
}

void vs_lua_push_sequence(lua_State *L, vs_matrix vector)
{
    vs_lua_new_sequence(L, vector.rows);
    for (size_t i = 0; i < vector.rows; i++) {
        lua_pushnumber(L, *vs_at(vector, i, 0));
        vs_lua_append(L, i);
    }
}

static vs_matrix check_column(lua_State *L, vs_matrix whole, int index)
{
    const lua_Integer j = luaL_optinteger(L, index, 1);
    luaL_argcheck(L, j >= 1 && (size_t)j <= whole.columns, index, "no such column");
    return vs_column(whole, (size_t)j - 1);
}

/* core.vector(numbers, name): the sequence as a vector; errors call it `name`. */
static int vector(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const char *name = luaL_optstring(L, 2, "values");
    const size_t count = lua_rawlen(L, 1);
    double *values = vs_lua_new_matrix(L, count, 1);
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(L, 1, (lua_Integer)i + 1) != LUA_TNUMBER)
            vs_lua_fail(L, "%s[%I] is a %s, not a number", name, (lua_Integer)i + 1,
                        luaL_typename(L, -1));
        values[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
        if ((i + 1) % VS_POLL_VALUES == 0)
            vs_lua_poll(L);
    }
    return 1;
}

/* core.values(matrix, j): column j, or the first, as a sequence. */
static int values(lua_State *L)
{
    lua_settop(L, 2);
    vs_lua_push_sequence(L, check_column(L, vs_lua_hold_matrix(L, 1), 2));
    return 1;
}

/* core.view(matrix, j): column j, or the whole, as it is now and without a copy. */
static int view(lua_State *L)
{
    const vs_matrix whole = vs_lua_check_matrix(L, 1);
    vs_lua_push_view(L, 1, lua_isnoneornil(L, 2) ? whole : check_column(L, whole, 2));
    return 1;
}

/* core.shape(matrix): rows, columns. */
static int shape(lua_State *L)
{
    const vs_matrix matrix = vs_lua_check_matrix(L, 1);
    lua_pushinteger(L, (lua_Integer)matrix.rows);
    lua_pushinteger(L, (lua_Integer)matrix.columns);
    return 2;
}

/* core.get(matrix, i, j): one value; j defaults to 1. */
static int get(lua_State *L)
{
    const vs_matrix column = check_column(L, vs_lua_check_matrix(L, 1), 3);
    const lua_Integer i = luaL_checkinteger(L, 2);
    luaL_argcheck(L, i >= 1 && (size_t)i <= column.rows, 2, "no such row");
    lua_pushnumber(L, *vs_at(column, (size_t)i - 1, 0));
    return 1;
}

void vs_bind_storage(lua_State *L)
{
    static const luaL_Reg functions[] = {{"vector", vector}, {"values", values}, {"view", view},
                                         {"shape", shape},   {"get", get},       {NULL, NULL}};
    luaL_newmetatable(L, VS_MATRIX);
    lua_pushliteral(L, VS_MATRIX);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
