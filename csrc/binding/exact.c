#include "binding/problem.h"
#include "posterior/tree_average.h"
#include "search/exact/search.h"

enum { MAX_SHARDS = 1 << 16, MAX_KEPT = 1 << 24 };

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
    const size_t keep = vs_lua_size_field(L, 2, "keep", 1, MAX_KEPT);
    vs_plan plan;
    vs_exact_result result;
    make_plan(L, 2, job, &problem, &plan);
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
    vs_lua_set_number(L, "log_threshold", plan.log_threshold);
    vs_lua_set_size(L, "plan", plan.signature >> 1);
    lua_pushstring(L, "exact");
    lua_setfield(L, -2, "method");
    return 1;
}

static void set_sample(lua_State *L, const vs_model_set *sample)
{
    vs_lua_set_matrix(L, "weights", sample->weights, sample->count, 1);
    lua_createtable(L, (int)sample->count, 0);
    for (size_t i = 0; i < sample->count; i++) {
        vs_lua_push_indices(L, sample->models[i].terms, sample->models[i].size);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "models");
}

/* core.exact_average(problem, settings, run, first_pass): nothing if it would take too long. */
static int exact_average(lua_State *L)
{
    lua_settop(L, 4);
    vs_job *job = vs_lua_job(L, 3);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const size_t p = vs_response_column(&problem);
    vs_average_settings settings = {
        .log_evidence = vs_lua_number_field(L, 4, "log_evidence"),
        .inclusion = vs_lua_matrix_field(L, 4, "inclusion", problem.terms, 1).data,
        .draws = vs_lua_size_field(L, 4, "draws", 1, MAX_KEPT),
        .seed = (uint64_t)vs_lua_integer_field(L, 4, "seed")};
    settings.best =
        vs_lua_check_model(L, vs_lua_table_field(L, 4, "best"), job, &problem, &settings.best_size);
    vs_plan plan;
    make_plan(L, 2, job, &problem, &plan);

    vs_tree_average average;
    lua_newtable(L);
    average.mean = vs_lua_new_matrix(L, p, 1);
    lua_setfield(L, -2, "mean");
    average.covariance = vs_packed(vs_lua_new_matrix(L, p, p), p, p);
    lua_setfield(L, -2, "covariance");
    vs_lua_check(job, vs_average_tree(&plan, &settings, &average));
    if (!plan.affordable)
        return 0;
    vs_lua_set_number(L, "variance", average.variance);
    set_sample(L, &average.sample);
    return 1;
}

void vs_bind_exact(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"exact", exact}, {"exact_average", exact_average}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
