/* Reading a search's result: the posterior, its most probable models, and any one model. */
#include "posterior/models.h"
#include "family/family.h"

#include "binding/problem.h"
#include "binding/set.h"
#include "posterior/reweight.h"

/* The log prior at index 2, which must cover that many sizes. */
static vs_matrix check_log_prior(lua_State *L, size_t sizes)
{
    const vs_matrix log_prior = vs_lua_check_matrix(L, 2);
    luaL_argcheck(L, vs_is_packed(log_prior) && log_prior.columns == 1 && log_prior.rows >= sizes,
                  2, "wrong shape");
    return log_prior;
}

/* core.reweight(found, log_prior) */
static int reweight(lua_State *L)
{
    const vs_finished_totals totals = vs_lua_check_totals(L, 1);
    const size_t sizes = totals.inclusion.rows;
    const vs_matrix log_prior = check_log_prior(L, sizes);
    vs_posterior posterior;
    lua_newtable(L);
    posterior.size_pmf = vs_lua_new_matrix(L, sizes, 1);
    lua_setfield(L, -2, "size_pmf");
    posterior.inclusion = vs_lua_new_matrix(L, totals.inclusion.columns, 1);
    lua_setfield(L, -2, "inclusion");
    vs_reweight(&totals, log_prior.data, &posterior);
    vs_lua_set_number(L, "log_evidence", posterior.log_evidence);
    vs_lua_set_number(L, "error_bound", posterior.error_bound);
    return 1;
}

/* core.top(found, log_prior, count) */
static int top(lua_State *L)
{
    const lua_Integer count = luaL_checkinteger(L, 3);
    luaL_argcheck(L, count >= 0, 3, "out of range");
    const vs_finished_totals totals = vs_lua_check_totals(L, 1);
    const vs_matrix log_prior = check_log_prior(L, totals.inclusion.rows);
    vs_job *job = vs_lua_job(L, 0);
    vs_candidates candidates = {.keep = vs_lua_size_field(L, 1, "keep", 1, VS_ANY_SIZE),
                                .sizes = totals.log_cutoff ? totals.inclusion.rows : log_prior.rows,
                                .log_prior = log_prior.data,
                                .log_cutoff = totals.log_cutoff};
    luaL_argcheck(L, candidates.sizes > 0, 1, "no sizes");
    candidates.best = vs_lua_set_field(L, 1, "best", job, log_prior.rows - 1, candidates.sizes);
    vs_model_set models = {0};
    bool ran_out = false;
    vs_lua_check(job, vs_top_models(job, &candidates, (size_t)count, &models, &ran_out));
    vs_lua_push_lists(L, &models);
    lua_pushboolean(L, ran_out);
    return 2;
}

/* core.score_models(problem, models) */
static int score_models(lua_State *L)
{
    lua_settop(L, 2);
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const vs_model_set models = vs_lua_check_lists(L, 2, job, problem.terms);
    vs_model_score *scores = vs_lua_alloc(job, models.count, sizeof *scores);
    vs_lua_check(job, vs_score_models(job, &problem, &models, scores));
    vs_lua_new_sequence(L, models.count);
    for (size_t i = 0; i < models.count; i++) {
        lua_createtable(L, 0, 3);
        vs_lua_set_number(L, "q", scores[i].q);
        if (problem.family->deviance)
            vs_lua_set_number(L, "deviance", scores[i].deviance);
        vs_lua_set_number(L, "log_bf", scores[i].log_bf);
        vs_lua_set_number(L, "log_prior", scores[i].log_prior);
        vs_lua_append(L, i);
    }
    return 1;
}

void vs_bind_models(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"reweight", reweight}, {"top", top}, {"score_models", score_models}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
