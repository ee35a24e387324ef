#include "binding/likelihood.h"

#include <stdint.h>

#include "binding/ensemble.h"
#include "binding/reduce.h"
#include "family/cox/risk_sets.h"
#include "family/cox/sandwich.h"
#include "family/glm/glm.h"
#include "family/glm/negative_binomial.h"
#include "family/glm/null_model.h"
#include "family/glm/standardise.h"

/* In the order of vs_likelihood_kind. */
static const char *const FAMILIES[] = {"binomial", "poisson", "negative_binomial", "cox", NULL};

static const double *optional_vector(lua_State *L, int index, const char *name, size_t rows)
{
    if (!vs_lua_has_field(L, index, name))
        return NULL;
    return vs_lua_matrix_field(L, index, name, rows, 1).data;
}

vs_likelihood_kind vs_lua_likelihood_field(lua_State *L, int index)
{
    return (vs_likelihood_kind)vs_lua_choice_field(L, index, "family", FAMILIES);
}

static vs_observations check_observations(lua_State *L, int index)
{
    const vs_matrix y = vs_lua_matrix_field(L, index, "y", VS_ANY_SIZE, 1);
    vs_observations observed = {.kind = vs_lua_likelihood_field(L, index),
                                .count = y.rows,
                                .y = y.data,
                                .weights = optional_vector(L, index, "weights", y.rows),
                                .offset = optional_vector(L, index, "offset", y.rows),
                                .stratum = optional_vector(L, index, "stratum", y.rows)};
    if (observed.kind == VS_COX)
        observed.time = vs_lua_matrix_field(L, index, "time", y.rows, 1).data;
    if (observed.count == 0)
        vs_lua_fail(L, "the likelihood has no rows");
    return observed;
}

static vs_standard_columns check_columns(lua_State *L, int index, size_t rows, size_t k0,
                                         size_t candidates)
{
    const size_t count = k0 + candidates;
    return (vs_standard_columns){
        .values = vs_lua_matrix_field(L, index, "columns", vs_padded_rows(rows), count),
        .extent = vs_lua_matrix_field(L, index, "extent", count, 1).data,
        .k0 = k0};
}

/* The part of a reduction that concerns units. */
static vs_reduction reduction_of(vs_units units)
{
    return (vs_reduction){.length = (double *)units.length,
                          .centre = (double *)units.centre,
                          .k0 = units.null_factor.rows,
                          .kept_fixed = (size_t *)units.kept_fixed,
                          .null_factor = units.null_factor,
                          .projection = units.projection};
}

const vs_family *vs_lua_check_glm(lua_State *L, int index, vs_job *job, const vs_g_prior *prior,
                                  size_t candidates)
{
    const vs_units units = vs_lua_check_units(L, index, job, candidates);
    const vs_reduction reduction = reduction_of(units);
    if (reduction.k0 != prior->k0)
        vs_lua_fail(L, "the problem's data are damaged");

    const int rows = vs_lua_table_field(L, vs_lua_table_field(L, index, "reduction"), "rows");
    vs_glm_source source = {.observed = check_observations(L, rows),
                            .reduction = &reduction,
                            .fixed = units.fixed,
                            .prior = prior};
    source.columns = check_columns(L, rows, source.observed.count, reduction.k0, candidates);
    lua_pop(L, 2);
    return vs_glm_family(job, &source);
}

/* Pushes a packed matrix that starts where the widest vectors load quickest. */
static vs_matrix push_aligned_matrix(lua_State *L, size_t rows, size_t columns)
{
    double *memory = vs_lua_new_matrix(L, rows * columns + VS_MAX_LANES, 1);
    const size_t past = (uintptr_t)memory / sizeof(double) % VS_MAX_LANES;
    const vs_matrix aligned = vs_packed(memory + VS_MAX_LANES - past, rows, columns);
    vs_lua_push_view(L, -1, aligned);
    lua_remove(L, -2);
    return aligned;
}

/* core.standardise(data, { reduction }, run): columns, extent */
static int standardise(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, lua_istable(L, 3) ? 3 : 0);
    vs_matrix weights;
    const vs_data data = vs_lua_check_data(L, job, &weights);
    const vs_units units = vs_lua_check_units(L, 2, job, data.candidates);
    luaL_argcheck(L, units.fixed == data.fixed, 2, "the reduction is of other data");
    const vs_reduction reduction = reduction_of(units);

    const size_t count = reduction.k0 + data.candidates;
    const vs_matrix values = push_aligned_matrix(L, vs_padded_rows(data.rows), count);
    double *extent = vs_lua_new_matrix(L, count, 1);
    vs_lua_check(job, vs_standardise_columns(job, &data, &reduction, values, extent));
    return 2;
}

/* core.working_problem(rows, k0, run): weights, response, the null model's loss, coefficients and
 * alpha */
static int working_problem(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const lua_Integer k0 = luaL_checkinteger(L, 2);
    luaL_argcheck(L, k0 >= 1, 2, "out of range");
    vs_job *job = vs_lua_job(L, lua_istable(L, 3) ? 3 : 0);
    const vs_observations observed = check_observations(L, 1);
    const vs_standard_columns columns = check_columns(L, 1, observed.count, (size_t)k0, 0);

    vs_rows rows;
    vs_null_model null;
    vs_lua_check(job, vs_rows_start(job, &observed, columns, &rows));
    vs_lua_check(job, vs_fit_null_model(job, &rows, &null));
    double *weights = vs_lua_new_matrix(L, observed.count, 1);
    double *response = vs_lua_new_matrix(L, observed.count, 1);
    vs_lua_check(job, vs_working_problem(job, &rows, &null, observed.count, weights, response));
    lua_pushnumber(L, null.least_loss);
    double *coefficients = vs_lua_new_matrix(L, (size_t)k0, 1);
    const size_t first = vs_first_null_column(&rows);
    for (size_t j = 0; j < (size_t)k0; j++)
        coefficients[j] = j < first ? 0 : null.finite.coefficients[j - first];
    lua_pushnumber(L, rows.likelihood->has_dispersion ? vs_alpha_of(&rows, null.finite.dispersion)
                                                      : 0);
    return 5;
}

static vs_observations check_survival(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const vs_observations observed = check_observations(L, 1);
    luaL_argcheck(L, observed.kind == VS_COX, 1, "not survival data");
    return observed;
}

/* core.order_by_risk(observations): row numbers */
static int order_by_risk(lua_State *L)
{
    const vs_observations observed = check_survival(L);
    vs_job *job = vs_lua_job(L, 0);
    size_t *order = NULL;
    size_t count = 0;
    vs_lua_check(job, vs_order_by_risk(job, &observed, &order, &count));
    double *numbers = vs_lua_new_matrix(L, count, 1);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (double)order[i] + 1;
    return 1;
}

/* core.level_strata(observations, block) */
static int level_strata(lua_State *L)
{
    const vs_observations observed = check_survival(L);
    const vs_matrix block = vs_lua_check_matrix(L, 2);
    luaL_argcheck(L, block.rows == observed.count && vs_is_packed(block), 2, "wrong shape");
    double *column = vs_lua_new_matrix(L, block.rows, block.columns);
    for (size_t j = 0; j < block.columns; j++, column += block.rows) {
        for (size_t i = 0; i < block.rows; i++)
            column[i] = *vs_at(block, i, j);
        vs_level_strata(&observed, column);
        vs_lua_poll(L);
    }
    return 1;
}

/* core.cox_sandwich(observations, request): columns, response, weights, codes */
static int cox_sandwich(lua_State *L)
{
    const vs_observations observed = check_survival(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const size_t count = observed.count;
    const double *predictor = vs_lua_matrix_field(L, 2, "predictor", vs_padded_rows(count), 1).data;
    const double *codes = vs_lua_matrix_field(L, 2, "codes", count, 1).data;
    size_t width = 0;
    const vs_matrix *columns = vs_lua_columns_field(L, 2, "blocks", job, count, &width);

    const size_t rows = vs_cox_sandwich_rows(&observed);
    vs_cox_sandwich result = {.columns = vs_packed(vs_lua_new_matrix(L, rows, width), rows, width)};
    result.response = vs_lua_new_matrix(L, rows, 1);
    result.weights = vs_lua_new_matrix(L, rows, 1);
    result.codes = vs_lua_new_matrix(L, rows, 1);
    vs_lua_check(job, vs_make_cox_sandwich(job, &observed, predictor, columns, codes, result));
    return 4;
}

void vs_bind_likelihood(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"standardise", standardise},     {"working_problem", working_problem},
        {"order_by_risk", order_by_risk}, {"level_strata", level_strata},
        {"cox_sandwich", cox_sandwich},   {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
