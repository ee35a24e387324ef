#include "binding/problem.h"
#include "binding/set.h"
#include "posterior/tree_average.h"
#include "search/exact/search.h"

enum { MAX_SHARDS = 1 << 16 };

static void make_plan(lua_State *L, int index, vs_job *job, const vs_problem *problem,
                      vs_plan *plan)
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
    const size_t keep = vs_lua_size_field(L, 2, "keep", 1, VS_MAX_KEPT);
    vs_plan plan;
    vs_exact_result result;
    make_plan(L, 2, job, &problem, &plan);
    vs_lua_check(job, vs_exact_search(&plan, keep, &result));
    if (!plan.affordable)
        return 0;
    vs_lua_push_found(L, &result.totals, &result.best, keep);
    vs_lua_set_number(L, "estimated_seconds", plan.seconds);
    vs_lua_set_number(L, "log_threshold", plan.log_threshold);
    vs_lua_set_size(L, "plan", plan.signature >> 1);
    lua_pushstring(L, "exact");
    lua_setfield(L, -2, "method");
    return 1;
}

/* core.exact_average(problem, settings, run, first_pass): nothing if it would take too long. */
static int exact_average(lua_State *L)
{
    lua_settop(L, 4);
    vs_job *job = vs_lua_job(L, 3);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    vs_average_settings settings = {
        .log_evidence = vs_lua_number_field(L, 4, "log_evidence"),
        .inclusion = vs_lua_matrix_field(L, 4, "inclusion", problem.terms, 1).data,
        .draws = vs_lua_size_field(L, 4, "draws", 1, VS_MAX_KEPT),
        .seed = (uint64_t)vs_lua_integer_field(L, 4, "seed")};
    settings.best = vs_lua_check_model(L, vs_lua_table_field(L, 4, "best"), job, problem.terms);
    vs_plan plan;
    make_plan(L, 2, job, &problem, &plan);

    vs_average average;
    vs_lua_check(job, vs_average_tree(&plan, &settings, &average));
    if (!plan.affordable)
        return 0;
    vs_lua_push_average(L, &average);
    return 1;
}

void vs_bind_exact(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"exact", exact}, {"exact_average", exact_average}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
