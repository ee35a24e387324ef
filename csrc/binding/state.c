#include "binding/binding.h"

static const char STATE_KEY[] = "varsel.state";

vs_lua_state *vs_lua_get_state(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
    vs_lua_state *state = lua_touserdata(L, -1);
    lua_pop(L, 1);
    if (!state) {
        state = lua_newuserdatauv(L, sizeof *state, 0);
        *state = (vs_lua_state){.allow_files = true};
        lua_setfield(L, LUA_REGISTRYINDEX, STATE_KEY);
    }
    return state;
}

bool vs_lua_has_room(lua_State *L, const vs_lua_state *state, size_t bytes)
{
    if (state->max_bytes == 0)
        return true;
    const int kilobytes = lua_gc(L, LUA_GCCOUNT); /* -1 inside a finaliser */
    const size_t heap = kilobytes > 0 ? (size_t)kilobytes * 1024 : 0;
    return heap <= state->max_bytes && bytes <= state->max_bytes - heap;
}

void vs_lua_require_room(lua_State *L, size_t bytes)
{
    const vs_lua_state *state = vs_lua_get_state(L);
    if (!vs_lua_has_room(L, state, bytes))
        lua_gc(L, LUA_GCCOLLECT);
    if (!vs_lua_has_room(L, state, bytes))
        vs_lua_fail(L, "not enough memory under the limit max_bytes = %I",
                    (lua_Integer)state->max_bytes);
}
