/* What is made from a weighted sample of models: ensembles, draws, the nearest model, and pairs. */
#include "binding/ensemble.h"

#include <string.h>

#include "binding/problem.h"
#include "binding/set.h"
#include "posterior/estimate/draws.h"
#include "posterior/estimate/nearest.h"
#include "posterior/estimate/pairs.h"

#define ENSEMBLE "varsel.ensemble"

const vs_ensemble *vs_lua_check_ensemble(lua_State *L, int index)
{
    return luaL_checkudata(L, index, ENSEMBLE);
}

vs_units vs_lua_check_units(lua_State *L, int index, vs_job *job, size_t candidates)
{
    const int reduction = vs_lua_table_field(L, index, "reduction");
    const size_t k0 =
        vs_lua_matrix_field(L, reduction, "null_factor", VS_ANY_SIZE, VS_ANY_SIZE).rows;
    const vs_matrix centre = vs_lua_matrix_field(L, reduction, "centre", VS_ANY_SIZE, 1);
    luaL_argcheck(L, centre.rows > candidates, index, "the problem's data are damaged");
    vs_units units = {.fixed = centre.rows - candidates - 1,
                      .candidates = candidates,
                      .centre = centre.data,
                      .length = vs_lua_matrix_field(L, reduction, "length", candidates + 1, 1).data,
                      .null_factor = vs_lua_matrix_field(L, reduction, "null_factor", k0, k0),
                      .projection =
                          vs_lua_matrix_field(L, reduction, "projection", k0, candidates + 1)};
    if (vs_lua_has_field(L, reduction, "clustering")) {
        const int clustering = vs_lua_table_field(L, reduction, "clustering");
        units.spread = vs_lua_matrix_field(L, clustering, "spread", centre.rows, 1).data;
        lua_pop(L, 1);
    }
    size_t kept = 0;
    const int kept_fixed = vs_lua_table_field(L, reduction, "kept_fixed");
    units.kept_fixed = vs_lua_indices(L, kept_fixed, job, units.fixed, &kept);
    luaL_argcheck(L, kept + 1 == k0, index, "the problem's data are damaged");
    if (vs_lua_has_field(L, reduction, "absorbed")) {
        const int absorbed = vs_lua_table_field(L, reduction, "absorbed");
        units.absorbed_spread = vs_lua_matrix_field(L, absorbed, "spread", centre.rows, 1).data;
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
    return units;
}

/* The varsel.Average at index 2. */
static vs_average check_average(lua_State *L, vs_job *job, const vs_problem *problem)
{
    return vs_lua_check_average(L, 2, job, problem->terms, vs_response_column(problem));
}

/* The models of clustered counts are normal, so they share the full model's alpha. */
static double clustered_alpha(lua_State *L)
{
    const int top = lua_gettop(L);
    const int reduction = vs_lua_table_field(L, 1, "reduction");
    double alpha = 0;
    if (vs_lua_has_field(L, reduction, "clustering"))
        alpha = vs_lua_number_field(L, vs_lua_table_field(L, reduction, "clustering"), "alpha");
    lua_settop(L, top);
    return alpha;
}

/* core.ensemble(problem, average, seed, run) */
static int ensemble(lua_State *L)
{
    const uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
    luaL_checktype(L, 4, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 4);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const vs_ensemble_source source = {&problem, check_average(L, job, &problem), seed};
    size_t bytes = 0;
    vs_lua_check(job, vs_measure_ensemble(job, &source, &bytes));
    vs_lua_require_room(L, bytes);
    vs_ensemble *built = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    vs_lua_check(job, vs_build_ensemble(job, &source, built));
    luaL_setmetatable(L, ENSEMBLE);
    built->alpha += clustered_alpha(L);
    vs_lua_push_matrix(L, built->mean, built->columns, 1);
    lua_pushnumber(L, built->alpha);
    return 3;
}

/* core.draw_posterior(problem, average, { count, seed }, run) */
static int draw_posterior(lua_State *L)
{
    luaL_checktype(L, 4, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 4);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const vs_units units = vs_lua_check_units(L, 1, job, vs_response_column(&problem));
    const vs_model_set sample = check_average(L, job, &problem).sample;
    const size_t count = vs_lua_size_field(L, 3, "count", 0, (size_t)1 << 31);
    const uint64_t seed = (uint64_t)vs_lua_integer_field(L, 3, "seed");
    const size_t width = vs_coefficient_count(&units);
    vs_draws draws = {.model = vs_lua_alloc(job, count, sizeof(size_t))};
    draws.coefficients = vs_packed(vs_lua_new_matrix(L, count, width), count, width);
    draws.dispersion = vs_lua_new_matrix(L, count, 1);
    vs_lua_check(job, vs_draw_posterior(job, &problem, &units, sample, seed, draws));
    vs_lua_push_indices(L, draws.model, count);
    return 3;
}

/* core.nearest_model(problem, average, slopes, run) */
static int nearest_model(lua_State *L)
{
    luaL_checktype(L, 4, LUA_TTABLE);
    const vs_matrix slopes = vs_lua_check_matrix(L, 3);
    vs_job *job = vs_lua_job(L, 4);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    luaL_argcheck(L,
                  vs_is_packed(slopes) && slopes.columns == 1 &&
                      slopes.rows == vs_response_column(&problem),
                  3, "wrong shape");
    const vs_model_set sample = check_average(L, job, &problem).sample;
    vs_model nearest = {0};
    vs_lua_check(job, vs_nearest_model(job, &problem, slopes.data, sample, &nearest));
    vs_lua_push_indices(L, nearest.terms, nearest.size);
    return 1;
}

static vs_matrix push_zeros(lua_State *L, size_t order)
{
    double *values = vs_lua_new_matrix(L, order, order);
    return vs_packed(memset(values, 0, order * order * sizeof *values), order, order);
}

/* core.count_pairs(problem, average, terms) */
static int count_pairs(lua_State *L)
{
    luaL_checktype(L, 3, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const vs_model_set sample = check_average(L, job, &problem).sample;
    vs_model chosen;
    chosen.terms = vs_lua_indices(L, 3, job, problem.terms, &chosen.size);
    vs_pair_table table;
    table.both = push_zeros(L, chosen.size);
    table.only = push_zeros(L, chosen.size);
    table.neither = push_zeros(L, chosen.size);
    vs_lua_check(job, vs_count_pairs(job, problem.terms, sample, chosen, table));
    return 3;
}

void vs_bind_ensemble(lua_State *L)
{
    static const luaL_Reg functions[] = {{"ensemble", ensemble},
                                         {"draw_posterior", draw_posterior},
                                         {"nearest_model", nearest_model},
                                         {"count_pairs", count_pairs},
                                         {NULL, NULL}};
    luaL_newmetatable(L, ENSEMBLE);
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
