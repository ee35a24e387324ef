/* Model priors as vectors of d + 1 log masses, one for each size. */
#include <math.h>

#include "binding/binding.h"
#include "binding/density.h"
#include "binding/rng.h"
#include "prior/model/costs.h"
#include "prior/model/families.h"
#include "prior/model/hyperprior.h"
#include "prior/model/sizes.h"

static size_t check_count(lua_State *L, int index)
{
    const lua_Integer count = luaL_checkinteger(L, index);
    luaL_argcheck(L, count >= 0, index, "negative");
    return (size_t)count;
}

static vs_matrix check_vector(lua_State *L, int index, size_t rows)
{
    const vs_matrix vector = vs_lua_check_matrix(L, index);
    const bool fits = rows == VS_ANY_SIZE ? vector.rows > 0 : vector.rows == rows;
    if (!fits || vector.columns != 1 || !vs_is_packed(vector))
        vs_lua_fail(L, "the model prior's table is damaged");
    return vector;
}

/* Pushes a copy of the table at `index`. */
static double *push_copy(lua_State *L, int index, size_t *d)
{
    const vs_matrix table = check_vector(L, index, VS_ANY_SIZE);
    *d = table.rows - 1;
    vs_lua_push_matrix(L, table.data, table.rows, 1);
    return vs_lua_check_matrix(L, -1).data;
}

/* core.loss_prior(c, d) */
static int loss_prior(lua_State *L)
{
    const double c = luaL_checknumber(L, 1);
    const size_t d = check_count(L, 2);
    vs_job *job = vs_lua_job(L, 0);
    vs_lua_check(job, vs_loss_prior(job, c, d, vs_lua_new_matrix(L, d + 1, 1)));
    return 1;
}

static int two_shape_prior(lua_State *L,
                           vs_status (*fill)(vs_job *, double, double, size_t, double *))
{
    const double first = luaL_checknumber(L, 1);
    const double second = luaL_checknumber(L, 2);
    const size_t d = check_count(L, 3);
    if (!(first > 0 && second > 0 && first + second < INFINITY))
        vs_lua_fail(L, "the model prior's parameters are out of range");
    vs_job *job = vs_lua_job(L, 0);
    vs_lua_check(job, fill(job, first, second, d, vs_lua_new_matrix(L, d + 1, 1)));
    return 1;
}

/* core.generalised_beta_prior(p, q, d) */
static int generalised_beta_prior(lua_State *L)
{
    return two_shape_prior(L, vs_generalised_beta_prior);
}

/* core.beta_binomial_prior(a, b, d) */
static int beta_binomial_prior(lua_State *L)
{
    return two_shape_prior(L, vs_beta_binomial_prior);
}

/* core.gamma_hyperprior(shape, rate, d) */
static int gamma_hyperprior(lua_State *L)
{
    return two_shape_prior(L, vs_gamma_hyperprior);
}

/* core.tabulated_hyperprior(density, d) */
static int tabulated_hyperprior(lua_State *L)
{
    const vs_density density = vs_lua_check_density(L, 1);
    const size_t d = check_count(L, 2);
    vs_job *job = vs_lua_job(L, 0);
    vs_lua_check(job, vs_tabulated_hyperprior(job, &density, d, vs_lua_new_matrix(L, d + 1, 1)));
    return 1;
}

/* core.spread_sizes(log_weights) */
static int spread_sizes(lua_State *L)
{
    size_t d = 0;
    vs_job *job = vs_lua_job(L, 0);
    double *table = push_copy(L, 1, &d);
    vs_lua_check(job, vs_spread_sizes(job, d, table));
    return 1;
}

/* core.truncate_sizes(log_masses, largest): nil if no mass is left. */
static int truncate_sizes(lua_State *L)
{
    const size_t largest = check_count(L, 2);
    size_t d = 0;
    vs_job *job = vs_lua_job(L, 0);
    double *table = push_copy(L, 1, &d);
    vs_lua_check(job, vs_truncate_sizes(job, d, largest, table));
    for (size_t k = 0; k <= d; k++)
        if (table[k] > -INFINITY)
            return 1;
    return 0;
}

/* core.mix_sizes(part, log_weight, mixture): the mixture, or nil for none yet, plus the part. */
static int mix_sizes(lua_State *L)
{
    const vs_matrix part = check_vector(L, 1, VS_ANY_SIZE);
    const double log_weight = luaL_checknumber(L, 2);
    const double *so_far = lua_isnoneornil(L, 3) ? NULL : check_vector(L, 3, part.rows).data;
    vs_job *job = vs_lua_job(L, 0);
    double *mixture = vs_lua_new_matrix(L, part.rows, 1);
    for (size_t k = 0; k < part.rows; k++)
        mixture[k] = so_far ? so_far[k] : -INFINITY;
    vs_lua_check(job, vs_mix_sizes(job, part.rows - 1, part.data, log_weight, mixture));
    return 1;
}

/* core.apply_costs(log_masses, costs) */
static int apply_costs(lua_State *L)
{
    size_t d = 0;
    vs_job *job = vs_lua_job(L, 0);
    double *table = push_copy(L, 1, &d);
    vs_lua_check(job, vs_apply_costs(job, d, check_vector(L, 2, d).data, table));
    return 1;
}

static double *new_vector_field(lua_State *L, const char *name, size_t rows)
{
    double *values = vs_lua_new_matrix(L, rows, 1);
    lua_setfield(L, -2, name);
    return values;
}

/* core.size_distribution(log_masses): { size, probability, cumulative, mean, variance }. */
static int size_distribution(lua_State *L)
{
    const vs_matrix table = check_vector(L, 1, VS_ANY_SIZE);
    vs_job *job = vs_lua_job(L, 0);
    lua_newtable(L);
    double *size = new_vector_field(L, "size", table.rows);
    for (size_t k = 0; k < table.rows; k++)
        size[k] = (double)k;
    vs_size_distribution sizes = {.probability = new_vector_field(L, "probability", table.rows)};
    sizes.cumulative = new_vector_field(L, "cumulative", table.rows);
    vs_lua_check(job, vs_distribute_sizes(job, table.rows - 1, table.data, &sizes));
    vs_lua_set_number(L, "mean", sizes.mean);
    vs_lua_set_number(L, "variance", sizes.variance);
    return 1;
}

/* core.draw_model(stream, cumulative, costs): the indices of its terms. Costs may be nil. */
static int draw_model(lua_State *L)
{
    vs_random *random = vs_lua_check_stream(L, 1);
    const vs_matrix cumulative = check_vector(L, 2, VS_ANY_SIZE);
    const size_t d = cumulative.rows - 1;
    const size_t k = vs_draw_size(random, d, cumulative.data);
    const double *costs = lua_isnoneornil(L, 3) ? NULL : check_vector(L, 3, d).data;
    vs_job *job = vs_lua_job(L, 0);
    size_t *terms = vs_lua_alloc(job, k, sizeof *terms);
    vs_lua_check(job, costs ? vs_draw_costly_subset(job, random, d, costs, k, terms)
                            : vs_draw_subset(job, random, d, k, terms));
    vs_lua_push_indices(L, terms, k);
    return 1;
}

void vs_bind_model_prior(lua_State *L)
{
    static const luaL_Reg functions[] = {{"loss_prior", loss_prior},
                                         {"generalised_beta_prior", generalised_beta_prior},
                                         {"beta_binomial_prior", beta_binomial_prior},
                                         {"gamma_hyperprior", gamma_hyperprior},
                                         {"tabulated_hyperprior", tabulated_hyperprior},
                                         {"spread_sizes", spread_sizes},
                                         {"truncate_sizes", truncate_sizes},
                                         {"mix_sizes", mix_sizes},
                                         {"apply_costs", apply_costs},
                                         {"size_distribution", size_distribution},
                                         {"draw_model", draw_model},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
