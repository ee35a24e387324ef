/* The mechanism under varsel.matrix (lua/varsel/matrix.lua). */
#include <limits.h>
#include <string.h>

#include "binding/binding.h"
#include "math/elementwise.h"
#include "math/linear.h"

static size_t check_size(lua_State *L, int index)
{
    const lua_Integer size = luaL_checkinteger(L, index);
    luaL_argcheck(L, size >= 0 && size <= INT_MAX, index, "out of range");
    return (size_t)size;
}

static size_t check_index(lua_State *L, int index, size_t count)
{
    const size_t position = check_size(L, index) - 1;
    luaL_argcheck(L, position < count, index, "out of range");
    return position;
}

static vs_matrix push_result(lua_State *L, size_t rows, size_t columns)
{
    return vs_packed(vs_lua_new_matrix(L, rows, columns), rows, columns);
}

static int push_copy(lua_State *L, vs_matrix from)
{
    vs_job *job = vs_lua_job(L, 0);
    vs_lua_check(job, vs_copy_matrix(job, from, push_result(L, from.rows, from.columns)));
    return 1;
}

/* core.zeros(rows, columns) */
static int zeros(lua_State *L)
{
    double zero = 0;
    return push_copy(L, vs_repeated(&zero, check_size(L, 1), check_size(L, 2)));
}

/* core.copy(matrix) */
static int copy(lua_State *L)
{
    return push_copy(L, vs_lua_hold_matrix(L, 1));
}

/* core.transpose(matrix) */
static int transpose(lua_State *L)
{
    return push_copy(L, vs_transposed(vs_lua_hold_matrix(L, 1)));
}

/* Reads the row on top of the stack. False unless it is exactly `columns` numbers. */
static bool read_row(lua_State *L, vs_matrix matrix, size_t i)
{
    if (!lua_istable(L, -1) || lua_rawlen(L, -1) != matrix.columns)
        return false;
    for (size_t j = 0; j < matrix.columns; j++) {
        const bool is_number = lua_rawgeti(L, -1, (lua_Integer)j + 1) == LUA_TNUMBER;
        *vs_at(matrix, i, j) = lua_tonumber(L, -1);
        lua_pop(L, 1);
        if (!is_number)
            return false;
    }
    return true;
}

/* core.from_rows(rows, columns): the matrix, or else the number of the first bad row. */
static int from_rows(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const vs_matrix matrix = push_result(L, lua_rawlen(L, 1), check_size(L, 2));
    const size_t rows_per_poll = 1 + VS_POLL_VALUES / (matrix.columns + 1);
    for (size_t i = 0; i < matrix.rows; i++) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        if (!read_row(L, matrix, i)) {
            lua_pushinteger(L, (lua_Integer)i + 1);
            return 1;
        }
        lua_pop(L, 1);
        if ((i + 1) % rows_per_poll == 0)
            vs_lua_poll(L);
    }
    return 1;
}

/* core.from_bytes(bytes, rows, columns) */
static int from_bytes(lua_State *L)
{
    size_t length = 0;
    const char *bytes = luaL_checklstring(L, 1, &length);
    const size_t rows = check_size(L, 2);
    const size_t columns = check_size(L, 3);
    const size_t count = rows * columns;
    luaL_argcheck(L, length % sizeof(double) == 0 && length / sizeof(double) == count, 1,
                  "of the wrong length");
    double *values = vs_lua_new_matrix(L, rows, columns);
    for (size_t i = 0; i < count; i += VS_POLL_VALUES) {
        memcpy(values + i, bytes + i * sizeof *values,
               vs_least(VS_POLL_VALUES, count - i) * sizeof *values);
        vs_lua_poll(L);
    }
    return 1;
}

/* core.to_bytes(matrix) */
static int to_bytes(lua_State *L)
{
    vs_matrix matrix = vs_lua_hold_matrix(L, 1);
    if (!vs_is_packed(matrix)) {
        push_copy(L, matrix);
        matrix = vs_lua_check_matrix(L, -1);
    }
    const size_t length = matrix.rows * matrix.columns * sizeof(double);
    vs_lua_require_room(L, length);
    lua_pushlstring(L, (const char *)matrix.data, length);
    return 1;
}

/* core.row(matrix, i): the row as a sequence. */
static int row(lua_State *L)
{
    lua_settop(L, 2);
    const vs_matrix matrix = vs_lua_hold_matrix(L, 1);
    vs_lua_push_sequence(L, vs_column(vs_transposed(matrix), check_index(L, 2, matrix.rows)));
    return 1;
}

/* core.set(matrix, i, j, value) */
static int set(lua_State *L)
{
    const double value = luaL_checknumber(L, 4);
    const vs_matrix old = vs_lua_hold_matrix(L, 1);
    const size_t i = check_index(L, 2, old.rows);
    const size_t j = check_index(L, 3, old.columns);
    vs_lua_matrix *self = lua_touserdata(L, 1);
    if (self->loan)
        vs_lua_fail(L, "the host lent this matrix, so it is read-only; change its :copy()");
    if (self->shared) {
        push_copy(L, old);
        *self = (vs_lua_matrix){.matrix = vs_lua_check_matrix(L, -1)};
        lua_setiuservalue(L, 1, 1);
    }
    *vs_at(self->matrix, i, j) = value;
    return 0;
}

/* Scripts call `get` and `set` in loops, so these two serve the plain case without entering the Lua
 * half. They hand anything else to the full method, which explains mistakes. */
enum { METHOD_NAME = 1, FULL_METHOD, METATABLE };

static double *plain_place(lua_State *L, bool writing)
{
    const vs_lua_matrix *self = lua_touserdata(L, 1);
    if (!self || !lua_isinteger(L, 2) || !lua_isinteger(L, 3) || !lua_getmetatable(L, 1))
        return NULL;
    const bool is_matrix = lua_rawequal(L, -1, lua_upvalueindex(METATABLE));
    lua_pop(L, 1);
    const size_t i = (size_t)lua_tointeger(L, 2) - 1;
    const size_t j = (size_t)lua_tointeger(L, 3) - 1;
    if (!is_matrix || i >= self->matrix.rows || j >= self->matrix.columns ||
        (writing ? self->shared : self->loan && self->loan->detached))
        return NULL;
    return vs_at(self->matrix, i, j);
}

static int call_full_method(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(FULL_METHOD));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static int quick_get(lua_State *L)
{
    const double *place = plain_place(L, false);
    if (!place)
        return call_full_method(L);
    lua_pushnumber(L, *place);
    return 1;
}

static int quick_set(lua_State *L)
{
    double *place = plain_place(L, true);
    if (!place || lua_type(L, 4) != LUA_TNUMBER)
        return call_full_method(L);
    *place = lua_tonumber(L, 4);
    return 0;
}

/* core.quicken("matrix:get" or "matrix:set", full_method) */
static int quicken(lua_State *L)
{
    static const char *const names[] = {"matrix:get", "matrix:set", NULL};
    const bool is_get = luaL_checkoption(L, METHOD_NAME, NULL, names) == 0;
    lua_settop(L, FULL_METHOD);
    luaL_getmetatable(L, VS_MATRIX);
    lua_pushcclosure(L, is_get ? quick_get : quick_set, METATABLE);
    return 1;
}

/* core.elementwise(operator, a, b): either operand may be a number. */
static int elementwise(lua_State *L)
{
    static const char *const operators[] = {"+", "-", "*", "/", NULL};
    const vs_operation operation = (vs_operation)luaL_checkoption(L, 1, NULL, operators);
    lua_settop(L, 3);
    const bool number_first = lua_type(L, 2) == LUA_TNUMBER;
    const int other_index = number_first ? 2 : 3;
    const vs_matrix matrix = vs_lua_hold_matrix(L, number_first ? 3 : 2);
    double number = lua_tonumber(L, other_index);
    const vs_matrix other = lua_type(L, other_index) == LUA_TNUMBER
                                ? vs_repeated(&number, matrix.rows, matrix.columns)
                                : vs_lua_hold_matrix(L, other_index);
    if (other.rows != matrix.rows || other.columns != matrix.columns)
        vs_lua_fail(L, "the shapes are %I x %I and %I x %I, but %s needs them equal",
                    (lua_Integer)matrix.rows, (lua_Integer)matrix.columns, (lua_Integer)other.rows,
                    (lua_Integer)other.columns, operators[operation]);
    vs_job *job = vs_lua_job(L, 0);
    const vs_matrix result = push_result(L, matrix.rows, matrix.columns);
    vs_lua_check(job, number_first ? vs_elementwise(job, operation, other, matrix, result)
                                   : vs_elementwise(job, operation, matrix, other, result));
    return 1;
}

/* core.multiply(a, b) */
static int multiply(lua_State *L)
{
    lua_settop(L, 2);
    const vs_matrix a = vs_lua_hold_matrix(L, 1);
    const vs_matrix b = vs_lua_hold_matrix(L, 2);
    vs_job *job = vs_lua_threaded_job(L);
    const vs_matrix product = push_result(L, a.rows, a.columns == b.rows ? b.columns : 0);
    vs_lua_check(job, vs_multiply(job, a, b, product));
    return 1;
}

/* core.solve(a, b) */
static int solve(lua_State *L)
{
    lua_settop(L, 2);
    const vs_matrix a = vs_lua_hold_matrix(L, 1);
    const vs_matrix b = vs_lua_hold_matrix(L, 2);
    vs_job *job = vs_lua_threaded_job(L);
    const bool shapes_fit = a.rows == b.rows && a.rows >= a.columns;
    vs_lua_check(job, vs_solve(job, a, b, push_result(L, a.columns, shapes_fit ? b.columns : 0)));
    return 1;
}

/* core.singular_values(matrix): a vector. */
static int singular_values(lua_State *L)
{
    const vs_matrix a = vs_lua_hold_matrix(L, 1);
    vs_job *job = vs_lua_threaded_job(L);
    double *values = vs_lua_new_matrix(L, vs_least(a.rows, a.columns), 1);
    vs_lua_check(job, vs_singular_values(job, a, values));
    return 1;
}

/* core.matrix_metatable(): for the Lua half to fill. */
static int matrix_metatable(lua_State *L)
{
    luaL_getmetatable(L, VS_MATRIX);
    return 1;
}

void vs_bind_matrix(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"zeros", zeros},
        {"copy", copy},
        {"transpose", transpose},
        {"from_rows", from_rows},
        {"from_bytes", from_bytes},
        {"to_bytes", to_bytes},
        {"row", row},
        {"set", set},
        {"quicken", quicken},
        {"elementwise", elementwise},
        {"multiply", multiply},
        {"solve", solve},
        {"singular_values", singular_values},
        {"matrix_metatable", matrix_metatable},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
