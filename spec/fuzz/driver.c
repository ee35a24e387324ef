/* Hands libFuzzer's inputs to a Lua target (see runner.lua). Much of varsel's parsing is in Lua,
 * so the lines that it runs are reported as coverage too. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include "varsel.h"

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum { COUNTERS = 1 << 14 };

/* NOLINTBEGIN(*-avoid-non-const-global-variables): libFuzzer passes no context. */
static lua_State *state;
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t line_counters[COUNTERS];
/* NOLINTEND(*-avoid-non-const-global-variables) */

static void count_line(lua_State *L, lua_Debug *event)
{
    lua_getinfo(L, "S", event);
    size_t place = (size_t)event->currentline;
    place = (place * 1021 + (size_t)event->lastlinedefined) * 61 + event->srclen;
    line_counters[place % COUNTERS]++;
}

static void check(lua_State *L, int status)
{
    if (status == LUA_OK)
        return;
    (void)fprintf(stderr, "%s\n", luaL_tolstring(L, -1, NULL));
    abort();
}

/* A state with the runner's function as the only value on its stack. */
static lua_State *open_state(void)
{
    const vs_limits limits = {.max_threads = 1, .max_bytes = 1 << 28, .max_seconds = 2};
    lua_State *L = luaL_newstate();
    if (!L || !vs_set_limits(L, &limits))
        abort();
    luaL_openlibs(L);
    luaL_requiref(L, "varsel", luaopen_varsel, 0);
    lua_pop(L, 1);
    check(L, luaL_dofile(L, "spec/fuzz/runner.lua"));
    lua_sethook(L, count_line, LUA_MASKLINE, 0);
    return L;
}

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    state = open_state();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    lua_State *L = state;
    lua_pushvalue(L, 1);
    lua_pushlstring(L, (const char *)bytes, length);
    check(L, lua_pcall(L, 1, 0, 0));
    return 0;
}
