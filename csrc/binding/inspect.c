/* Questions about the values of matrices, for checking loaded fits and the parts of a merge. */
#include <math.h>

#include "binding/binding.h"
#include "math/householder.h"

/* core.extremes(matrix): the least and the greatest of the values that are not NaN, whether those
 * are all whole, and whether any is NaN. */
static int extremes(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const vs_matrix matrix = vs_lua_check_matrix(L, 1);
    double least = INFINITY;
    double greatest = -INFINITY;
    bool whole = true;
    bool missing = false;
    for (size_t j = 0; j < matrix.columns && matrix.rows > 0; j++)
        for (size_t i = 0; i < matrix.rows; i++) {
            const double value = *vs_at(matrix, i, j);
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
            missing |= isnan(value);
            whole = whole && !(value > floor(value));
            if (i % VS_POLL_VALUES == 0)
                vs_lua_check(job, vs_poll(job));
        }
    lua_pushnumber(L, least);
    lua_pushnumber(L, greatest);
    lua_pushboolean(L, whole);
    lua_pushboolean(L, missing);
    return 4;
}

/* core.has_unit_columns(matrix): whether the last column has length 1, and each other 1 or 0. */
static int has_unit_columns(lua_State *L)
{
    const double tolerance = 1e-6;
    vs_job *job = vs_lua_job(L, 0);
    const vs_matrix matrix = vs_lua_check_matrix(L, 1);
    bool valid = matrix.rows > 0 && vs_is_packed(matrix);
    for (size_t j = 0; j < matrix.columns && valid; j++) {
        const double *column = vs_at(matrix, 0, j);
        const double square = vs_dot(column, column, matrix.rows);
        valid = fabs(square - 1) <= tolerance || (square == 0 && j + 1 < matrix.columns);
        vs_lua_check(job, vs_poll(job));
    }
    lua_pushboolean(L, valid);
    return 1;
}

static bool agree(double a, double b, double tolerance)
{
    return a == b || (isfinite(a - b) && fabs(a - b) <= tolerance * (1 + fabs(a)));
}

/* core.first_difference{ rows, a, b, tolerance }: the column and row where two lists of blocks
 * first differ by more than tolerance (1 + |a|); nothing if they do not. */
static int first_difference(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const size_t rows = vs_lua_size_field(L, 1, "rows", 0, VS_ANY_SIZE);
    const double tolerance = vs_lua_number_field(L, 1, "tolerance");
    size_t count = 0;
    size_t other_count = 0;
    const vs_matrix *a = vs_lua_columns_field(L, 1, "a", job, rows, &count);
    const vs_matrix *b = vs_lua_columns_field(L, 1, "b", job, rows, &other_count);
    luaL_argcheck(L, count == other_count, 1, "the shapes differ");
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i < rows; i++) {
            if (!agree(*vs_at(a[j], i, 0), *vs_at(b[j], i, 0), tolerance)) {
                lua_pushinteger(L, (lua_Integer)j + 1);
                lua_pushinteger(L, (lua_Integer)i + 1);
                return 2;
            }
            if (i % VS_POLL_VALUES == 0)
                vs_lua_check(job, vs_poll(job));
        }
    return 0;
}

void vs_bind_inspect(lua_State *L)
{
    static const luaL_Reg functions[] = {{"extremes", extremes},
                                         {"has_unit_columns", has_unit_columns},
                                         {"first_difference", first_difference},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
