#include "data/clusters/clusters.h"

#include "binding/ensemble.h"
#include "binding/reduce.h"

/* The parts of the reduction at argument 2 that the jackknife reads. */
static vs_reduction check_reduction(lua_State *L, vs_job *job, vs_units units)
{
    const size_t p = units.candidates;
    const int table = vs_lua_table_field(L, 2, "reduction");
    vs_reduction reduction = {.z = vs_lua_matrix_field(L, table, "z", VS_ANY_SIZE, p + 1),
                              .length = (double *)units.length,
                              .centre = (double *)units.centre,
                              .k0 = units.null_factor.rows,
                              .kept_fixed = (size_t *)units.kept_fixed,
                              .null_factor = units.null_factor,
                              .projection = units.projection,
                              .q_floor = vs_lua_number_field(L, table, "q_floor")};
    const int list = vs_lua_table_field(L, table, "dependencies");
    vs_rank *rank = &reduction.rank;
    rank->count = lua_rawlen(L, list);
    rank->dependencies = vs_lua_alloc(job, rank->count, sizeof *rank->dependencies);
    for (size_t i = 0; i < rank->count; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        rank->dependencies[i].column = vs_lua_size_field(L, lua_gettop(L), "column", 1, p) - 1;
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
    return reduction;
}

static void set_matrix(lua_State *L, const char *name, vs_matrix matrix)
{
    vs_lua_set_matrix(L, name, matrix.data, matrix.rows, matrix.columns);
}

static void set_lone_columns(lua_State *L, const bool *is_lone, size_t columns)
{
    lua_newtable(L);
    size_t count = 0;
    for (size_t j = 0; j < columns; j++)
        if (is_lone[j]) {
            lua_pushinteger(L, (lua_Integer)j + 1);
            vs_lua_append(L, count++);
        }
    lua_setfield(L, -2, "lone");
}

static void set_spreads(lua_State *L, const vs_units *units)
{
    double *spread = vs_lua_new_matrix(L, vs_coefficient_count(units), 1);
    for (size_t j = 0; j < vs_coefficient_count(units); j++)
        spread[j] = vs_relative_spread(units, j);
    lua_setfield(L, -2, "spread");
}

/* core.reduce_clusters(data, request, run) */
static int reduce_clusters(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, lua_istable(L, 3) ? 3 : 0);
    vs_matrix weights;
    const vs_data data = vs_lua_check_data(L, job, &weights);
    const vs_units units = vs_lua_check_units(L, 2, job, data.candidates);
    const vs_reduction reduction = check_reduction(L, job, units);
    size_t columns = 0;
    const int terms = vs_lua_table_field(L, 2, "term_of");
    const vs_clustered_data given = {
        .data = &data,
        .reduction = &reduction,
        .term_of = vs_lua_indices(L, terms, job, data.candidates, &columns),
        .clusters = {.codes = vs_lua_matrix_field(L, 2, "codes", data.rows, 1),
                     .count = vs_lua_size_field(L, 2, "count", 2, data.rows)},
        .absorbed_rank = vs_lua_size_field(L, 2, "absorbed_rank", 0, data.rows - 1),
        .nested_levels = vs_lua_size_field(L, 2, "nested_levels", 0, 2 * data.rows),
        .has_unit_variance = vs_lua_boolean_field(L, 2, "has_unit_variance")};
    luaL_argcheck(L, units.fixed == data.fixed && columns == data.candidates, 2, "of other data");
    vs_clustered result;
    vs_lua_check(job, vs_reduce_clusters(job, &given, &result));

    lua_newtable(L);
    set_matrix(L, "z", result.z);
    set_matrix(L, "row_z", result.row_z);
    set_matrix(L, "null_factor", result.null_factor);
    set_matrix(L, "projection", result.projection);
    vs_lua_set_matrix(L, "length", result.length, columns + 1, 1);
    set_spreads(L, &units);
    set_lone_columns(L, result.is_lone, columns);
    lua_pushboolean(L, result.has_lone_null);
    lua_setfield(L, -2, "has_lone_null");
    return 1;
}

void vs_bind_clusters(lua_State *L)
{
    lua_pushcfunction(L, reduce_clusters);
    lua_setfield(L, -2, "reduce_clusters");
}
