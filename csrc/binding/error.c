/* Errors that point at the script's line. Every public function is wrapped in a C closure that
 * knows its name, so code at any depth can fail without being told who called it. */
#include <stdarg.h>
#include <string.h>

#include "binding/binding.h"

static int finish_call(lua_State *L, int status, lua_KContext context)
{
    (void)status;
    (void)context;
    return lua_gettop(L);
}

static int call_public(lua_State *L);

/* Whether varsel, or a callback that it runs, made the running public call. The search is short,
 * because looking at a level costs as much as its depth. */
static bool is_nested(lua_State *L, const vs_lua_state *state)
{
    lua_Debug frame;
    bool nested = state->callbacks > 0;
    for (int level = 1; !nested && level < 64 && lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "f", &frame);
        nested = lua_tocfunction(L, -1) == call_public;
        lua_pop(L, 1);
    }
    return nested;
}

/* Upvalues: the name, the function, the state. */
static int call_public(lua_State *L)
{
    vs_lua_state *state = lua_touserdata(L, lua_upvalueindex(3));
    if (state->limits.max_seconds > 0 && !is_nested(L, state))
        state->call_started = vs_now();
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_insert(L, 1);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, finish_call);
    return lua_gettop(L);
}

void vs_lua_make_public(lua_State *L, const char *name)
{
    lua_pushstring(L, name);
    lua_insert(L, -2);
    lua_pushlightuserdata(L, vs_lua_get_state(L));
    lua_pushcclosure(L, call_public, 3);
}

/* Pushes "script.lua:12: " and "varsel.select: ". Either may be empty. */
static void push_caller(lua_State *L)
{
    lua_Debug frame;
    int level = 0;
    lua_pushliteral(L, "");
    for (; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sf", &frame);
        if (lua_tocfunction(L, -1) == call_public) {
            lua_getupvalue(L, -1, 1);
            lua_pushfstring(L, "%s: ", lua_tostring(L, -1));
            lua_replace(L, -4);
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
        if (*frame.what != 'C' &&
            strncmp(frame.source, VS_CHUNK_PREFIX, strlen(VS_CHUNK_PREFIX)) != 0)
            break;
    }
    luaL_where(L, level);
    lua_insert(L, -2);
}

static _Noreturn void raise_top(lua_State *L)
{
    luaL_checkstack(L, 6, NULL);
    push_caller(L);
    lua_rotate(L, -3, 2);
    lua_concat(L, 3);
    lua_error(L);
    __builtin_unreachable();
}

void vs_lua_fail(lua_State *L, const char *format, ...)
{
    luaL_checkstack(L, 4, NULL);
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    raise_top(L);
}

/* core.raise(message) */
static int raise_message(lua_State *L)
{
    luaL_checkstring(L, 1);
    lua_settop(L, 1);
    raise_top(L);
}

/* core.public(name, function) */
static int make_public(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    lua_settop(L, 2);
    vs_lua_make_public(L, name);
    return 1;
}

void vs_bind_error(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"raise", raise_message}, {"public", make_public}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
