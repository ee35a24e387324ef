/* Joins what the shards of an exact search found. No model is in two of them. */
#include "posterior/pool.h"

#include <math.h>

#include "base/random.h"
#include "binding/problem.h"
#include "math/special.h"
#include "model/picker.h"

enum { MAX_COUNT = 1 << 24 };

static void add_totals(lua_State *L, int part, vs_totals *totals, double *scratch)
{
    const size_t sizes = totals->sizes;
    const vs_totals more = {
        .terms = totals->terms,
        .sizes = sizes,
        .stride = sizes,
        .log_scale = vs_lua_matrix_field(L, part, "log_mass", sizes, 1).data,
        .mass = scratch,
        .inclusion = vs_lua_matrix_field(L, part, "inclusion", sizes, totals->terms).data,
        .models = vs_lua_number_field(L, part, "models")};
    for (size_t size = 0; size < sizes; size++)
        scratch[size] = more.log_scale[size] > -INFINITY;
    vs_totals_add(totals, &more);
}

static void add_best(lua_State *L, int part, vs_best *best, size_t d, size_t *terms)
{
    const int shelves = vs_lua_table_field(L, part, "best");
    for (size_t size = 0; size < best->sizes; size++) {
        lua_rawgeti(L, shelves, (lua_Integer)size + 1);
        const vs_matrix shelf = vs_lua_check_matrix(L, -1);
        luaL_argcheck(L, shelf.rows == size + 1, 1, "the best models are damaged");
        for (size_t j = 0; j < shelf.columns; j++) {
            for (size_t i = 0; i < size; i++) {
                const double term = *vs_at(shelf, i + 1, j);
                luaL_argcheck(L, term >= 1 && term <= (double)d, 1, "the best models are damaged");
                terms[i] = (size_t)term - 1;
            }
            vs_lua_check(best->job, vs_best_offer(best, terms, size, *vs_at(shelf, 0, j)));
        }
        lua_pop(L, 1);
        vs_lua_check(best->job, vs_poll(best->job));
    }
    lua_pop(L, 1);
}

static void add_bounds(lua_State *L, int part, size_t sizes, double *log_dropped,
                       double *log_cutoff)
{
    const double *dropped = vs_lua_matrix_field(L, part, "log_dropped", sizes, 1).data;
    const double *cutoff = vs_lua_matrix_field(L, part, "log_cutoff", sizes, 1).data;
    for (size_t size = 0; size < sizes; size++) {
        log_dropped[size] = vs_log_add(log_dropped[size], dropped[size]);
        log_cutoff[size] = fmax(log_cutoff[size], cutoff[size]);
    }
}

/* core.pool_shards(founds, keep) */
static int pool_shards(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const lua_Integer keep = luaL_checkinteger(L, 2);
    luaL_argcheck(L, keep >= 1 && keep <= MAX_COUNT, 2, "out of range");
    vs_job *job = vs_lua_job(L, 0);
    lua_rawgeti(L, 1, 1);
    const vs_matrix shape = vs_lua_matrix_field(L, -1, "inclusion", VS_ANY_SIZE, VS_ANY_SIZE);
    const size_t sizes = shape.rows;
    vs_totals totals;
    vs_best best;
    vs_lua_check(job, vs_totals_start(job, shape.columns, sizes, &totals));
    vs_lua_check(job, vs_best_start(job, (size_t)keep, sizes, &best));
    size_t *terms = vs_lua_alloc(job, sizes, sizeof *terms);
    double *scratch = vs_lua_alloc(job, 3 * sizes, sizeof *scratch);
    double *log_dropped = scratch + sizes, *log_cutoff = log_dropped + sizes;
    for (size_t size = 0; size < sizes; size++)
        log_dropped[size] = log_cutoff[size] = -INFINITY;

    for (lua_Integer i = 1; lua_rawgeti(L, 1, i) != LUA_TNIL; i++) {
        const int part = lua_gettop(L);
        add_totals(L, part, &totals, scratch);
        add_best(L, part, &best, shape.columns, terms);
        add_bounds(L, part, sizes, log_dropped, log_cutoff);
        lua_pop(L, 1);
    }
    vs_best_finish(&best);
    lua_newtable(L);
    vs_lua_set_totals(L, &totals);
    vs_lua_set_best(L, &best);
    vs_lua_set_matrix(L, "log_dropped", log_dropped, sizes, 1);
    vs_lua_set_matrix(L, "log_cutoff", log_cutoff, sizes, 1);
    vs_lua_set_number(L, "models", totals.models);
    return 1;
}

/* Picks again from a part's sample, and appends the picked models to the list on top of the stack.
 * The picker keeps only their weights. */
static void thin_sample(lua_State *L, int part, double share, vs_picker *picker)
{
    const int picked = lua_gettop(L), models = vs_lua_table_field(L, part, "models");
    const vs_matrix weights = vs_lua_matrix_field(L, part, "weights", lua_rawlen(L, models), 1);
    for (size_t i = 0; i < weights.rows; i++) {
        const double weight = vs_picker_weigh(picker, share * weights.data[i]);
        if (weight > 0) {
            vs_lua_check(picker->job, vs_picker_keep(picker, NULL, 0, weight));
            lua_rawgeti(L, models, (lua_Integer)i + 1);
            lua_rawseti(L, picked, (lua_Integer)picker->sample.count);
        }
    }
    lua_pop(L, 1);
}

static void set_weights(lua_State *L, const vs_picker *picker)
{
    double *weights = vs_lua_new_matrix(L, picker->sample.count, 1), sum = 0;
    for (size_t i = 0; i < picker->sample.count; i++)
        sum += picker->sample.weights[i];
    for (size_t i = 0; i < picker->sample.count; i++)
        weights[i] = picker->sample.weights[i] / sum;
    lua_setfield(L, -2, "weights");
}

/* core.pool_averages{ parts, shares, columns, draws, seed } */
static int pool_averages(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const int parts = vs_lua_table_field(L, 1, "parts");
    const vs_matrix shares = vs_lua_matrix_field(L, 1, "shares", lua_rawlen(L, parts), 1);
    const size_t p = vs_lua_size_field(L, 1, "columns", 0, MAX_COUNT);
    vs_random random =
        vs_random_stream((uint64_t)vs_lua_integer_field(L, 1, "seed"), VS_SHARD_THINNING_STREAM);
    vs_picker picker = {.job = job,
                        .draws = (double)vs_lua_size_field(L, 1, "draws", 2, MAX_COUNT),
                        .passed = vs_random_uniform(&random)};
    vs_pooled_moments pool = {.mean = vs_lua_alloc(job, p, sizeof(double)),
                              .covariance =
                                  vs_packed(vs_lua_alloc(job, p * p, sizeof(double)), p, p)};
    lua_newtable(L);
    lua_newtable(L);
    for (size_t i = 0; i < shares.rows; i++) {
        lua_rawgeti(L, parts, (lua_Integer)i + 1);
        lua_insert(L, -2);
        const int part = lua_gettop(L) - 1;
        const vs_pooled_moments moments = {shares.data[i],
                                           vs_lua_matrix_field(L, part, "mean", p, 1).data,
                                           vs_lua_matrix_field(L, part, "covariance", p, p),
                                           vs_lua_number_field(L, part, "variance")};
        vs_pool_moments(&pool, &moments);
        thin_sample(L, part, moments.mass, &picker);
        lua_remove(L, part);
        vs_lua_check(job, vs_poll(job));
    }
    lua_setfield(L, -2, "models");
    set_weights(L, &picker);
    vs_lua_set_matrix(L, "mean", pool.mean, p, 1);
    vs_lua_set_matrix(L, "covariance", pool.covariance.data, p, p);
    vs_lua_set_number(L, "variance", pool.variance);
    return 1;
}

void vs_bind_pool(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"pool_shards", pool_shards}, {"pool_averages", pool_averages}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
