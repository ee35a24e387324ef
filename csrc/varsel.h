/* varsel for host applications: Bayesian variable selection as a module for Lua 5.4 and 5.5.
 *
 * The library keeps no global state, so each Lua state may live on its own thread. Apart from
 * luaopen_varsel, no function here raises a Lua error: a failure is a false or NULL result, with
 * the stack as it was. */
#ifndef VARSEL_H
#define VARSEL_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VS_API __attribute__((visibility("default")))

struct lua_State;

/* Pushes the module; use it with luaL_requiref. It needs the base and string libraries, reads no
 * file and sets no global. */
VS_API int luaopen_varsel(struct lua_State *L);

/* Limits hold for a whole state, and scripts can only lower them. A number left at 0 means no
 * limit. Going over one is an ordinary Lua error. */
typedef struct {
    bool allow_files;   /* and the progress bar on standard error */
    size_t max_threads; /* that varsel starts at once */
    size_t max_bytes;   /* of the state's heap and varsel's working memory together */
    double max_seconds; /* of one call from a script */
    /* Asked every few milliseconds of work, on the thread that runs the state. Returning non-zero
     * stops the call with an error. It must not use the Lua state. */
    int (*cancelled)(void *data);
    void *cancelled_data;
} vs_limits;

/* Both work before or after luaopen_varsel, and fail only for lack of memory. A new state allows
 * files and has no other limit. */
VS_API bool vs_get_limits(struct lua_State *L, vs_limits *limits);
VS_API bool vs_set_limits(struct lua_State *L, const vs_limits *limits);

/* Doubles seen as a matrix. Counting from 0, the value in row i and column j is
 * data[i * row_step + j * column_step]. */
typedef struct {
    const double *data;
    size_t rows, columns;
    ptrdiff_t row_step, column_step;
} vs_array;

static inline vs_array vs_row_major(const double *data, size_t rows, size_t columns)
{
    const vs_array array = {data, rows, columns, (ptrdiff_t)columns, 1};
    return array;
}

static inline vs_array vs_column_major(const double *data, size_t rows, size_t columns)
{
    const vs_array array = {data, rows, columns, 1, (ptrdiff_t)rows};
    return array;
}

static inline double vs_array_at(vs_array array, size_t i, size_t j)
{
    return array.data[(ptrdiff_t)i * array.row_step + (ptrdiff_t)j * array.column_step];
}

/* Pushes a read-only matrix that shows the host's array, without a copy. The array must stay
 * valid and unchanged until the loan ends: when Lua has collected every value that uses it, at
 * vs_detach, or at lua_close. Then `release`, unless NULL, is called once; it must not use the Lua
 * state.
 *
 * Fails, without calling `release`, if varsel is not open in this state, memory is short, or the
 * array has no data or 2^31 or more rows or columns. */
VS_API bool vs_lend(struct lua_State *L, vs_array array, void (*release)(void *data), void *data);

/* Ends the loan of the matrix at `index` now. From then on, whatever needs its values raises an
 * error. Fails if that is no lent matrix, or when called back by a computation that may be reading
 * it. Do not call it from a finaliser. */
VS_API bool vs_detach(struct lua_State *L, int index);

/* The values of the matrix at `index`. They are valid until the matrix is collected or set. */
VS_API bool vs_get_matrix(struct lua_State *L, int index, vs_array *values);

/* The named numeric column of the frame at `index`, with NaN for a missing value. It is valid as
 * long as the frame. */
VS_API bool vs_get_column(struct lua_State *L, int index, const char *name, vs_array *values);

/* The text in one row, counted from 0, of a categorical column; valid as long as the frame. NULL
 * for a missing value too. */
VS_API const char *vs_get_text(struct lua_State *L, int index, const char *name, size_t row);

#ifdef __cplusplus
}
#endif

#endif
