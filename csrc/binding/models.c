/* Reading a search's result: the posterior, its most probable models, and any one model. */
#include <math.h>

#include "binding/problem.h"
#include "family/family.h"
#include "model/least_squares.h"
#include "posterior/reweight.h"

/* core.reweight(found, log_prior) */
static int reweight(lua_State *L)
{
    const vs_matrix log_prior = vs_lua_check_matrix(L, 2);
    vs_finished_totals totals = {
        .inclusion = vs_lua_matrix_field(L, 1, "inclusion", VS_ANY_SIZE, VS_ANY_SIZE)};
    const size_t sizes = totals.inclusion.rows;
    luaL_argcheck(L, vs_is_packed(log_prior) && log_prior.columns == 1 && log_prior.rows >= sizes,
                  2, "wrong shape");
    totals.log_mass = vs_lua_matrix_field(L, 1, "log_mass", sizes, 1).data;
    if (vs_lua_has_field(L, 1, "log_dropped"))
        totals.log_dropped = vs_lua_matrix_field(L, 1, "log_dropped", sizes, 1).data;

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

/* A shelf of the Lua form: a column for each model, with its log weight and then its terms. */
typedef struct {
    vs_matrix models;
    size_t taken;
    double log_prior;
} shelf;

static double log_mass_of_next(const shelf *from)
{
    return from->taken < from->models.columns
               ? from->log_prior + *vs_at(from->models, 0, from->taken)
               : -INFINITY;
}

static shelf *check_shelves(lua_State *L, vs_job *job, size_t *sizes)
{
    const int best = vs_lua_table_field(L, 1, "best");
    const vs_matrix log_prior = vs_lua_check_matrix(L, 2);
    *sizes = vs_least(lua_rawlen(L, best), log_prior.columns == 1 ? log_prior.rows : 0);
    shelf *shelves = vs_lua_alloc(job, *sizes, sizeof *shelves);
    for (size_t size = 0; size < *sizes; size++) {
        lua_rawgeti(L, best, (lua_Integer)size + 1);
        shelves[size] = (shelf){vs_lua_check_matrix(L, -1), 0, *vs_at(log_prior, size, 0)};
        luaL_argcheck(L, shelves[size].models.rows == size + 1, 1, "the best models are damaged");
        lua_pop(L, 1);
    }
    return shelves;
}

static void push_terms(lua_State *L, const shelf *from)
{
    lua_createtable(L, (int)from->models.rows, 0);
    for (size_t i = 1; i < from->models.rows; i++) {
        const double term = *vs_at(from->models, i, from->taken);
        lua_pushinteger(L, term >= 1 && term < 0x1p53 ? (lua_Integer)term : 0);
        lua_rawseti(L, -2, (lua_Integer)i);
    }
}

/* core.top(found, log_prior, count): merges the shelves, until one that was full runs out or the
 * search may have dropped something better. Also returns whether it was the former. */
static int top(lua_State *L)
{
    const lua_Integer count = luaL_checkinteger(L, 3);
    vs_job *job = vs_lua_job(L, 0);
    const size_t keep = vs_lua_size_field(L, 1, "keep", 1, VS_ANY_SIZE);
    size_t sizes = 0;
    shelf *shelves = check_shelves(L, job, &sizes);
    const double *log_cutoff = vs_lua_has_field(L, 1, "log_cutoff")
                                   ? vs_lua_matrix_field(L, 1, "log_cutoff", sizes, 1).data
                                   : NULL;
    double log_least = -INFINITY;
    for (size_t size = 0; log_cutoff && size < sizes; size++)
        log_least = fmax(log_least, shelves[size].log_prior + log_cutoff[size]);

    lua_newtable(L);
    bool ran_out = false;
    for (lua_Integer rank = 1; rank <= count && sizes > 0 && !ran_out; rank++) {
        shelf *from = shelves;
        for (size_t size = 1; size < sizes; size++)
            from =
                log_mass_of_next(&shelves[size]) > log_mass_of_next(from) ? &shelves[size] : from;
        if (!(log_mass_of_next(from) > (rank > 1 ? log_least : -INFINITY)))
            break;
        push_terms(L, from);
        lua_rawseti(L, -2, rank);
        ran_out = ++from->taken == keep && rank < count;
        vs_lua_check(job, vs_poll(job));
    }
    lua_pushboolean(L, ran_out);
    return 2;
}

/* core.score_models(problem, models) */
static int score_models(lua_State *L)
{
    luaL_checktype(L, 2, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    vs_model_fit fit = {.job = job, .problem = &problem};
    void *scratch = NULL;
    vs_lua_check(job, problem.family->start(job, &problem, NULL, &scratch));
    bool *present = vs_lua_alloc(job, problem.terms, sizeof *present);
    lua_newtable(L);
    for (lua_Integer i = 1; lua_rawgeti(L, 2, i) != LUA_TNIL; i++) {
        size_t size = 0, *terms = vs_lua_check_model(L, -1, job, &problem, &size);
        double log_bf = 0;
        vs_lua_check(job, vs_fit_model(&fit, terms, size));
        vs_lua_check(job, problem.family->log_bf(scratch, &(vs_model){terms, size}, 1, &log_bf));
        lua_pop(L, 1);
        lua_createtable(L, 0, 3);
        vs_lua_set_number(L, "q", fit.q);
        vs_lua_set_number(L, "log_bf", log_bf);
        vs_lua_set_number(L, "log_prior",
                          problem.log_prior[size] - vs_model_cost(&problem, terms, size, present));
        lua_rawseti(L, -2, i);
        vs_free(job, terms);
        vs_lua_check(job, vs_poll(job));
    }
    lua_pop(L, 1);
    return 1;
}

void vs_bind_models(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"reweight", reweight}, {"top", top}, {"score_models", score_models}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
