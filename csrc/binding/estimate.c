/* What is read from an ensemble: coefficients, their densities, predictions and survival. */
#include <string.h>

#include "binding/ensemble.h"
#include "posterior/estimate/coefficients.h"
#include "posterior/estimate/predict.h"
#include "posterior/estimate/survival.h"

/* The arguments of every function here: (problem, ensemble, request, run). */
enum { PROBLEM = 1, ENSEMBLE, REQUEST, RUN };

typedef struct {
    vs_job *job;
    const vs_ensemble *ensemble;
    vs_units units;
} context;

static context open_context(lua_State *L)
{
    context opened = {.ensemble = vs_lua_check_ensemble(L, ENSEMBLE)};
    luaL_checktype(L, RUN, LUA_TTABLE);
    opened.job = vs_lua_job(L, RUN);
    opened.units = vs_lua_check_units(L, PROBLEM, opened.job, opened.ensemble->columns);
    return opened;
}

static double check_level(lua_State *L)
{
    const double level = vs_lua_number_field(L, REQUEST, "level");
    luaL_argcheck(L, level > 0 && level < 1, REQUEST, "the level is out of range");
    return level;
}

/* A vector to fill, in the table on top of the stack. */
static double *new_field(lua_State *L, const char *name, size_t rows)
{
    double *values = vs_lua_new_matrix(L, rows, 1);
    lua_setfield(L, -2, name);
    return values;
}

static void start_marginals(lua_State *L, const context *with, vs_marginals *marginals)
{
    const vs_matrix inclusion =
        vs_lua_matrix_field(L, REQUEST, "inclusion", with->units.candidates, 1);
    const bool standardise = vs_lua_boolean_field(L, REQUEST, "standardise");
    vs_lua_check(with->job, vs_start_marginals(with->job, with->ensemble, &with->units,
                                               inclusion.data, standardise, marginals));
}

/* core.coefficients(problem, ensemble, { inclusion, standardise, level }, run) */
static int coefficients(lua_State *L)
{
    const context with = open_context(L);
    const double level = check_level(L);
    const size_t count = vs_coefficient_count(&with.units);
    vs_marginals marginals;
    start_marginals(L, &with, &marginals);

    vs_coefficient_table table;
    lua_newtable(L);
    table.mean = new_field(L, "mean", count);
    table.sd = new_field(L, "sd", count);
    table.lower = new_field(L, "lower", count);
    table.upper = new_field(L, "upper", count);
    table.p_positive = new_field(L, "p_positive", count);
    table.conditional_mean = new_field(L, "conditional_mean", count);
    table.conditional_sd = new_field(L, "conditional_sd", count);
    vs_lua_check(with.job, vs_tabulate_coefficients(&marginals, level, &table));
    return 1;
}

/* core.coefficient_density(problem, ensemble, { inclusion, standardise, index, points }, run) */
static int coefficient_density(lua_State *L)
{
    const context with = open_context(L);
    const size_t index =
        vs_lua_size_field(L, REQUEST, "index", 1, vs_coefficient_count(&with.units));
    size_t points = vs_lua_size_field(L, REQUEST, "points", 2, (size_t)1 << 30);
    vs_marginals marginals;
    vs_marginal marginal;
    start_marginals(L, &with, &marginals);
    vs_lua_check(with.job, vs_find_marginal(&marginals, index - 1, &marginal));
    points = marginal.continuous > 0 ? points : 0;
    lua_newtable(L);
    vs_lua_set_number(L, "zero", 1 - marginal.continuous);
    double *x = new_field(L, "x", points);
    double *density = new_field(L, "density", points);
    if (points > 0)
        vs_lua_check(with.job, vs_marginal_density(with.job, &marginal, points, x, density));
    return 1;
}

/* The vector of that name in the request's rows, if it is there. */
static const vs_matrix *optional_vector(lua_State *L, int rows, const char *name, vs_job *job,
                                        size_t count)
{
    if (!vs_lua_has_field(L, rows, name))
        return NULL;
    vs_matrix *vector = vs_lua_alloc(job, 1, sizeof *vector);
    lua_getfield(L, rows, name);
    *vector = vs_lua_check_matrix(L, -1);
    luaL_argcheck(L, vector->rows == count && vector->columns == 1, REQUEST, "wrong shape");
    lua_pop(L, 1);
    return vector;
}

static vs_new_rows check_rows(lua_State *L, const context *with, const char *name)
{
    const int table = vs_lua_table_field(L, REQUEST, name);
    vs_new_rows rows = {.count = vs_lua_size_field(L, table, "rows", 0, (size_t)1 << 48)};
    size_t fixed = 0;
    size_t candidates = 0;
    const vs_matrix *first = vs_lua_columns_field(L, table, "fixed", with->job, rows.count, &fixed);
    const vs_matrix *rest =
        vs_lua_columns_field(L, table, "columns", with->job, rows.count, &candidates);
    luaL_argcheck(L, fixed == with->units.fixed && candidates == with->units.candidates, REQUEST,
                  "the columns are not the fit's");
    vs_matrix *columns = vs_lua_alloc(with->job, fixed + candidates, sizeof *columns);
    memcpy(columns, first, fixed * sizeof *columns);
    memcpy(columns + fixed, rest, candidates * sizeof *columns);
    rows.columns = columns;
    rows.weights = optional_vector(L, table, "weights", with->job, rows.count);
    rows.y = optional_vector(L, table, "y", with->job, rows.count);
    rows.trials = optional_vector(L, table, "trials", with->job, rows.count);
    rows.level_variances = optional_vector(L, table, "level_variances", with->job, rows.count);
    rows.offset = optional_vector(L, table, "offset", with->job, rows.count);
    lua_pop(L, 1);
    return rows;
}

/* core.predict(problem, ensemble, { rows, wanted, link, level }, run) */
static int predict(lua_State *L)
{
    static const char *const WANTED[] = {"none", "mean", "prediction", "density", NULL};
    enum { NOTHING_MORE, OF_MEAN, OF_OBSERVATION, DENSITY };
    static const char *const LINKS[] = {"identity", "logit", "log", NULL};
    const context with = open_context(L);
    const int wanted = vs_lua_choice_field(L, REQUEST, "wanted", WANTED);
    const vs_link link = (vs_link)vs_lua_choice_field(L, REQUEST, "link", LINKS);
    const vs_new_rows rows = check_rows(L, &with, "rows");
    lua_newtable(L);
    double *mean = new_field(L, link == VS_IDENTITY_LINK ? "mean" : "link", rows.count);
    vs_lua_check(with.job, vs_predict_means(with.job, with.ensemble, &with.units, &rows, mean));
    if (wanted == NOTHING_MORE && link == VS_IDENTITY_LINK)
        return 1;
    vs_prediction prediction = {.with_error = wanted > OF_MEAN, .link = link, .mean = mean};
    if (link != VS_IDENTITY_LINK)
        prediction.expected = new_field(L, "mean", rows.count);
    if (wanted == DENSITY) {
        luaL_argcheck(L, rows.y != NULL, REQUEST, "there is no response");
        prediction.log_density = new_field(L, "log_density", rows.count);
    } else if (wanted != NOTHING_MORE) {
        prediction.level = check_level(L);
        prediction.sd = new_field(L, "sd", rows.count);
        prediction.lower = new_field(L, "lower", rows.count);
        prediction.upper = new_field(L, "upper", rows.count);
    }
    vs_lua_check(with.job,
                 vs_predict_spreads(with.job, with.ensemble, &with.units, &rows, &prediction));
    return 1;
}

static vs_follow_up check_follow_up(lua_State *L, const context *with)
{
    vs_follow_up data = {.rows = check_rows(L, with, "follow_up")};
    luaL_argcheck(L, data.rows.y, REQUEST, "not a Cox fit");
    const int table = vs_lua_table_field(L, REQUEST, "follow_up");
    data.time = vs_lua_matrix_field(L, table, "time", data.rows.count, 1).data;
    if (vs_lua_has_field(L, table, "stratum"))
        data.stratum = vs_lua_matrix_field(L, table, "stratum", data.rows.count, 1).data;
    lua_pop(L, 1);
    return data;
}

/* core.expected_events(problem, ensemble, { follow_up }, run) */
static int expected_events(lua_State *L)
{
    const context with = open_context(L);
    const vs_follow_up data = check_follow_up(L, &with);
    double *expected = vs_lua_new_matrix(L, data.rows.count, 1);
    memset(expected, 0, data.rows.count * sizeof *expected);
    vs_lua_check(with.job,
                 vs_add_expected_events(with.job, with.ensemble, &with.units, &data, expected));
    return 1;
}

/* core.survival_curves(problem, ensemble, { follow_up, rows, stratum, times, level }, run) */
static int survival_curves(lua_State *L)
{
    const context with = open_context(L);
    const vs_follow_up data = check_follow_up(L, &with);
    const vs_matrix times = vs_lua_matrix_field(L, REQUEST, "times", VS_ANY_SIZE, 1);
    vs_curves curves = {.rows = check_rows(L, &with, "rows"),
                        .times = times.data,
                        .time_count = times.rows,
                        .level = check_level(L)};
    curves.stratum = vs_lua_matrix_field(L, REQUEST, "stratum", curves.rows.count, 1).data;

    const size_t count = curves.rows.count * times.rows;
    lua_newtable(L);
    curves.row = new_field(L, "row", count);
    curves.time = new_field(L, "time", count);
    curves.mean = new_field(L, "mean", count);
    curves.sd = new_field(L, "sd", count);
    curves.lower = new_field(L, "lower", count);
    curves.upper = new_field(L, "upper", count);
    vs_lua_check(with.job, vs_find_curves(with.job, with.ensemble, &with.units, &data, &curves));
    return 1;
}

void vs_bind_estimate(lua_State *L)
{
    static const luaL_Reg functions[] = {{"coefficients", coefficients},
                                         {"coefficient_density", coefficient_density},
                                         {"predict", predict},
                                         {"expected_events", expected_events},
                                         {"survival_curves", survival_curves},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
