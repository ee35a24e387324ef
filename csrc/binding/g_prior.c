#include "binding/g_prior.h"

#include <math.h>

#include "binding/density.h"

/* In the order of vs_g_kind. */
static const char *const KINDS[] = {"fixed",     "empirical_bayes", "criterion",
                                    "robust",    "hyper",           "zellner_siow",
                                    "intrinsic", "tabulated",       NULL};

static double parameter(lua_State *L, int index, const char *name)
{
    const double value = vs_lua_has_field(L, index, name) ? vs_lua_number_field(L, index, name) : 0;
    if (!(value >= 0 && value < INFINITY))
        vs_lua_fail(L, "the coefficient prior's %s is out of range", name);
    return value;
}

static void check_densities(lua_State *L, int index, vs_job *job, vs_g_prior *prior)
{
    const int list = vs_lua_table_field(L, index, "densities");
    prior->density_count = lua_rawlen(L, list);
    if (prior->density_count == 0 && prior->max_columns > 0)
        vs_lua_fail(L, "the coefficient prior has no densities");
    vs_density *densities = vs_lua_alloc(job, prior->density_count, sizeof *densities);
    for (size_t i = 0; i < prior->density_count; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        densities[i] = vs_lua_check_density(L, -1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    prior->densities = densities;
}

/* A test-based prior's n may count events, which columns can outnumber. */
static void read_sizes(lua_State *L, int index, vs_g_prior *prior)
{
    const size_t most = (size_t)1 << 48;
    prior->is_test_based = vs_lua_boolean_field(L, index, "is_test_based");
    prior->n = vs_lua_size_field(L, index, "n", prior->is_test_based ? 1 : 2, most);
    const size_t rows = prior->is_test_based ? most : prior->n;
    prior->k0 = vs_lua_size_field(L, index, "k0", 1, rows - 1);
    prior->max_columns = vs_lua_size_field(L, index, "max_columns", 0, rows - prior->k0 - 1);
}

vs_g_prior vs_lua_check_g_prior(lua_State *L, int index, vs_job *job)
{
    vs_g_prior prior = {.kind = (vs_g_kind)vs_lua_choice_field(L, index, "kind", KINDS),
                        .isa = job->isa};
    read_sizes(L, index, &prior);
    prior.g = parameter(L, index, "g");
    prior.penalty = parameter(L, index, "penalty");
    prior.degrees_ignore_rank = vs_lua_boolean_field(L, index, "degrees_ignore_rank");
    prior.a = parameter(L, index, "a");
    prior.b = parameter(L, index, "b");
    prior.rho = parameter(L, index, "rho");
    prior.scale = parameter(L, index, "scale");
    if (prior.kind == VS_G_TABULATED)
        check_densities(L, index, job, &prior);
    return prior;
}

/* core.log_bayes_factor(prior, k, q) */
static int log_bayes_factor(lua_State *L)
{
    const lua_Integer k = luaL_checkinteger(L, 2);
    const double q = luaL_checknumber(L, 3);
    luaL_argcheck(L, k >= 0 && q > 0 && q <= 1, 2, "out of range");
    const vs_g_prior prior = vs_lua_check_g_prior(L, 1, vs_lua_job(L, 0));
    lua_pushnumber(L, vs_log_bayes_factor(&prior, (size_t)k, 0, q));
    return 1;
}

void vs_bind_g_prior(lua_State *L)
{
    lua_pushcfunction(L, log_bayes_factor);
    lua_setfield(L, -2, "log_bayes_factor");
}
