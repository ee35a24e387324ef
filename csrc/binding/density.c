#include "binding/density.h"

#include <math.h>

enum { SEGMENT_DOUBLES = sizeof(vs_segment) / sizeof(double), FUNCTION = 1 };

typedef struct {
    lua_State *L;
    bool raised; /* the error is on top of the stack */
} caller;

static vs_status call_function(void *data, double x, double *log_density)
{
    caller *self = data;
    lua_pushvalue(self->L, FUNCTION);
    lua_pushnumber(self->L, x);
    self->raised = lua_pcall(self->L, 1, 1, 0) != LUA_OK;
    if (self->raised)
        return VS_STOPPED;
    *log_density = lua_tonumber(self->L, -1);
    lua_pop(self->L, 1);
    return VS_OK;
}

/* core.tabulate_density(log_density, lower). The caller checks the function's results. */
static int tabulate_density(lua_State *L)
{
    luaL_checktype(L, FUNCTION, LUA_TFUNCTION);
    const double lower = luaL_checknumber(L, 2);
    luaL_argcheck(L, lower >= 0 && lower < 1e100, 2, "out of range");
    vs_job *job = vs_lua_job(L, 0);
    caller self = {.L = L};
    vs_density density;
    const vs_status status = vs_tabulate_density(job, call_function, &self, lower, &density);
    if (self.raised)
        return lua_error(L);
    vs_lua_check(job, status);
    lua_newtable(L);
    vs_lua_set_number(L, "lower", lower);
    vs_lua_set_matrix(L, "segments", &density.segments->low, SEGMENT_DOUBLES, density.count);
    vs_lua_set_matrix(L, "breaks", density.breaks, density.break_count, 1);
    return 1;
}

vs_density vs_lua_check_density(lua_State *L, int index)
{
    const vs_matrix segments =
        vs_lua_matrix_field(L, index, "segments", SEGMENT_DOUBLES, VS_ANY_SIZE);
    const vs_matrix breaks = vs_lua_matrix_field(L, index, "breaks", VS_ANY_SIZE, 1);
    const double lower = vs_lua_number_field(L, index, "lower");
    if (segments.columns == 0 || !isfinite(lower))
        vs_lua_fail(L, "a tabulated density is damaged");
    return (vs_density){lower, (const vs_segment *)segments.data, segments.columns, breaks.data,
                        breaks.rows};
}

void vs_bind_density(lua_State *L)
{
    lua_pushcfunction(L, tabulate_density);
    lua_setfield(L, -2, "tabulate_density");
}
