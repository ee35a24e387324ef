#include "binding/reduce.h"

#include <string.h>

static vs_matrix vector_field(lua_State *L, const char *name, size_t rows)
{
    lua_getfield(L, 1, name);
    const vs_matrix vector = vs_lua_check_matrix(L, -1);
    if (vector.columns != 1 || (rows != VS_ANY_SIZE && vector.rows != rows))
        vs_lua_fail(L, "%s has the wrong shape", name);
    lua_pop(L, 1);
    return vector;
}

vs_data vs_lua_check_data(lua_State *L, vs_job *job, vs_matrix *weights)
{
    const vs_matrix y = vector_field(L, "y", VS_ANY_SIZE);
    vs_data data = {.rows = y.rows};
    const vs_matrix *fixed = vs_lua_columns_field(L, 1, "fixed", job, y.rows, &data.fixed);
    const vs_matrix *candidates =
        vs_lua_columns_field(L, 1, "columns", job, y.rows, &data.candidates);
    vs_matrix *columns = vs_lua_alloc(job, data.fixed + data.candidates + 1, sizeof *columns);
    memcpy(columns, fixed, data.fixed * sizeof *columns);
    memcpy(columns + data.fixed, candidates, data.candidates * sizeof *columns);
    columns[data.fixed + data.candidates] = y;
    data.columns = columns;
    if (vs_lua_has_field(L, 1, "weights")) {
        *weights = vector_field(L, "weights", y.rows);
        data.weights = weights;
    }
    if (vs_lua_has_field(L, 1, "absorbed_spread")) {
        const size_t count = data.fixed + data.candidates + 1;
        data.absorbed_spread = vs_lua_matrix_field(L, 1, "absorbed_spread", count, 1).data;
    }
    return data;
}

static void set_rank(lua_State *L, const vs_rank *rank, size_t columns)
{
    vs_lua_set_matrix(L, "min_pivot", rank->min_pivot, columns, 1);
    lua_newtable(L);
    for (size_t j = 0, count = 0; j < columns; j++)
        if (rank->min_pivot[j] == 1) {
            lua_pushinteger(L, (lua_Integer)j + 1);
            lua_rawseti(L, -2, (lua_Integer)++count);
        }
    lua_setfield(L, -2, "constant");
    lua_newtable(L);
    for (size_t i = 0; i < rank->count; i++) {
        lua_newtable(L);
        vs_lua_set_size(L, "column", rank->dependencies[i].column + 1);
        vs_lua_push_indices(L, rank->dependencies[i].partners, rank->dependencies[i].count);
        lua_setfield(L, -2, "partners");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "dependencies");
}

/* The matrix that holds z is on top of the stack. */
static void push_reduction(lua_State *L, const vs_data *data, size_t n, const vs_reduction *result)
{
    const size_t k0 = result->k0;
    const size_t p = data->candidates;
    lua_newtable(L);
    vs_lua_push_view(L, -2, result->z);
    lua_setfield(L, -2, "z");
    vs_lua_set_size(L, "n", n);
    vs_lua_set_size(L, "k0", k0);
    vs_lua_set_number(L, "q_floor", result->q_floor);
    vs_lua_set_matrix(L, "length", result->length, p + 1, 1);
    vs_lua_set_matrix(L, "centre", result->centre, data->fixed + p + 1, 1);
    vs_lua_set_matrix(L, "null_factor", result->null_factor.data, k0, k0);
    vs_lua_set_matrix(L, "projection", result->projection.data, k0, p + 1);
    vs_lua_push_indices(L, result->kept_fixed, k0 - 1);
    lua_setfield(L, -2, "kept_fixed");
    set_rank(L, &result->rank, p);
}

/* core.reduce(design, run) */
static int reduce(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, lua_istable(L, 2) ? 2 : 0);
    vs_matrix weights;
    const vs_data data = vs_lua_check_data(L, job, &weights);
    vs_matrix space = vs_reduction_space(&data);
    space.data = vs_lua_new_matrix(L, space.rows, space.columns);
    vs_reduction result;
    vs_lua_check(job, vs_reduce(job, &data, space, &result));
    push_reduction(L, &data, data.rows, &result);
    return 1;
}

/* core.reduce_root(data, run) */
static int reduce_root(lua_State *L)
{
    static const char *const RANK_RULES[] = {"full", "listed", "unlisted", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, lua_istable(L, 2) ? 2 : 0);
    vs_matrix weights;
    const vs_data root = vs_lua_check_data(L, job, &weights);
    const size_t columns = root.fixed + root.candidates + 1;
    const vs_root_origin origin = {
        .n = vs_lua_size_field(L, 1, "n", root.rows + 1, (size_t)1 << 48),
        .centre = vs_lua_matrix_field(L, 1, "centre", columns, 1).data,
        .rounding = vs_lua_number_field(L, 1, "rounding"),
        .q_floor = vs_lua_number_field(L, 1, "q_floor"),
        .rank = (vs_rank_rule)vs_lua_choice_field(L, 1, "rank", RANK_RULES)};
    double *values = vs_lua_new_matrix(L, root.rows + 1, columns + 1);
    const vs_matrix space = vs_packed(values, root.rows + 1, columns + 1);
    vs_reduction result;
    vs_lua_check(job, vs_reduce_root(job, &root, origin, space, &result));
    push_reduction(L, &root, origin.n, &result);
    return 1;
}

void vs_bind_reduce(lua_State *L)
{
    lua_pushcfunction(L, reduce);
    lua_setfield(L, -2, "reduce");
    lua_pushcfunction(L, reduce_root);
    lua_setfield(L, -2, "reduce_root");
}
