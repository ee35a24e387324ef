/* Reads what chains recorded: estimates under any prior on size, and samples of models. */
#include <math.h>
#include <string.h>

#include "binding/problem.h"
#include "search/sample/chain.h"
#include "search/sample/resample.h"

static void require_sound(lua_State *L, bool holds)
{
    if (!holds)
        vs_lua_fail(L, "the fit's chains are damaged");
}

/* The chains of the varsel.Sampled at index 1, for the log prior at index 2. */
typedef struct {
    vs_record *records;
    vs_matrix *draws;
    size_t count, terms, sizes;
    const double *log_prior;
} stored_chains;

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

static stored_chains check_chains(lua_State *L, vs_job *job)
{
    const vs_matrix log_prior = vs_lua_check_matrix(L, 2);
    luaL_argcheck(L, vs_is_packed(log_prior) && log_prior.columns == 1 && log_prior.rows > 0, 2,
                  "wrong shape");
    const int list = vs_lua_table_field(L, 1, "chains");
    stored_chains all = {.count = lua_rawlen(L, list),
                         .terms = log_prior.rows - 1,
                         .sizes = 1,
                         .log_prior = log_prior.data};
    all.records = vs_lua_alloc(job, all.count, sizeof *all.records);
    all.draws = vs_lua_alloc(job, all.count, sizeof *all.draws);
    for (size_t i = 0; i < all.count; i++) {
        require_sound(L, lua_rawgeti(L, list, (lua_Integer)i + 1) == LUA_TTABLE);
        all.records[i] = check_record(L, lua_gettop(L), job, all.terms);
        all.draws[i] = vs_lua_matrix_field(L, lua_gettop(L), "draws", VS_ANY_SIZE, 1);
        all.sizes = all.records[i].sizes > all.sizes ? all.records[i].sizes : all.sizes;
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

/* core.pool(found, log_prior, largest_size) */
static int pool(lua_State *L)
{
    const size_t largest = (size_t)luaL_checkinteger(L, 3);
    vs_job *job = vs_lua_job(L, 0);
    const stored_chains all = check_chains(L, job);
    lua_newtable(L);
    vs_pooled pooled = {.sizes = all.sizes};
    pooled.size_pmf = set_zeros(L, "size_pmf", all.sizes, 1);
    pooled.inclusion = set_zeros(L, "inclusion", all.terms, 1);
    pooled.error = set_zeros(L, "inclusion_error", all.terms, 1);
    vs_lua_check(job, vs_pool(job, all.records, all.count, all.terms, all.log_prior, &pooled));
    double mean = 0, unseen = 0;
    for (size_t term = 0; term < all.terms; term++)
        mean += pooled.inclusion[term];
    vs_tilt_sizes(pooled.size_pmf, all.sizes, mean);
    for (size_t i = 0; i < all.count; i++)
        unseen += vs_record_unseen(&all.records[i], all.log_prior, vs_least(largest, all.terms));
    vs_lua_set_number(L, "log_evidence", pooled.log_evidence);
    vs_lua_set_number(L, "largest_error", pooled.largest_error);
    vs_lua_set_number(L, "r_hat", pooled.r_hat);
    vs_lua_set_number(L, "effective_size", pooled.effective_size);
    vs_lua_set_number(L, "unseen", unseen / (double)all.count);
    return 1;
}

/* core.pool_by_size(found, log_prior): sets found.log_mass and found.inclusion. */
static int pool_by_size(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const stored_chains all = check_chains(L, job);
    lua_pushvalue(L, 1);
    vs_pooled pooled = {.sizes = all.sizes,
                        .inclusion = vs_lua_alloc(job, all.terms, sizeof(double)),
                        .error = vs_lua_alloc(job, all.terms, sizeof(double))};
    pooled.size_pmf = set_zeros(L, "log_mass", all.sizes, 1);
    pooled.held = set_zeros(L, "inclusion", all.sizes, all.terms);
    vs_lua_check(job, vs_pool(job, all.records, all.count, all.terms, all.log_prior, &pooled));
    vs_pooled_to_totals(&pooled, all.terms, all.log_prior);
    return 0;
}

/* A list that grows, in the job's memory. */
typedef struct {
    vs_job *job;
    vs_listed_model *models;
    size_t count, room;
} model_list;

static void append(model_list *list, vs_listed_model model)
{
    if (list->count == list->room) {
        list->room *= 2;
        list->models = vs_grow(list->job, list->models, list->count, list->room, sizeof model);
        vs_lua_check(list->job, vs_job_status(list->job));
    }
    list->models[list->count++] = model;
}

static model_list new_list(vs_job *job)
{
    return (model_list){job, vs_lua_alloc(job, 1024, sizeof(vs_listed_model)), 0, 1024};
}

/* The best models of the varsel.Found at `index`, with their log weights. */
static void list_best(lua_State *L, int index, size_t terms, model_list *list)
{
    const int best = vs_lua_table_field(L, index, "best");
    for (size_t size = 0; size <= terms && size < lua_rawlen(L, best); size++) {
        lua_rawgeti(L, best, (lua_Integer)size + 1);
        const vs_matrix shelf = vs_lua_check_matrix(L, -1);
        require_sound(L, shelf.rows == size + 1 && vs_is_packed(shelf));
        for (size_t i = 0; i < shelf.columns; i++)
            append(list, (vs_listed_model){vs_at(shelf, 1, i), size, *vs_at(shelf, 0, i), true});
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

/* A chain's draws weigh its iterations in all. */
static void list_draws(lua_State *L, const stored_chains *all, size_t chain, double *factor,
                       model_list *list)
{
    const vs_record *record = &all->records[chain];
    const vs_matrix draws = all->draws[chain];
    const size_t first = list->count;
    double total = 0;
    vs_record_factors(record, all->log_prior, factor);
    for (size_t at = 0; at + VS_DRAW_HEADER <= draws.rows;) {
        const double size = draws.data[at + 1];
        at += VS_DRAW_HEADER;
        require_sound(L, size >= 0 && size < (double)record->sizes &&
                             size <= (double)(draws.rows - at));
        append(list, (vs_listed_model){draws.data + at, (size_t)size, factor[(size_t)size], false});
        total += factor[(size_t)size];
        at += (size_t)size;
    }
    for (size_t i = first; i < list->count && total > 0; i++)
        list->models[i].weight *= record->iterations / total;
}

static void read_terms(lua_State *L, const vs_listed_model *model, size_t limit, size_t *terms)
{
    for (size_t i = 0; i < model->size; i++) {
        require_sound(L, model->terms[i] >= 1 && model->terms[i] <= (double)limit);
        terms[i] = (size_t)model->terms[i] - 1;
    }
}

static void push_sample(lua_State *L, const model_list *list, size_t limit)
{
    size_t *terms = vs_lua_alloc(list->job, limit, sizeof *terms);
    lua_newtable(L);
    double *weights = set_zeros(L, "weights", list->count, 1);
    vs_lua_new_sequence(L, list->count);
    for (size_t i = 0; i < list->count; i++) {
        weights[i] = list->models[i].weight;
        read_terms(L, &list->models[i], limit, terms);
        vs_lua_push_indices(L, terms, list->models[i].size);
        vs_lua_append(L, i);
    }
    lua_setfield(L, -2, "models");
}

/* core.resample(found, log_prior, log_evidence, draws, seed) */
static int resample(lua_State *L)
{
    const double log_evidence = luaL_checknumber(L, 3), draws = luaL_checknumber(L, 4);
    vs_random random = vs_random_stream((uint64_t)luaL_checkinteger(L, 5), VS_CHAIN_POOLING_STREAM);
    vs_job *job = vs_lua_job(L, 0);
    const stored_chains all = check_chains(L, job);
    model_list list = new_list(job);
    list_best(L, 1, all.terms, &list);
    size_t heavy = 0;
    for (size_t i = 0; i < list.count; i++) {
        vs_listed_model model = list.models[i];
        model.weight = exp(model.weight + all.log_prior[model.size] - log_evidence);
        if (model.weight * draws >= 1)
            list.models[heavy++] = model;
    }
    list.count = heavy;
    double *factor = vs_lua_alloc(job, all.sizes, sizeof *factor);
    for (size_t i = 0; i < all.count; i++)
        list_draws(L, &all, i, factor, &list);
    list.count = vs_merge_listed(list.models, list.count);
    list.count = vs_resample_listed(list.models, list.count, draws, vs_random_uniform(&random));
    push_sample(L, &list, all.terms);
    return 1;
}

/* core.join_best(founds, d, keep) */
static int join_best(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const lua_Integer d = luaL_checkinteger(L, 2), keep = luaL_checkinteger(L, 3);
    luaL_argcheck(L, d >= 0 && keep > 0, 2, "out of range");
    vs_job *job = vs_lua_job(L, 0);
    model_list list = new_list(job);
    for (lua_Integer i = 1; lua_rawgeti(L, 1, i) == LUA_TTABLE; i++, lua_pop(L, 1))
        list_best(L, lua_gettop(L), (size_t)d, &list);
    list.count = vs_merge_listed(list.models, list.count);
    const size_t sizes = list.count > 0 ? list.models[list.count - 1].size + 1 : 1;
    size_t *terms = vs_lua_alloc(job, sizes, sizeof *terms);
    vs_best best;
    vs_lua_check(job, vs_best_start(job, (size_t)keep, sizes, &best));
    for (const vs_listed_model *model = list.models; model < list.models + list.count; model++) {
        read_terms(L, model, (size_t)d, terms);
        vs_lua_check(job, vs_best_offer(&best, terms, model->size, model->weight));
    }
    vs_best_finish(&best);
    lua_newtable(L);
    vs_lua_set_best(L, &best);
    return 1;
}

void vs_bind_chains(lua_State *L)
{
    static const luaL_Reg functions[] = {{"pool", pool},
                                         {"pool_by_size", pool_by_size},
                                         {"resample", resample},
                                         {"join_best", join_best},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
