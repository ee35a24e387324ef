#include "binding/set.h"

#include <math.h>

#include "model/best.h"

/* Whether a number is whole, and at least `low` and below `end`. */
static bool is_whole_in(double value, size_t low, size_t end)
{
    return value >= (double)(int64_t)low && value < (double)(int64_t)end &&
           value == (double)(int64_t)value;
}

/* Reads the varsel.ModelSet at `index`. False if its values are not those of a set. */
static bool read_set(lua_State *L, int index, vs_job *job, size_t d, size_t sizes,
                     vs_model_set *set)
{
    const vs_matrix weights = vs_lua_matrix_field(L, index, "weights", VS_ANY_SIZE, 1);
    const vs_matrix lengths = vs_lua_matrix_field(L, index, "sizes", weights.rows, 1);
    const vs_matrix terms = vs_lua_matrix_field(L, index, "terms", VS_ANY_SIZE, 1);
    *set = (vs_model_set){0};
    vs_lua_check(job, vs_set_reserve(job, set, weights.rows, terms.rows));
    size_t used = 0;
    for (size_t i = 0; i < weights.rows; i++) {
        if (!is_whole_in(lengths.data[i], 0, vs_least(sizes, terms.rows - used + 1)))
            return false;
        const vs_model model = {set->terms + used, (size_t)lengths.data[i]};
        size_t last = 0;
        for (size_t j = 0; j < model.size; j++) {
            const double term = terms.data[used + j];
            if (!is_whole_in(term, last + 1, d + 1))
                return false;
            last = (size_t)(int64_t)term;
            model.terms[j] = last - 1;
        }
        used += model.size;
        set->models[i] = model;
        set->weights[i] = weights.data[i];
        if (i % 1024 == 1023)
            vs_lua_check(job, vs_poll(job));
    }
    set->count = weights.rows;
    set->term_count = used;
    return used == terms.rows;
}

vs_model_set vs_lua_set_field(lua_State *L, int index, const char *name, vs_job *job, size_t d,
                              size_t sizes)
{
    vs_model_set set;
    if (!read_set(L, vs_lua_table_field(L, index, name), job, d, sizes, &set))
        vs_lua_fail(L, "the models in \"%s\" are damaged", name);
    lua_pop(L, 1);
    return set;
}

void vs_lua_push_set(lua_State *L, const vs_model_set *set)
{
    lua_createtable(L, 0, 3);
    vs_lua_set_matrix(L, "weights", set->weights, set->count, 1);
    double *sizes = vs_lua_new_matrix(L, set->count, 1);
    lua_setfield(L, -2, "sizes");
    size_t term_count = 0;
    for (size_t i = 0; i < set->count; i++) {
        sizes[i] = (double)set->models[i].size;
        term_count += set->models[i].size;
    }
    double *terms = vs_lua_new_matrix(L, term_count, 1);
    lua_setfield(L, -2, "terms");
    for (size_t i = 0; i < set->count; i++)
        for (size_t j = 0; j < set->models[i].size; j++)
            *terms++ = (double)(int64_t)(set->models[i].terms[j] + 1);
}

vs_model vs_lua_check_model(lua_State *L, int index, vs_job *job, size_t d)
{
    vs_model model;
    model.terms = vs_lua_indices(L, lua_absindex(L, index), job, d, &model.size);
    for (size_t i = 1; i < model.size; i++)
        if (model.terms[i - 1] >= model.terms[i])
            vs_lua_fail(L, "a model's terms are out of order");
    return model;
}

vs_model_set vs_lua_check_lists(lua_State *L, int index, vs_job *job, size_t d)
{
    luaL_checktype(L, index, LUA_TTABLE);
    vs_model_set set = {0};
    const size_t count = lua_rawlen(L, index);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        const vs_model model = vs_lua_check_model(L, -1, job, d);
        lua_pop(L, 1);
        vs_lua_check(job, vs_set_add(job, &set, model, 1));
        vs_free(job, model.terms);
        vs_lua_check(job, vs_poll(job));
    }
    return set;
}

void vs_lua_push_lists(lua_State *L, const vs_model_set *set)
{
    vs_lua_new_sequence(L, set->count);
    for (size_t i = 0; i < set->count; i++) {
        vs_lua_push_indices(L, set->models[i].terms, set->models[i].size);
        vs_lua_append(L, i);
    }
}

vs_average vs_lua_check_average(lua_State *L, int index, vs_job *job, size_t d, size_t p)
{
    vs_average average = {.sample = vs_lua_set_field(L, index, "sample", job, d, d + 1)};
    for (size_t i = 0; i < average.sample.count; i++)
        luaL_argcheck(L, average.sample.weights[i] >= 0, index, "the weights are damaged");
    const double total = vs_set_total(&average.sample);
    luaL_argcheck(L, total > 0 && total < INFINITY, index, "the sample has no mass");
    vs_set_scale_to(&average.sample, 1);
    if (vs_lua_has_field(L, index, "covariance")) {
        average.mean = vs_lua_matrix_field(L, index, "mean", p, 1).data;
        average.covariance = vs_lua_matrix_field(L, index, "covariance", p, p);
        average.variance = vs_lua_number_field(L, index, "variance");
    }
    return average;
}

void vs_lua_push_average(lua_State *L, const vs_average *average)
{
    lua_newtable(L);
    vs_lua_push_set(L, &average->sample);
    lua_setfield(L, -2, "sample");
    if (!average->mean)
        return;
    const size_t p = average->covariance.rows;
    vs_lua_set_matrix(L, "mean", average->mean, p, 1);
    vs_lua_set_matrix(L, "covariance", average->covariance.data, p, p);
    vs_lua_set_number(L, "variance", average->variance);
}

vs_finished_totals vs_lua_check_totals(lua_State *L, int index)
{
    vs_finished_totals totals = {
        .inclusion = vs_lua_matrix_field(L, index, "inclusion", VS_ANY_SIZE, VS_ANY_SIZE),
        .models = vs_lua_number_field(L, index, "models")};
    const size_t sizes = totals.inclusion.rows;
    totals.log_mass = vs_lua_matrix_field(L, index, "log_mass", sizes, 1).data;
    if (vs_lua_has_field(L, index, "log_dropped")) {
        totals.log_dropped = vs_lua_matrix_field(L, index, "log_dropped", sizes, 1).data;
        totals.log_cutoff = vs_lua_matrix_field(L, index, "log_cutoff", sizes, 1).data;
    }
    return totals;
}

void vs_lua_push_found(lua_State *L, const vs_finished_totals *totals, const vs_model_set *best,
                       size_t keep)
{
    lua_newtable(L);
    vs_lua_push_set(L, best);
    lua_setfield(L, -2, "best");
    vs_lua_set_size(L, "keep", keep);
    if (!totals)
        return;
    const size_t sizes = totals->inclusion.rows;
    vs_lua_set_matrix(L, "log_mass", totals->log_mass, sizes, 1);
    vs_lua_set_matrix(L, "inclusion", totals->inclusion.data, sizes, totals->inclusion.columns);
    vs_lua_set_matrix(L, "log_dropped", totals->log_dropped, sizes, 1);
    vs_lua_set_matrix(L, "log_cutoff", totals->log_cutoff, sizes, 1);
    vs_lua_set_number(L, "models", totals->models);
}

static size_t check_count(lua_State *L, int index)
{
    const lua_Integer count = luaL_checkinteger(L, index);
    luaL_argcheck(L, count >= 0 && count <= INT32_MAX, index, "out of range");
    return (size_t)count;
}

/* core.model_set(lists) */
static int model_set(lua_State *L)
{
    lua_settop(L, 1);
    const vs_model_set set = vs_lua_check_lists(L, 1, vs_lua_job(L, 0), INT32_MAX);
    vs_lua_push_set(L, &set);
    return 1;
}

/* core.list_models(set) */
static int list_models(lua_State *L)
{
    lua_settop(L, 1);
    vs_model_set set;
    luaL_argcheck(L, read_set(L, 1, vs_lua_job(L, 0), INT32_MAX, INT32_MAX, &set), 1, "damaged");
    vs_lua_push_lists(L, &set);
    return 1;
}

/* core.is_model_set(set, d, sizes, keep) */
static int is_model_set(lua_State *L)
{
    const size_t d = check_count(L, 2);
    const size_t sizes = check_count(L, 3);
    const size_t keep = lua_isnoneornil(L, 4) ? 0 : check_count(L, 4);
    vs_model_set set;
    const bool is_set = read_set(L, 1, vs_lua_job(L, 0), d, sizes, &set);
    lua_pushboolean(L, is_set && (keep == 0 || vs_is_ranked(&set, keep)));
    return 1;
}

void vs_bind_set(lua_State *L)
{
    static const luaL_Reg functions[] = {{"model_set", model_set},
                                         {"list_models", list_models},
                                         {"is_model_set", is_model_set},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
