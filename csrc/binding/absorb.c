/* Absorbed factors (types: lua/varsel/core/absorb.lua). */
#include "data/absorb/absorb.h"

#include "binding/binding.h"
#include "data/absorb/new_rows.h"

/* The varsel.RowLevels at `index`. */
static vs_row_levels check_levels(lua_State *L, int index, vs_job *job)
{
    luaL_checktype(L, index, LUA_TTABLE);
    vs_row_levels levels = {.rows = vs_lua_size_field(L, index, "rows", 0, INT32_MAX)};
    levels.first_levels = vs_lua_size_field(L, index, "first_levels", 1, INT32_MAX);
    levels.second_levels = vs_lua_size_field(L, index, "second_levels", 1, INT32_MAX);
    size_t count = 0;
    const vs_matrix *codes = vs_lua_columns_field(L, index, "codes", job, levels.rows, &count);
    luaL_argcheck(L, count == 1 || count == 2, index, "not one or two factors");
    const vs_matrix *second = count == 2 ? codes + 1 : NULL;
    vs_lua_check(job, vs_read_levels(job, codes, levels.rows, levels.first_levels, &levels.first));
    vs_lua_check(job,
                 vs_read_levels(job, second, levels.rows, levels.second_levels, &levels.second));
    return levels;
}

typedef struct {
    vs_row_levels levels;
    const vs_matrix *weights;
    vs_cells cells;
} layout;

/* The first argument, with its weights. */
static layout check_layout(lua_State *L, vs_job *job)
{
    layout read = {.levels = check_levels(L, 1, job)};
    size_t count = 0;
    read.weights = vs_lua_columns_field(L, 1, "weights", job, read.levels.rows, &count);
    if (count == 0)
        read.weights = NULL;
    vs_lua_check(job, vs_find_cells(job, &read.levels, read.weights, &read.cells));
    return read;
}

static vs_matrix new_field(lua_State *L, const char *name, size_t rows, size_t columns)
{
    double *values = vs_lua_new_matrix(L, rows, columns);
    lua_setfield(L, -2, name);
    return vs_packed(values, rows, columns);
}

/* core.find_cells(levels): cells */
static int find_cells(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const vs_cells cells = check_layout(L, job).cells;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a failure has raised. */
    const size_t count = cells.start[cells.first_levels];
    const vs_matrix table = vs_packed(vs_lua_new_matrix(L, count, 3), count, 3);
    for (size_t level = 0; level < cells.first_levels; level++)
        for (size_t i = cells.start[level]; i < cells.start[level + 1]; i++) {
            *vs_at(table, i, 0) = (double)level + 1;
            *vs_at(table, i, 1) = (double)cells.second[i] + 1;
            *vs_at(table, i, 2) = cells.weight[i];
        }
    return 1;
}

/* core.absorb(levels, { blocks }, run) */
static int absorb(lua_State *L)
{
    luaL_checktype(L, 2, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, lua_istable(L, 3) ? 3 : 0);
    const layout read = check_layout(L, job);
    vs_absorb_request request = {&read.levels, &read.cells, read.weights, NULL, 0};
    request.columns = vs_lua_columns_field(L, 2, "blocks", job, read.levels.rows, &request.count);

    const size_t all_levels = read.levels.first_levels + read.levels.second_levels;
    vs_absorbed result;
    lua_newtable(L);
    vs_lua_set_size(L, "rank", vs_indicator_rank(&read.cells));
    result.within = new_field(L, "within", read.levels.rows, request.count);
    result.effects = new_field(L, "effects", all_levels, request.count);
    result.spread = new_field(L, "spread", request.count, 1).data;
    vs_lua_check(job, vs_absorb(job, &request, result));
    return 1;
}

/* core.absorb_new_rows(fitted, new, { blocks, effects, with_variances }, run) */
static int absorb_new_rows(lua_State *L)
{
    enum { FITTED = 1, NEW, REQUEST, RUN };
    luaL_checktype(L, REQUEST, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, lua_istable(L, RUN) ? RUN : 0);
    const vs_cells cells = check_layout(L, job).cells;
    vs_row_levels rows = check_levels(L, NEW, job);
    luaL_argcheck(
        L, rows.first_levels == cells.first_levels && rows.second_levels == cells.second_levels,
        NEW, "the levels are not the fit's");
    size_t count = 0;
    size_t effect_count = 0;
    const size_t all_levels = rows.first_levels + rows.second_levels;
    const vs_matrix *columns = vs_lua_columns_field(L, REQUEST, "blocks", job, rows.rows, &count);
    const vs_matrix *effects =
        vs_lua_columns_field(L, REQUEST, "effects", job, all_levels, &effect_count);
    luaL_argcheck(L, count == effect_count, REQUEST, "the columns are not the fit's");

    lua_newtable(L);
    const size_t unconnected = vs_hide_unconnected(&cells, &rows);
    if (unconnected < rows.rows)
        vs_lua_set_size(L, "unconnected", unconnected + 1);
    const vs_matrix within = new_field(L, "within", rows.rows, count);
    for (size_t j = 0; j < count; j++) {
        luaL_argcheck(L, vs_is_packed(effects[j]), REQUEST, "the effects are not packed");
        vs_subtract_effects(&rows, effects[j].data, columns[j], vs_at(within, 0, j));
        vs_lua_check(job, vs_poll(job));
    }
    if (vs_lua_boolean_field(L, REQUEST, "with_variances")) {
        double *variances = new_field(L, "variances", rows.rows, 1).data;
        vs_lua_check(job, vs_level_variances(job, &cells, &rows, variances));
    }
    return 1;
}

void vs_bind_absorb(lua_State *L)
{
    static const luaL_Reg functions[] = {{"find_cells", find_cells},
                                         {"absorb", absorb},
                                         {"absorb_new_rows", absorb_new_rows},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
