/* Exact relations among columns (data/relations.h). */
#include "data/relations.h"

#include <math.h>

#include "binding/binding.h"

static void push_relation(lua_State *L, const vs_relation *relation)
{
    lua_newtable(L);
    vs_lua_push_indices(L, relation->columns, relation->count);
    lua_setfield(L, -2, "columns");
    vs_lua_push_sequence(L, vs_packed(relation->coefficients, relation->count, 1));
    lua_setfield(L, -2, "coefficients");
    vs_lua_set_number(L, "residual", relation->residual);
}

/* core.find_relations{ rows, blocks, errors }: the relations, and the columns' lengths. */
static int find_relations(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const size_t rows = vs_lua_size_field(L, 1, "rows", 1, VS_ANY_SIZE);
    size_t count = 0;
    const vs_matrix *columns = vs_lua_columns_field(L, 1, "blocks", job, rows, &count);
    const vs_matrix errors = vs_lua_matrix_field(L, 1, "errors", count, 1);
    vs_relations found;
    vs_lua_check(job, vs_find_relations(job, columns, count, errors.data, &found));

    vs_lua_new_sequence(L, found.count);
    for (size_t i = 0; i < found.count; i++) {
        push_relation(L, &found.relations[i]);
        vs_lua_append(L, i);
    }
    vs_lua_push_sequence(L, vs_packed(found.lengths, count, 1));
    return 2;
}

/* The relation on top of the stack, which must be among so many columns. */
static vs_relation check_relation(lua_State *L, vs_job *job, size_t columns)
{
    const int index = lua_gettop(L);
    luaL_checktype(L, index, LUA_TTABLE);
    vs_relation relation = {.constant = vs_lua_number_field(L, index, "constant"),
                            .scale = vs_lua_number_field(L, index, "scale"),
                            .residual = vs_lua_number_field(L, index, "residual")};
    const int numbers = vs_lua_table_field(L, index, "columns");
    relation.columns = vs_lua_indices(L, numbers, job, columns, &relation.count);
    relation.coefficients = vs_lua_alloc(job, relation.count, sizeof(double));
    const int coefficients = vs_lua_table_field(L, index, "coefficients");
    for (size_t j = 0; j < relation.count; j++) {
        lua_rawgeti(L, coefficients, (lua_Integer)j + 1);
        relation.coefficients[j] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    lua_settop(L, index);
    return relation;
}

/* core.find_broken_rows{ rows, blocks, relations }: nothing if every row obeys every relation.
 * Otherwise the first row that does not, the number of a relation that it breaks, and a vector of
 * the rows' numbers with NaN for each such row. */
static int find_broken_rows(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const size_t rows = vs_lua_size_field(L, 1, "rows", 0, VS_ANY_SIZE);
    size_t count = 0;
    const vs_matrix *columns = vs_lua_columns_field(L, 1, "blocks", job, rows, &count);
    size_t *broken = vs_lua_alloc(job, rows, sizeof *broken);
    const int relations = vs_lua_table_field(L, 1, "relations");
    for (size_t r = 1; lua_rawgeti(L, relations, (lua_Integer)r) != LUA_TNIL; r++) {
        const vs_relation relation = check_relation(L, job, count);
        vs_lua_check(job, vs_mark_broken_rows(job, &relation, columns, r, broken));
        vs_free(job, relation.coefficients);
        vs_free(job, relation.columns);
        lua_pop(L, 1);
    }

    size_t first = 0;
    while (first < rows && broken[first] == 0)
        first++;
    if (first == rows)
        return 0;
    lua_pushinteger(L, (lua_Integer)first + 1);
    lua_pushinteger(L, (lua_Integer)broken[first]);
    double *numbers = vs_lua_new_matrix(L, rows, 1);
    for (size_t i = 0; i < rows; i++)
        numbers[i] = broken[i] == 0 ? (double)i + 1 : NAN;
    return 3;
}

void vs_bind_relations(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"find_relations", find_relations},
        {"find_broken_rows", find_broken_rows},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
