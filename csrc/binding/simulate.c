/* The steps of varsel.simulate. Each takes a random stream, then a table of fields. */
#include <limits.h>

#include "binding/binding.h"
#include "binding/g_prior.h"
#include "binding/rng.h"
#include "prior/simulate/data.h"
#include "prior/simulate/slopes.h"

enum { STREAM = 1, FIELDS = 2 };

/* core.simulate_columns(stream, { n, d, correlation }) */
static int simulate_columns(lua_State *L)
{
    vs_random *random = vs_lua_check_stream(L, STREAM);
    const size_t n = vs_lua_size_field(L, FIELDS, "n", 1, INT_MAX);
    const size_t d = vs_lua_size_field(L, FIELDS, "d", 0, INT_MAX);
    vs_job *job = vs_lua_job(L, FIELDS);
    const vs_matrix x = vs_packed(vs_lua_new_matrix(L, n, d), n, d);
    if (lua_getfield(L, FIELDS, "correlation") == LUA_TNUMBER) {
        vs_lua_check(job, vs_simulate_chain(job, random, lua_tonumber(L, -1), x));
    } else {
        const vs_matrix correlation = vs_lua_check_matrix(L, -1);
        luaL_argcheck(L, correlation.rows == d && correlation.columns == d, FIELDS, "wrong shape");
        vs_lua_check(job, vs_simulate_correlated(job, random, correlation, x));
    }
    lua_pop(L, 1);
    return 1;
}

/* core.simulate_slopes(stream, { x, terms, g_prior }): without a g-prior, from FBF's prior. */
static int simulate_slopes(lua_State *L)
{
    vs_random *random = vs_lua_check_stream(L, STREAM);
    const vs_matrix x = vs_lua_matrix_field(L, FIELDS, "x", VS_ANY_SIZE, VS_ANY_SIZE);
    vs_job *job = vs_lua_job(L, 0);
    size_t k = 0;
    const size_t *terms =
        vs_lua_indices(L, vs_lua_table_field(L, FIELDS, "terms"), job, x.columns, &k);
    luaL_argcheck(L, k > 0 && x.rows >= 3, FIELDS, "too small");
    if (!vs_lua_has_field(L, FIELDS, "g_prior")) {
        double *slopes = vs_lua_new_matrix(L, k, 1);
        vs_lua_check(job, vs_draw_fbf_prior_slopes(job, random, x, terms, k, slopes));
        return 1;
    }
    const vs_g_prior prior = vs_lua_check_g_prior(L, vs_lua_table_field(L, FIELDS, "g_prior"), job);
    luaL_argcheck(L, k <= prior.max_columns && prior.n == x.rows, FIELDS, "too many terms");
    const double g = vs_draw_prior_g(&prior, k, random);
    double *slopes = vs_lua_new_matrix(L, k, 1);
    vs_lua_check(job, vs_draw_g_prior_slopes(job, random, x, terms, k, g, slopes));
    return 1;
}

/* core.simulate_response(stream, { x, beta, sigma }) */
static int simulate_response(lua_State *L)
{
    vs_random *random = vs_lua_check_stream(L, STREAM);
    const vs_matrix x = vs_lua_matrix_field(L, FIELDS, "x", VS_ANY_SIZE, VS_ANY_SIZE);
    const vs_matrix beta = vs_lua_matrix_field(L, FIELDS, "beta", x.columns, 1);
    const double sigma = vs_lua_number_field(L, FIELDS, "sigma");
    vs_job *job = vs_lua_job(L, FIELDS);
    double *y = vs_lua_new_matrix(L, x.rows, 1);
    vs_lua_check(job, vs_simulate_response(job, random, x, beta.data, sigma, y));
    return 1;
}

void vs_bind_simulate(lua_State *L)
{
    static const luaL_Reg functions[] = {{"simulate_columns", simulate_columns},
                                         {"simulate_slopes", simulate_slopes},
                                         {"simulate_response", simulate_response},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
