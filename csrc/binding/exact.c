#include "binding/exact.h"

#include "search/exact/search.h"

enum { MAX_SHARDS = 1 << 16, MAX_KEPT = 1 << 24 };

void vs_lua_plan(lua_State *L, int index, vs_job *job, const vs_problem *problem, vs_plan *plan)
{
    vs_exact_settings settings = {.tolerance = vs_lua_number_field(L, index, "tolerance"),
                                  .max_seconds = vs_lua_number_field(L, index, "max_seconds"),
                                  .shards = vs_lua_size_field(L, index, "shards", 1, MAX_SHARDS)};
    settings.shard = vs_lua_size_field(L, index, "shard", 1, settings.shards) - 1;
    luaL_argcheck(L, settings.tolerance >= 0 && settings.tolerance < 1, index, "bad tolerance");
    vs_lua_check(job, vs_plan_search(job, problem, &settings, plan));
}

/* core.exact(problem, settings, run): nothing if the search would take too long. */
static int exact(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 3);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const size_t keep = vs_lua_size_field(L, 2, "keep", 1, MAX_KEPT);
    vs_plan plan;
    vs_exact_result result;
    vs_lua_plan(L, 2, job, &problem, &plan);
    vs_lua_check(job, vs_exact_search(&plan, keep, &result));
    if (!plan.affordable)
        return 0;
    lua_newtable(L);
    vs_lua_set_totals(L, &result.totals);
    vs_lua_set_best(L, &result.best);
    vs_lua_set_matrix(L, "log_dropped", result.log_dropped, result.totals.sizes, 1);
    double *log_cutoff = vs_lua_new_matrix(L, result.totals.sizes, 1);
    for (size_t size = 0; size < result.totals.sizes; size++)
        log_cutoff[size] = result.log_dropped[size] > -INFINITY
                               ? plan.log_threshold - problem.log_prior[size]
                               : -INFINITY;
    lua_setfield(L, -2, "log_cutoff");
    vs_lua_set_number(L, "models", result.totals.models);
    vs_lua_set_number(L, "estimated_seconds", plan.seconds);
    vs_lua_set_size(L, "plan", plan.signature >> 1);
    lua_pushstring(L, "exact");
    lua_setfield(L, -2, "method");
    return 1;
}

void vs_bind_exact(lua_State *L)
{
    lua_pushcfunction(L, exact);
    lua_setfield(L, -2, "exact");
}
