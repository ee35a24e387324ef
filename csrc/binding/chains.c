/* Reads what chains recorded: estimates under any prior on size, and samples of models. */
#include <string.h>

#include "binding/set.h"
#include "posterior/chain_average.h"
#include "search/sample/estimates.h"

static void require_sound(lua_State *L, bool holds)
{
    if (!holds)
        vs_lua_fail(L, "the fit's chains are damaged");
}

/* Leaves out the draws. */
static vs_record check_record(lua_State *L, int index, vs_job *job, size_t terms)
{
    const vs_matrix time = vs_lua_matrix_field(L, index, "time", VS_ANY_SIZE, 1);
    const vs_matrix held = vs_lua_matrix_field(L, index, "held", terms, VS_ANY_SIZE);
    require_sound(L, time.rows <= terms + 1 && held.columns <= time.rows);
    const vs_record record = {.iterations = vs_lua_number_field(L, index, "iterations"),
                              .log_evidence = vs_lua_number_field(L, index, "log_evidence"),
                              .log_prior =
                                  vs_lua_matrix_field(L, index, "log_prior", terms + 1, 1).data,
                              .sizes = time.rows,
                              .time = time.data,
                              .held = (double **)vs_lua_alloc(job, time.rows, sizeof(double *)),
                              .variance = vs_lua_matrix_field(L, index, "variance", terms, 1).data};
    for (size_t i = 0; i < held.columns; i++)
        record.held[time.rows - held.columns + i] = held.data + i * terms;
    return record;
}

/* The chains of the varsel.Sampled at index 1, for the log prior at index 2. */
static vs_records check_chains(lua_State *L, vs_job *job, bool with_draws, const double **log_prior)
{
    const vs_matrix prior = vs_lua_check_matrix(L, 2);
    luaL_argcheck(L, vs_is_packed(prior) && prior.columns == 1 && prior.rows > 0, 2, "wrong shape");
    *log_prior = prior.data;
    const int list = vs_lua_table_field(L, 1, "chains");
    vs_records all = {.count = lua_rawlen(L, list), .terms = prior.rows - 1, .sizes = 1};
    all.records = vs_lua_alloc(job, all.count, sizeof *all.records);
    for (size_t i = 0; i < all.count; i++) {
        require_sound(L, lua_rawgeti(L, list, (lua_Integer)i + 1) == LUA_TTABLE);
        const int chain = lua_gettop(L);
        vs_record *record = &all.records[i];
        *record = check_record(L, chain, job, all.terms);
        if (with_draws)
            record->draws = vs_lua_set_field(L, chain, "draws", job, all.terms, record->sizes);
        if (record->sizes > all.sizes)
            all.sizes = record->sizes;
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return all;
}

/* Sets a field of the table on top of the stack to a matrix of zeros. */
static double *set_zeros(lua_State *L, const char *name, size_t rows, size_t columns)
{
    double *values =
        memset(vs_lua_new_matrix(L, rows, columns), 0, rows * columns * sizeof *values);
    lua_setfield(L, -2, name);
    return values;
}

/* core.chains_posterior(found, log_prior, largest_size) */
static int chains_posterior(lua_State *L)
{
    const size_t largest = (size_t)luaL_checkinteger(L, 3);
    vs_job *job = vs_lua_job(L, 0);
    const double *log_prior = NULL;
    const vs_records all = check_chains(L, job, false, &log_prior);
    lua_newtable(L);
    vs_pooled pooled = {.sizes = all.sizes};
    pooled.size_pmf = set_zeros(L, "size_pmf", all.sizes, 1);
    pooled.inclusion = set_zeros(L, "inclusion", all.terms, 1);
    pooled.error = set_zeros(L, "inclusion_error", all.terms, 1);
    vs_lua_check(job, vs_chains_posterior(job, &all, log_prior, largest, &pooled));
    vs_lua_set_number(L, "log_evidence", pooled.log_evidence);
    vs_lua_set_number(L, "largest_error", pooled.largest_error);
    vs_lua_set_number(L, "r_hat", pooled.r_hat);
    vs_lua_set_number(L, "effective_size", pooled.effective_size);
    vs_lua_set_number(L, "unseen", pooled.unseen);
    return 1;
}

/* core.set_chains_totals(found, log_prior) */
static int set_chains_totals(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const double *log_prior = NULL;
    const vs_records all = check_chains(L, job, false, &log_prior);
    lua_pushvalue(L, 1);
    double *log_mass = set_zeros(L, "log_mass", all.sizes, 1);
    double *inclusion = set_zeros(L, "inclusion", all.sizes, all.terms);
    vs_lua_check(job, vs_chains_totals(job, &all, log_prior, log_mass, inclusion));
    return 0;
}

/* core.chains_average(found, log_prior, log_evidence, draws, seed) */
static int chains_average(lua_State *L)
{
    vs_resampling settings = {.log_evidence = luaL_checknumber(L, 3),
                              .draws = luaL_checknumber(L, 4),
                              .seed = (uint64_t)luaL_checkinteger(L, 5)};
    vs_job *job = vs_lua_job(L, 0);
    const vs_records all = check_chains(L, job, true, &settings.log_prior);
    const vs_model_set best = vs_lua_set_field(L, 1, "best", job, all.terms, all.terms + 1);
    vs_average average;
    vs_lua_check(job, vs_average_chains(job, &all, &best, &settings, &average));
    vs_lua_push_average(L, &average);
    return 1;
}

void vs_bind_chains(lua_State *L)
{
    static const luaL_Reg functions[] = {{"chains_posterior", chains_posterior},
                                         {"set_chains_totals", set_chains_totals},
                                         {"chains_average", chains_average},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
