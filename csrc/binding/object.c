/* Immutable values: a userdata whose fields, a table, only the Lua half can reach. */
#include "binding/binding.h"

/* core.seal(fields, metatable) */
static int seal(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_newuserdatauv(L, 0, 1);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    lua_pushvalue(L, 2);
    lua_setmetatable(L, -2);
    return 1;
}

/* core.unseal(value, metatable): the fields, or nil if the value is of another kind. */
static int unseal(lua_State *L)
{
    if (lua_type(L, 1) == LUA_TUSERDATA && lua_getmetatable(L, 1) && lua_rawequal(L, -1, 2))
        lua_getiuservalue(L, 1, 1);
    else
        lua_pushnil(L);
    return 1;
}

/* core.type_name(value): "varsel.fit", "varsel.matrix", ... or Lua's own name for the type. */
static int type_name(lua_State *L)
{
    if (lua_type(L, 1) != LUA_TUSERDATA || luaL_getmetafield(L, 1, "__name") != LUA_TSTRING)
        lua_pushstring(L, luaL_typename(L, 1));
    return 1;
}

void vs_bind_object(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"seal", seal}, {"unseal", unseal}, {"type_name", type_name}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
