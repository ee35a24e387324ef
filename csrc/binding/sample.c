/* Runs a sampler, and hands Lua what its chains recorded (types: lua/varsel/core/sample.lua). */
#include "search/sample/sample.h"

#include <string.h>

#include "binding/problem.h"
#include "binding/set.h"

enum { MAX_CHAINS = 1024 };
static const size_t MAX_ITERATIONS = (size_t)1 << 50;

static vs_sample_settings check_settings(lua_State *L, int index, vs_job *job,
                                         const vs_problem *problem, vs_model *start)
{
    static const char *const SAMPLERS[] = {"tempered", "gibbs", "metropolis", NULL};
    vs_sample_settings settings = {
        .kind = (vs_sampler_kind)vs_lua_choice_field(L, index, "method", SAMPLERS),
        .chains = vs_lua_size_field(L, index, "chains", 1, MAX_CHAINS),
        .keep = vs_lua_size_field(L, index, "keep", 1, VS_MAX_KEPT),
        .burn_in = SIZE_MAX,
        .precision = vs_lua_number_field(L, index, "precision"),
        .max_seconds = vs_lua_number_field(L, index, "max_seconds"),
        .seed = (uint64_t)vs_lua_integer_field(L, index, "seed")};
    if (vs_lua_has_field(L, index, "iterations"))
        settings.iterations = vs_lua_size_field(L, index, "iterations", 1, MAX_ITERATIONS);
    if (vs_lua_has_field(L, index, "burn_in"))
        settings.burn_in = vs_lua_size_field(L, index, "burn_in", 0, MAX_ITERATIONS);
    if (vs_lua_has_field(L, index, "start")) {
        const int terms = vs_lua_table_field(L, index, "start");
        *start = vs_lua_check_model(L, terms, job, problem->terms);
        settings.start = start;
    }
    return settings;
}

/* Only the run of sizes that the chain reached is kept. Each row is freed as it is copied. */
static void set_times(lua_State *L, vs_job *job, const vs_record *record, size_t terms)
{
    size_t first = 0;
    size_t end = record->sizes;
    while (end > 1 && !record->held[end - 1])
        end--;
    while (first < end && !record->held[first])
        first++;
    vs_lua_set_matrix(L, "time", record->time, end, 1);
    double *next = vs_lua_new_matrix(L, terms, end - first);
    for (size_t size = first; size < end; size++, next += terms) {
        if (record->held[size])
            memcpy(next, record->held[size], terms * sizeof *next);
        else
            memset(next, 0, terms * sizeof *next);
        vs_free(job, record->held[size]);
    }
    lua_setfield(L, -2, "held");
}

static void set_chains(lua_State *L, vs_job *job, const vs_sample_result *result)
{
    const size_t terms = result->chains.terms;
    lua_newtable(L);
    for (size_t i = 0; i < result->chains.count; i++) {
        const vs_record *record = &result->chains.records[i];
        lua_newtable(L);
        vs_lua_set_size(L, "iterations", (size_t)record->iterations);
        vs_lua_set_size(L, "burn_in", result->burn_in);
        vs_lua_set_number(L, "log_evidence", record->log_evidence);
        vs_lua_set_number(L, "evidence_error", result->evidence_error);
        lua_getfield(L, 1, "log_prior");
        lua_setfield(L, -2, "log_prior");
        vs_lua_set_matrix(L, "variance", record->variance, terms, 1);
        set_times(L, job, record, terms);
        vs_lua_push_set(L, &record->draws);
        lua_setfield(L, -2, "draws");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
        vs_lua_check(job, vs_poll(job));
    }
    lua_setfield(L, -2, "chains");
}

/* core.sample(problem, settings, run) */
static int sample(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 3);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    vs_model start = {0};
    const vs_sample_settings settings = check_settings(L, 2, job, &problem, &start);
    vs_sample_result result;
    vs_lua_check(job, vs_run_sampler(job, &problem, &settings, &result));
    vs_lua_push_found(L, NULL, &result.best, settings.keep);
    set_chains(L, job, &result);
    vs_lua_set_number(L, "models", result.models);
    vs_lua_set_size(L, "jumps", result.jumps);
    lua_pushboolean(L, result.timed_out);
    lua_setfield(L, -2, "timed_out");
    return 1;
}

/* core.disproves(claims, model, log_mass) */
static int disproves(lua_State *L)
{
    const double log_mass = luaL_checknumber(L, 3);
    vs_job *job = vs_lua_job(L, 0);
    const vs_matrix inclusion = vs_lua_matrix_field(L, 1, "inclusion", VS_ANY_SIZE, 1);
    const vs_claims claims = {
        .evidence = {vs_lua_number_field(L, 1, "log_evidence"),
                     vs_lua_number_field(L, 1, "evidence_error")},
        .terms = inclusion.rows,
        .inclusion = inclusion.data,
        .inclusion_error = vs_lua_matrix_field(L, 1, "inclusion_error", inclusion.rows, 1).data};
    const vs_model model = vs_lua_check_model(L, 2, job, claims.terms);
    lua_pushboolean(L, vs_disproves(&claims, model, log_mass));
    return 1;
}

void vs_bind_sample(lua_State *L)
{
    lua_pushcfunction(L, sample);
    lua_setfield(L, -2, "sample");
    lua_pushcfunction(L, disproves);
    lua_setfield(L, -2, "disproves");
}
