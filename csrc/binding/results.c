/* How a host reads matrices and frames. The lookups may raise, so they run under lua_pcall. A
 * frame's fields are those of lua/varsel/frame/class.lua and column.lua. */
#include <string.h>

#include "binding/binding.h"

enum { VALUE = 1, QUESTION };

typedef struct {
    const char *name;
    size_t row;
    vs_matrix values;
    const char *text;
} question;

static bool ask(lua_State *L, int index, lua_CFunction answer, question *asked)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_checkstack(L, 3))
        return false;
    lua_pushvalue(L, index);
    lua_pushcfunction(L, answer);
    lua_insert(L, -2);
    lua_pushlightuserdata(L, asked);
    if (lua_pcall(L, 2, 0, 0) == LUA_OK)
        return true;
    lua_pop(L, 1);
    return false;
}

static int find_matrix(lua_State *L)
{
    question *asked = lua_touserdata(L, QUESTION);
    asked->values = vs_lua_check_matrix(L, VALUE);
    return 0;
}

/* Finds the values of the named column, and leaves its fields on the stack. */
static void find_column(lua_State *L, question *asked)
{
    if (luaL_getmetafield(L, VALUE, "__name") != LUA_TSTRING ||
        strcmp(lua_tostring(L, -1), "varsel.frame") != 0)
        luaL_error(L, "not a frame");
    lua_getiuservalue(L, VALUE, 1);
    vs_lua_table_field(L, vs_lua_table_field(L, -1, "columns"), asked->name);
    lua_getfield(L, -1, "values");
    asked->values = vs_lua_check_matrix(L, -1);
    lua_pop(L, 1);
}

static int find_numbers(lua_State *L)
{
    find_column(L, lua_touserdata(L, QUESTION));
    if (vs_lua_has_field(L, -1, "levels") || vs_lua_has_field(L, -1, "strays"))
        return luaL_error(L, "not numeric");
    return 0;
}

static int find_text(lua_State *L)
{
    question *asked = lua_touserdata(L, QUESTION);
    find_column(L, asked);
    const int levels = vs_lua_table_field(L, -1, "levels");
    if (asked->row >= asked->values.rows)
        return 0;
    lua_pushnumber(L, *vs_at(asked->values, asked->row, 0));
    if (lua_rawget(L, levels) == LUA_TSTRING)
        asked->text = lua_tostring(L, -1);
    return 0;
}

static vs_array as_array(vs_matrix m)
{
    return (vs_array){m.data, m.rows, m.columns, m.row_step, m.column_step};
}

bool vs_get_matrix(lua_State *L, int index, vs_array *values)
{
    question asked = {0};
    const bool found = ask(L, index, find_matrix, &asked);
    if (found)
        *values = as_array(asked.values);
    return found;
}

bool vs_get_column(lua_State *L, int index, const char *name, vs_array *values)
{
    question asked = {.name = name};
    const bool found = name && ask(L, index, find_numbers, &asked);
    if (found)
        *values = as_array(asked.values);
    return found;
}

const char *vs_get_text(lua_State *L, int index, const char *name, size_t row)
{
    question asked = {.name = name, .row = row};
    return name && ask(L, index, find_text, &asked) ? asked.text : NULL;
}
