/* The mechanism under frames and designs (data/columns.h). */
#include <math.h>

#include "binding/binding.h"
#include "binding/text.h"
#include "data/columns.h"
#include "data/order.h"
#include "data/spline.h"
#include "math/elementwise.h"

static const char *const KINDS[] = {"missing",  "present", "infinite",   "not finite",
                                    "negative", "zero",    "fractional", NULL};

static vs_matrix hold_vector(lua_State *L, int index)
{
    const vs_matrix vector = vs_lua_hold_matrix(L, index);
    luaL_argcheck(L, vector.columns == 1, index, "not a vector");
    return vector;
}

/* core.find_value(blocks, kind): the block, row and column of the first such value, or nothing. */
static int find_value(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const vs_value_kind kind = (vs_value_kind)luaL_checkoption(L, 2, NULL, KINDS);
    vs_job *job = vs_lua_job(L, 0);
    size_t unpolled = 0;
    for (lua_Integer b = 1; lua_rawgeti(L, 1, b) != LUA_TNIL; b++) {
        const vs_matrix block = vs_lua_hold_matrix(L, -1);
        bool ruled_out = false;
        vs_lua_check(job, vs_rule_out_value(job, block, kind, &ruled_out));
        for (size_t j = 0, row = 0; j < block.columns && !ruled_out; j++) {
            vs_lua_check(job, vs_find_value(job, vs_column(block, j), kind, &row));
            if (row < block.rows) {
                lua_pushinteger(L, b);
                lua_pushinteger(L, (lua_Integer)row + 1);
                lua_pushinteger(L, (lua_Integer)j + 1);
                return 3;
            }
            if ((unpolled += block.rows + 1) > VS_POLL_VALUES) {
                vs_lua_check(job, vs_poll(job));
                unpolled = 0;
            }
        }
        lua_pop(L, 2);
    }
    return 0;
}

static size_t count_unmarked(const bool *marks, size_t rows)
{
    size_t count = 0;
    for (size_t i = 0; i < rows; i++)
        count += !marks[i];
    return count;
}

/* core.complete_rows{ rows, blocks, weights }: the numbers of the rows that have no missing value
 * and no zero weight, and the count of those with a missing value. */
static int complete_rows(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const size_t rows = vs_lua_size_field(L, 1, "rows", 0, VS_ANY_SIZE);
    size_t count = 0;
    const vs_matrix *columns = vs_lua_columns_field(L, 1, "blocks", job, rows, &count);
    bool *left_out = vs_lua_alloc(job, rows, sizeof *left_out);
    for (size_t j = 0; j < count; j++)
        vs_lua_check(job, vs_mark_rows(job, columns[j], VS_MISSING, left_out));
    const size_t incomplete = rows - count_unmarked(left_out, rows);
    columns = vs_lua_columns_field(L, 1, "weights", job, rows, &count);
    for (size_t j = 0; j < count; j++)
        vs_lua_check(job, vs_mark_rows(job, columns[j], VS_ZERO, left_out));
    double *numbers = vs_lua_new_matrix(L, count_unmarked(left_out, rows), 1);
    for (size_t i = 0; i < rows; i++)
        if (!left_out[i])
            *numbers++ = (double)i + 1;
    lua_pushinteger(L, (lua_Integer)incomplete);
    return 2;
}

/* core.take_rows(matrix, numbers) */
static int take_rows(lua_State *L)
{
    lua_settop(L, 2);
    const vs_matrix from = vs_lua_hold_matrix(L, 1);
    const vs_matrix numbers = hold_vector(L, 2);
    vs_job *job = vs_lua_job(L, 0);
    vs_lua_check(
        job, vs_take_rows(job, from, numbers, vs_lua_new_matrix(L, numbers.rows, from.columns)));
    return 1;
}

/* core.tally(codes, levels): a sequence of counts. */
static int tally(lua_State *L)
{
    const size_t levels = (size_t)luaL_checkinteger(L, 2);
    const vs_matrix codes = hold_vector(L, 1);
    vs_job *job = vs_lua_job(L, 0);
    double *counts = vs_lua_alloc(job, levels, sizeof *counts);
    vs_lua_check(job, vs_tally(job, codes, levels, counts));
    vs_lua_push_sequence(L, vs_packed(counts, levels, 1));
    return 1;
}

/* core.factorise(vector): codes, and the sequence of the numbers that they stand for. */
static int factorise(lua_State *L)
{
    const vs_matrix vector = hold_vector(L, 1);
    vs_job *job = vs_lua_job(L, 0);
    vs_matrix distinct = {0};
    vs_lua_check(job, vs_factorise(job, vector, vs_lua_new_matrix(L, vector.rows, 1), &distinct));
    vs_lua_push_sequence(L, distinct);
    return 2;
}

/* core.order(vector or strings, descending): the row numbers in order, as a vector. */
static int order(lua_State *L)
{
    const bool descending = lua_toboolean(L, 2);
    lua_settop(L, 1);
    vs_job *job = vs_lua_job(L, 0);
    size_t *positions = NULL;
    size_t count = 0;
    if (lua_istable(L, 1)) {
        const vs_text *texts = vs_lua_texts(L, 1, job, &count);
        vs_lua_check(job, vs_order_texts(job, texts, count, &positions));
    } else {
        const vs_matrix vector = hold_vector(L, 1);
        count = vector.rows;
        vs_lua_check(job, vs_order_numbers(job, vector, descending, &positions));
    }
    double *numbers = vs_lua_new_matrix(L, count, 1);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (double)positions[i] + 1;
    return 1;
}

static vs_matrix hold_operand(lua_State *L, int index, double *number, size_t rows)
{
    *number = lua_tonumber(L, index);
    const vs_matrix operand =
        lua_type(L, index) == LUA_TNUMBER ? vs_repeated(number, rows, 1) : hold_vector(L, index);
    luaL_argcheck(L, operand.rows == rows, index, "of the wrong length");
    return operand;
}

/* core.transform(name, rows, a, b): a function of each value of a, or a^b. Either operand may be a
 * number. */
static int transform(lua_State *L)
{
    static const char *const names[] = {"^",   "log",  "log2", "log10", "log1p",
                                        "exp", "sqrt", "abs",  NULL};
    static double (*const functions[])(double) = {NULL, log, log2, log10, log1p, exp, sqrt, fabs};
    const int choice = luaL_checkoption(L, 1, NULL, names);
    const size_t rows = (size_t)luaL_checkinteger(L, 2);
    lua_settop(L, 4);
    double numbers[2];
    const vs_matrix a = hold_operand(L, 3, &numbers[0], rows);
    const vs_matrix b = choice == 0 ? hold_operand(L, 4, &numbers[1], rows) : a;
    vs_job *job = vs_lua_job(L, 0);
    double *result = vs_lua_new_matrix(L, rows, 1);
    vs_lua_check(job, choice == 0 ? vs_power(job, a, b, result)
                                  : vs_map(job, functions[choice], a, result));
    return 1;
}

/* core.compare("<", "<=" or "==", rows, a, b): 1 or 0 in each row. Either operand may be a number.
 */
static int compare(lua_State *L)
{
    static const char *const names[] = {"<", "<=", "==", NULL};
    const vs_comparison comparison = (vs_comparison)luaL_checkoption(L, 1, NULL, names);
    const size_t rows = (size_t)luaL_checkinteger(L, 2);
    lua_settop(L, 4);
    double numbers[2];
    const vs_matrix a = hold_operand(L, 3, &numbers[0], rows);
    const vs_matrix b = hold_operand(L, 4, &numbers[1], rows);
    vs_job *job = vs_lua_job(L, 0);
    vs_lua_check(job, vs_compare(job, comparison, a, b, vs_lua_new_matrix(L, rows, 1)));
    return 1;
}

/* core.natural_spline(vector, knots): the basis, with a column fewer than there are knots. */
static int natural_spline(lua_State *L)
{
    lua_settop(L, 2);
    const vs_matrix x = hold_vector(L, 1);
    const vs_matrix knots = hold_vector(L, 2);
    luaL_argcheck(L, knots.rows >= 2, 2, "too few knots");
    vs_job *job = vs_lua_job(L, 0);
    vs_lua_check(job,
                 vs_natural_spline(job, x, knots, vs_lua_new_matrix(L, x.rows, knots.rows - 1)));
    return 1;
}

/* core.join_columns{ rows, blocks }: the blocks side by side, as one matrix. */
static int join_columns(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const size_t rows = vs_lua_size_field(L, 1, "rows", 0, VS_ANY_SIZE);
    size_t count = 0;
    const vs_matrix *columns = vs_lua_columns_field(L, 1, "blocks", job, rows, &count);
    const vs_matrix joined = vs_packed(vs_lua_new_matrix(L, rows, count), rows, count);
    for (size_t j = 0; j < count; j++)
        vs_lua_check(job, vs_copy_matrix(job, columns[j], vs_column(joined, j)));
    return 1;
}

/* Multiplies `product` by what `pick` takes of a variable: one of several columns, the indicator of
 * a level, or for 0 the variable itself. */
static void multiply_by_pick(lua_State *L, vs_job *job, vs_matrix variable, double pick,
                             double *product)
{
    if (variable.columns != 1) {
        if (!(pick >= 1 && pick <= (double)variable.columns))
            vs_lua_fail(L, "a term asks for a column that its basis lacks");
        variable = vs_column(variable, (size_t)pick - 1);
        pick = 0;
    }
    vs_lua_check(job, vs_multiply_column(job, variable, pick, product));
}

/* core.expand{ rows, variables, picks }: a term's columns. Each row of the matrix `picks` makes
 * one: the product over the variables of what it picks of each. */
static int expand(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const size_t rows = vs_lua_size_field(L, 1, "rows", 0, VS_ANY_SIZE);
    const int variables = vs_lua_table_field(L, 1, "variables");
    const size_t count = lua_rawlen(L, variables);
    const vs_matrix picks = vs_lua_matrix_field(L, 1, "picks", VS_ANY_SIZE, count);
    double *product = vs_lua_new_matrix(L, rows, picks.rows);
    for (size_t j = 0; j < picks.rows; j++, product += rows) {
        for (size_t i = 0; i < rows; i++)
            product[i] = 1;
        for (size_t v = 0; v < count; v++) {
            lua_rawgeti(L, variables, (lua_Integer)v + 1);
            const vs_matrix variable = vs_lua_hold_matrix(L, -1);
            luaL_argcheck(L, variable.rows == rows, 1, "a variable of the wrong length");
            multiply_by_pick(L, job, variable, *vs_at(picks, j, v), product);
            lua_pop(L, 2);
        }
    }
    return 1;
}

/* core.all_numbers(values): whether the sequence holds nothing else. */
static int all_numbers(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const lua_Integer count = (lua_Integer)lua_rawlen(L, 1);
    lua_Integer i = 1;
    for (; i <= count && lua_rawgeti(L, 1, i) == LUA_TNUMBER; i++) {
        lua_pop(L, 1);
        if (i % VS_POLL_VALUES == 0)
            vs_lua_poll(L);
    }
    lua_pushboolean(L, i > count);
    return 1;
}

/* core.records({ rows, columns }, names, first, count): `count` rows from `first` on, each as a
 * table from names to numbers. */
static int records(lua_State *L)
{
    luaL_checktype(L, 2, LUA_TTABLE);
    const size_t first = (size_t)luaL_checkinteger(L, 3) - 1;
    const size_t count = (size_t)luaL_checkinteger(L, 4);
    const size_t rows = vs_lua_size_field(L, 1, "rows", 0, VS_ANY_SIZE);
    luaL_argcheck(L, first <= rows && count <= rows - first, 4, "no such rows");
    size_t width = 0;
    const vs_matrix *columns =
        vs_lua_columns_field(L, 1, "columns", vs_lua_job(L, 0), rows, &width);
    vs_lua_new_sequence(L, count);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, (int)width);
        for (size_t j = 0; j < width; j++) {
            lua_rawgeti(L, 2, (lua_Integer)j + 1);
            lua_pushnumber(L, *vs_at(columns[j], first + i, 0));
            lua_rawset(L, -3);
        }
        vs_lua_append(L, i);
    }
    return 1;
}

void vs_bind_columns(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"find_value", find_value},
        {"complete_rows", complete_rows},
        {"take_rows", take_rows},
        {"tally", tally},
        {"factorise", factorise},
        {"order", order},
        {"transform", transform},
        {"compare", compare},
        {"natural_spline", natural_spline},
        {"join_columns", join_columns},
        {"expand", expand},
        {"all_numbers", all_numbers},
        {"records", records},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
