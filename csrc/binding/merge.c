/* Joins what several searches found (types: lua/varsel/core/merge.lua). */
#include "posterior/merge.h"

#include "binding/set.h"

/* What every request here has: a list of parts, from a problem of d terms. */
typedef struct {
    vs_job *job;
    int parts; /* its index on the stack */
    size_t count;
    size_t d;
} request;

static request check_request(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    request asked = {.job = vs_lua_job(L, 0)};
    asked.d = vs_lua_size_field(L, 1, "terms", 0, VS_MAX_KEPT);
    asked.parts = vs_lua_table_field(L, 1, "parts");
    asked.count = lua_rawlen(L, asked.parts);
    luaL_argcheck(L, asked.count > 0, 1, "no parts");
    return asked;
}

static int push_part(lua_State *L, const request *asked, size_t i)
{
    lua_rawgeti(L, asked->parts, (lua_Integer)i + 1);
    return lua_gettop(L);
}

/* core.merge_shards{ parts, terms, keep } */
static int merge_shards(lua_State *L)
{
    const request asked = check_request(L);
    const size_t keep = vs_lua_size_field(L, 1, "keep", 1, VS_MAX_KEPT);
    vs_exact_result *shards = vs_lua_alloc(asked.job, asked.count, sizeof *shards);
    for (size_t i = 0; i < asked.count; i++) {
        const int part = push_part(L, &asked, i);
        shards[i].totals = vs_lua_check_totals(L, part);
        const vs_matrix shape = shards[i].totals.inclusion;
        const bool fits = shape.rows == shards[0].totals.inclusion.rows && shape.columns == asked.d;
        luaL_argcheck(L, fits && shards[i].totals.log_dropped, 1, "the shards do not fit together");
        shards[i].best = vs_lua_set_field(L, part, "best", asked.job, asked.d, shape.rows);
        lua_pop(L, 1);
    }
    vs_exact_result merged;
    vs_lua_check(asked.job, vs_merge_shards(asked.job, shards, asked.count, keep, &merged));
    vs_lua_push_found(L, &merged.totals, &merged.best, keep);
    return 1;
}

/* core.merge_best{ parts, terms, keep } */
static int merge_best(lua_State *L)
{
    const request asked = check_request(L);
    const size_t keep = vs_lua_size_field(L, 1, "keep", 1, VS_MAX_KEPT);
    vs_model_set *runs = vs_lua_alloc(asked.job, asked.count, sizeof *runs);
    for (size_t i = 0; i < asked.count; i++) {
        const int part = push_part(L, &asked, i);
        runs[i] = vs_lua_set_field(L, part, "best", asked.job, asked.d, asked.d + 1);
        lua_pop(L, 1);
    }
    vs_model_set merged;
    vs_lua_check(asked.job, vs_merge_best(asked.job, runs, asked.count, keep, &merged));
    vs_lua_push_found(L, NULL, &merged, keep);
    return 1;
}

/* core.merge_averages{ parts, terms, columns, shares, draws, seed } */
static int merge_averages(lua_State *L)
{
    const request asked = check_request(L);
    const double *shares = vs_lua_matrix_field(L, 1, "shares", asked.count, 1).data;
    const size_t p = vs_lua_size_field(L, 1, "columns", 0, VS_MAX_KEPT);
    const size_t draws = vs_lua_size_field(L, 1, "draws", 2, VS_MAX_KEPT);
    const uint64_t seed = (uint64_t)vs_lua_integer_field(L, 1, "seed");
    vs_average *parts = vs_lua_alloc(asked.job, asked.count, sizeof *parts);
    for (size_t i = 0; i < asked.count; i++) {
        parts[i] = vs_lua_check_average(L, push_part(L, &asked, i), asked.job, asked.d, p);
        luaL_argcheck(L, parts[i].mean, 1, "an average has no moments");
        lua_pop(L, 1);
    }
    vs_average merged;
    vs_lua_check(asked.job,
                 vs_merge_averages(asked.job, parts, shares, asked.count, draws, seed, &merged));
    vs_lua_push_average(L, &merged);
    return 1;
}

void vs_bind_merge(lua_State *L)
{
    static const luaL_Reg functions[] = {{"merge_shards", merge_shards},
                                         {"merge_best", merge_best},
                                         {"merge_averages", merge_averages},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
