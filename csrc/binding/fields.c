#include <limits.h>
#include <string.h>

#include "binding/binding.h"

static _Noreturn void bad_field(lua_State *L, const char *name)
{
    vs_lua_fail(L, "the field \"%s\" is missing or damaged", name);
}

static int push_field(lua_State *L, int index, const char *name)
{
    luaL_checkstack(L, 8, NULL);
    if (!lua_istable(L, index))
        bad_field(L, name);
    return lua_getfield(L, index, name);
}

bool vs_lua_has_field(lua_State *L, int index, const char *name)
{
    const bool present = push_field(L, index, name) != LUA_TNIL;
    lua_pop(L, 1);
    return present;
}

bool vs_lua_boolean_field(lua_State *L, int index, const char *name)
{
    push_field(L, index, name);
    const bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

double vs_lua_number_field(lua_State *L, int index, const char *name)
{
    if (push_field(L, index, name) != LUA_TNUMBER)
        bad_field(L, name);
    const double value = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return value;
}

lua_Integer vs_lua_integer_field(lua_State *L, int index, const char *name)
{
    int is_integer = 0;
    push_field(L, index, name);
    const lua_Integer value = lua_tointegerx(L, -1, &is_integer);
    if (!is_integer)
        bad_field(L, name);
    lua_pop(L, 1);
    return value;
}

size_t vs_lua_size_field(lua_State *L, int index, const char *name, size_t low, size_t high)
{
    const lua_Integer value = vs_lua_integer_field(L, index, name);
    if (value < 0 || (size_t)value < low || (size_t)value > high)
        bad_field(L, name);
    return (size_t)value;
}

int vs_lua_choice_field(lua_State *L, int index, const char *name, const char *const choices[])
{
    if (push_field(L, index, name) == LUA_TSTRING)
        for (int i = 0; choices[i]; i++)
            if (strcmp(choices[i], lua_tostring(L, -1)) == 0) {
                lua_pop(L, 1);
                return i;
            }
    bad_field(L, name);
}

int vs_lua_table_field(lua_State *L, int index, const char *name)
{
    if (push_field(L, index, name) != LUA_TTABLE)
        bad_field(L, name);
    return lua_gettop(L);
}

vs_matrix vs_lua_matrix_field(lua_State *L, int index, const char *name, size_t rows,
                              size_t columns)
{
    if (push_field(L, index, name) != LUA_TUSERDATA)
        bad_field(L, name);
    const vs_matrix matrix = vs_lua_check_matrix(L, -1);
    if (!vs_is_packed(matrix) || (rows != VS_ANY_SIZE && matrix.rows != rows) ||
        (columns != VS_ANY_SIZE && matrix.columns != columns))
        bad_field(L, name);
    lua_pop(L, 1);
    return matrix;
}

size_t *vs_lua_indices(lua_State *L, int index, vs_job *job, size_t limit, size_t *count)
{
    if (!lua_istable(L, index))
        bad_field(L, "indices");
    *count = lua_rawlen(L, index);
    size_t *indices = vs_lua_alloc(job, *count, sizeof *indices);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        indices[i] = (size_t)lua_tointeger(L, -1) - 1;
        if (indices[i] >= limit)
            bad_field(L, "indices");
        lua_pop(L, 1);
    }
    return indices;
}

static vs_matrix block_at(lua_State *L, int blocks, size_t i)
{
    lua_rawgeti(L, blocks, (lua_Integer)i + 1);
    const vs_matrix block = vs_lua_check_matrix(L, -1);
    lua_pop(L, 1);
    return block;
}

vs_matrix *vs_lua_columns_field(lua_State *L, int index, const char *name, vs_job *job, size_t rows,
                                size_t *count)
{
    const int blocks = vs_lua_table_field(L, index, name);
    const size_t block_count = lua_rawlen(L, blocks);
    *count = 0;
    for (size_t i = 0; i < block_count; i++)
        *count += block_at(L, blocks, i).columns;
    vs_matrix *columns = vs_lua_alloc(job, *count, sizeof *columns);
    for (size_t i = 0, filled = 0; i < block_count; i++) {
        const vs_matrix block = block_at(L, blocks, i);
        if (block.rows != rows)
            bad_field(L, name);
        for (size_t j = 0; j < block.columns; j++)
            columns[filled++] = vs_column(block, j);
    }
    lua_pop(L, 1);
    return columns;
}

void vs_lua_set_number(lua_State *L, const char *name, double value)
{
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void vs_lua_set_size(lua_State *L, const char *name, size_t value)
{
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, name);
}

void vs_lua_set_matrix(lua_State *L, const char *name, const double *values, size_t rows,
                       size_t columns)
{
    vs_lua_push_matrix(L, values, rows, columns);
    lua_setfield(L, -2, name);
}

void vs_lua_new_sequence(lua_State *L, size_t count)
{
    const size_t slot_bytes = 2 * sizeof(double);
    vs_lua_require_room(L, count * slot_bytes);
    lua_createtable(L, (int)vs_least(count, INT_MAX), 0);
}

void vs_lua_append(lua_State *L, size_t count)
{
    lua_rawseti(L, -2, (lua_Integer)count + 1);
    if ((count + 1) % VS_POLL_VALUES == 0)
        vs_lua_poll(L);
}

void vs_lua_push_indices(lua_State *L, const size_t *indices, size_t count)
{
    vs_lua_new_sequence(L, count);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(L, (lua_Integer)indices[i] + 1);
        vs_lua_append(L, i);
    }
}
