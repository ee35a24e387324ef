#include "data/summary/summary.h"

#include "binding/binding.h"

static const size_t MOST_ROWS = (size_t)1 << 48;

static const char *const FAULT_NAMES[] = {
    [VS_SUMMARY_NOT_FINITE] = "not_finite", [VS_SUMMARY_ASYMMETRIC] = "asymmetric",
    [VS_SUMMARY_TOO_LARGE] = "too_large",   [VS_SUMMARY_INDEFINITE] = "indefinite",
    [VS_SUMMARY_SINGULAR] = "singular",     [VS_SUMMARY_HIGH_RANK] = "high_rank",
    [VS_SUMMARY_FLIPPED] = "flipped",       [VS_SUMMARY_CONTRADICTS] = "contradicts",
    [VS_SUMMARY_STRAINED] = "strained"};

/* The request's `matrix`, which is a list of blocks of columns, and its vector of `values`. */
static vs_symmetric check_matrix(lua_State *L, vs_job *job, const double **values)
{
    const vs_matrix vector = vs_lua_matrix_field(L, 1, "values", VS_ANY_SIZE, 1);
    vs_symmetric matrix = {0};
    matrix.columns = vs_lua_columns_field(L, 1, "matrix", job, vector.rows, &matrix.order);
    if (matrix.order != vector.rows || matrix.order == 0)
        vs_lua_fail(L, "the matrix has the wrong shape");
    *values = vector.data;
    return matrix;
}

static size_t check_n(lua_State *L)
{
    return vs_lua_size_field(L, 1, "n", 3, MOST_ROWS);
}

static void set_fault(lua_State *L, vs_summary_fault fault)
{
    if (fault.kind == VS_SUMMARY_SOUND)
        return;
    lua_pushstring(L, FAULT_NAMES[fault.kind]);
    lua_setfield(L, -2, "fault");
    vs_lua_set_size(L, "row", fault.row + 1);
    vs_lua_set_size(L, "column", fault.column + 1);
}

static void set_suspects(lua_State *L, const vs_score_verdict *verdict)
{
    lua_newtable(L);
    for (size_t i = 0; i < verdict->count; i++) {
        const vs_suspect *suspect = &verdict->suspects[i];
        lua_newtable(L);
        vs_lua_set_size(L, "variable", suspect->variable + 1);
        vs_lua_set_number(L, "predicted", suspect->predicted);
        vs_lua_set_number(L, "sd", suspect->sd);
        vs_lua_set_number(L, "log_odds", suspect->log_odds);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "suspects");
}

static int push_root(lua_State *L, vs_job *job, const vs_root *root)
{
    lua_newtable(L);
    set_fault(L, root->fault);
    set_suspects(L, &root->verdict);
    if (root->fault.kind != VS_SUMMARY_SOUND)
        return 1;
    const size_t columns = root->factor.r.columns + 1;
    double *values = vs_lua_new_matrix(L, root->rows, columns);
    vs_lua_check(job, vs_write_root(job, root, vs_packed(values, root->rows, columns)));
    lua_setfield(L, -2, "root");
    vs_lua_set_size(L, "n", root->n);
    vs_lua_set_size(L, "rank", root->factor.r.rows);
    vs_lua_set_number(L, "entry_error", root->entry_error);
    vs_lua_set_number(L, "rounding", root->rounding);
    vs_lua_set_number(L, "q_floor", root->q_floor);
    return 1;
}

/* core.root_of_z_scores(request) */
static int root_of_z_scores(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_threaded_job(L);
    const double *z = NULL;
    const vs_symmetric matrix = check_matrix(L, job, &z);
    const vs_z_scores study = {.z = z,
                               .n = check_n(L),
                               .panel = vs_lua_size_field(L, 1, "panel", 0, MOST_ROWS),
                               .trusts_signs = vs_lua_boolean_field(L, 1, "trusts_signs")};
    vs_root root;
    vs_lua_check(job, vs_root_of_z_scores(job, matrix, study, &root));
    return push_root(L, job, &root);
}

/* core.root_of_cross_products(request) */
static int root_of_cross_products(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_threaded_job(L);
    const double *xty = NULL;
    const vs_symmetric matrix = check_matrix(L, job, &xty);
    const double yty = vs_lua_number_field(L, 1, "yty");
    vs_root root;
    vs_lua_check(job, vs_root_of_cross_products(job, matrix, xty, yty, check_n(L), &root));
    return push_root(L, job, &root);
}

/* core.root_of_estimates(request) */
static int root_of_estimates(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_threaded_job(L);
    const double *estimates = NULL;
    const vs_symmetric matrix = check_matrix(L, job, &estimates);
    const double df = vs_lua_number_field(L, 1, "df");
    const size_t side = matrix.order + 1;
    lua_newtable(L);
    const vs_matrix values = vs_packed(vs_lua_new_matrix(L, side, side), side, side);
    vs_summary_fault fault;
    vs_lua_check(job, vs_root_of_estimates(job, matrix, estimates, df, values, &fault));
    lua_setfield(L, -2, "root");
    set_fault(L, fault);
    return 1;
}

void vs_bind_summary(lua_State *L)
{
    static const luaL_Reg functions[] = {{"root_of_z_scores", root_of_z_scores},
                                         {"root_of_cross_products", root_of_cross_products},
                                         {"root_of_estimates", root_of_estimates},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
