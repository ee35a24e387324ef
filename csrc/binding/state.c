/* The limits of a Lua state, for hosts and for scripts. */
#include "binding/binding.h"

static const char STATE_KEY[] = "varsel.state";

vs_lua_state *vs_lua_get_state(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
    vs_lua_state *state = lua_touserdata(L, -1);
    lua_pop(L, 1);
    if (!state) {
        state = lua_newuserdatauv(L, sizeof *state, 0);
        *state = (vs_lua_state){.limits.allow_files = true};
        lua_setfield(L, LUA_REGISTRYINDEX, STATE_KEY);
    }
    return state;
}

bool vs_lua_has_room(lua_State *L, const vs_lua_state *state, size_t bytes)
{
    const size_t limit = state->limits.max_bytes;
    if (limit == 0)
        return true;
    const int kilobytes = lua_gc(L, LUA_GCCOUNT); /* -1 inside a finaliser */
    const size_t held = state->job_bytes + (kilobytes > 0 ? (size_t)kilobytes * 1024 : 0);
    return held <= limit && bytes <= limit - held;
}

void vs_lua_fail_for_room(lua_State *L)
{
    vs_lua_fail(L, "not enough memory under the limit max_bytes = %I",
                (lua_Integer)vs_lua_get_state(L)->limits.max_bytes);
}

void vs_lua_require_room(lua_State *L, size_t bytes)
{
    const vs_lua_state *state = vs_lua_get_state(L);
    if (vs_lua_has_room(L, state, bytes))
        return;
    lua_gc(L, LUA_GCCOLLECT);
    if (!vs_lua_has_room(L, state, bytes))
        vs_lua_fail_for_room(L);
}

static void set_limits(vs_lua_state *state, vs_limits limits)
{
    /* Calls are timed only while there is a limit, so the running one starts now. */
    if (!(state->limits.max_seconds > 0))
        state->call_started = vs_now();
    state->limits = limits;
}

static int push_state(lua_State *L)
{
    lua_pushlightuserdata(L, vs_lua_get_state(L));
    return 1;
}

static vs_lua_state *state_or_null(lua_State *L)
{
    if (!lua_checkstack(L, 1))
        return NULL;
    lua_pushcfunction(L, push_state);
    vs_lua_state *state = lua_pcall(L, 0, 1, 0) == LUA_OK ? lua_touserdata(L, -1) : NULL;
    lua_pop(L, 1);
    return state;
}

bool vs_get_limits(lua_State *L, vs_limits *limits)
{
    const vs_lua_state *state = state_or_null(L);
    if (state)
        *limits = state->limits;
    return state != NULL;
}

bool vs_set_limits(lua_State *L, const vs_limits *limits)
{
    vs_lua_state *state = state_or_null(L);
    if (state)
        set_limits(state, *limits);
    return state != NULL;
}

static size_t lower_size(lua_State *L, const char *name, size_t limit)
{
    if (!vs_lua_has_field(L, 1, name))
        return limit;
    const size_t wanted = vs_lua_size_field(L, 1, name, 1, LUA_MAXINTEGER);
    return limit > 0 && limit < wanted ? limit : wanted;
}

/* core.lower_limits(limits): ignores any that would rise. */
static int lower_limits(lua_State *L)
{
    vs_lua_state *state = vs_lua_get_state(L);
    vs_limits limits = state->limits;
    if (vs_lua_has_field(L, 1, "allow_files") && !vs_lua_boolean_field(L, 1, "allow_files"))
        limits.allow_files = false;
    limits.max_threads = lower_size(L, "max_threads", limits.max_threads);
    limits.max_bytes = lower_size(L, "max_bytes", limits.max_bytes);
    if (vs_lua_has_field(L, 1, "max_seconds")) {
        const double wanted = vs_lua_number_field(L, 1, "max_seconds");
        if (wanted > 0 && !(limits.max_seconds > 0 && limits.max_seconds < wanted))
            limits.max_seconds = wanted;
    }
    set_limits(state, limits);
    return 0;
}

/* core.limits(): those in force. */
static int current_limits(lua_State *L)
{
    const vs_limits limits = vs_lua_get_state(L)->limits;
    lua_createtable(L, 0, 4);
    lua_pushboolean(L, limits.allow_files);
    lua_setfield(L, -2, "allow_files");
    if (limits.max_threads > 0)
        vs_lua_set_size(L, "max_threads", vs_least(limits.max_threads, LUA_MAXINTEGER));
    if (limits.max_bytes > 0)
        vs_lua_set_size(L, "max_bytes", vs_least(limits.max_bytes, LUA_MAXINTEGER));
    if (limits.max_seconds > 0)
        vs_lua_set_number(L, "max_seconds", limits.max_seconds);
    return 1;
}

void vs_bind_state(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"limits", current_limits}, {"lower_limits", lower_limits}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
