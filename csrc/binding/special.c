/* The special functions, for varsel.special. */
#include "math/special.h"
#include "binding/binding.h"

static int give(lua_State *L, double value)
{
    lua_pushnumber(L, value);
    return 1;
}

/* core.log_gamma(x) */
static int log_gamma(lua_State *L)
{
    return give(L, vs_log_gamma(luaL_checknumber(L, 1)));
}

/* core.log_beta(a, b) */
static int log_beta(lua_State *L)
{
    return give(L, vs_log_beta(luaL_checknumber(L, 1), luaL_checknumber(L, 2)));
}

/* core.log_choose(n, k) */
static int log_choose(lua_State *L)
{
    return give(L, vs_log_choose(luaL_checknumber(L, 1), luaL_checknumber(L, 2)));
}

/* core.log_incomplete_beta(x, a, b) */
static int log_incomplete_beta(lua_State *L)
{
    const double x = luaL_checknumber(L, 1);
    return give(L, vs_log_incomplete_beta(x, luaL_checknumber(L, 2), luaL_checknumber(L, 3)));
}

/* core.lambert_w(x) */
static int lambert_w(lua_State *L)
{
    return give(L, vs_lambert_w(luaL_checknumber(L, 1)));
}

void vs_bind_special(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"log_gamma", log_gamma},   {"log_beta", log_beta},
        {"log_choose", log_choose}, {"log_incomplete_beta", log_incomplete_beta},
        {"lambert_w", lambert_w},   {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
