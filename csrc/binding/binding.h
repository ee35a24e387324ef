/* What the files of the binding share. Each file adds its functions to the table `varsel.core`,
 * which only the Lua half sees. */
#ifndef VS_BINDING_BINDING_H
#define VS_BINDING_BINDING_H

#include <stdio.h>

#include <lauxlib.h>
#include <lua.h>

#include "base/job.h"
#include "math/matrix.h"
#include "varsel.h"

/* state.c: what varsel keeps per Lua state, in its registry. */

typedef struct {
    vs_limits limits;
    double call_started;    /* the script's call into varsel; kept only under max_seconds */
    size_t job_bytes;       /* held by all jobs: a callback can start another */
    int callbacks;          /* jobs now waiting for Lua code or the host to return */
    size_t processor_quota; /* as last read */
    double quota_expires;
} vs_lua_state;

vs_lua_state *vs_lua_get_state(lua_State *L);

/* Whether `bytes` more fit under max_bytes. Collects no garbage and never raises. */
bool vs_lua_has_room(lua_State *L, const vs_lua_state *state, size_t bytes);

/* Raises unless `bytes` more fit, after collecting garbage if need be. */
void vs_lua_require_room(lua_State *L, size_t bytes);
_Noreturn void vs_lua_fail_for_room(lua_State *L);

/* error.c */

/* The chunk names of the Lua half start with this. */
#define VS_CHUNK_PREFIX "=[varsel] "

/* Raises "script.lua:12: varsel.select: message", for the script's line and the public function
 * that it called. The format is lua_pushfstring's. */
_Noreturn void vs_lua_fail(lua_State *L, const char *format, ...);

/* Replaces the function on top of the stack by its public form, which errors call `name`. */
void vs_lua_make_public(lua_State *L, const char *name);

/* job.c */

/* Pushes a job that is released when the running C function returns or raises. The table at
 * `options`, unless that is 0, may hold `threads`, `instruction_set` and `progress`. */
vs_job *vs_lua_job(lua_State *L, int options);

/* A job without options has one thread. This one has the default number. */
vs_job *vs_lua_threaded_job(lua_State *L);

/* Raises the job's failure, unless `status` is VS_OK. */
void vs_lua_check(vs_job *job, vs_status status);

/* Raises if the host or the user wants the running call to stop. For loops that have no job. */
void vs_lua_poll(lua_State *L);
enum { VS_POLL_VALUES = 1 << 16 }; /* that may move to or from Lua between polls */

/* vs_alloc that raises on failure. */
void *vs_lua_alloc(vs_job *job, size_t count, size_t size);

/* storage.c: matrices as Lua values. A vector is a matrix of one column. */

#define VS_MATRIX "varsel.matrix"

/* Memory that a host lent. It lives in the userdata that the matrices hold as their owner. */
typedef struct {
    bool detached;
    void (*release)(void *data);
    void *data;
    const vs_lua_state *state;
} vs_loan;

typedef struct {
    vs_matrix matrix;
    bool shared;   /* others rely on these values, so a write must copy them first */
    vs_loan *loan; /* NULL when the values are varsel's own */
} vs_lua_matrix;   /* user value 1 owns the values; nil when they follow this header */

/* Pushes a packed matrix whose values the caller must fill. */
double *vs_lua_new_matrix(lua_State *L, size_t rows, size_t columns);

/* Replaces the userdata on top of the stack by a matrix whose values that userdata owns. */
void vs_lua_wrap_matrix(lua_State *L, vs_lua_matrix header);

/* Pushes a packed copy of `values`. */
void vs_lua_push_matrix(lua_State *L, const double *values, size_t rows, size_t columns);

/* Pushes a matrix that shows `part` of the one at `index`, and never sees it change. */
void vs_lua_push_view(lua_State *L, int index, vs_matrix part);

/* The matrix at `index`; raises if it is none, or was detached. */
vs_matrix vs_lua_check_matrix(lua_State *L, int index);

/* The same for a user's own matrix, whose `set` may replace its values from inside a callback:
 * also pushes what keeps the present ones alive. */
vs_matrix vs_lua_hold_matrix(lua_State *L, int index);

/* Pushes the first column of `vector` as a sequence. */
void vs_lua_push_sequence(lua_State *L, vs_matrix vector);

/* fields.c: checked fields of the table at `index`. What they return lives as long as the field,
 * or the job. The checks guard memory, against a damaged saved fit for instance; messages about
 * users' mistakes come from the Lua half. */

#define VS_ANY_SIZE ((size_t)-1)

bool vs_lua_has_field(lua_State *L, int index, const char *name);
bool vs_lua_boolean_field(lua_State *L, int index, const char *name);
double vs_lua_number_field(lua_State *L, int index, const char *name);
lua_Integer vs_lua_integer_field(lua_State *L, int index, const char *name);
size_t vs_lua_size_field(lua_State *L, int index, const char *name, size_t low, size_t high);
int vs_lua_choice_field(lua_State *L, int index, const char *name, const char *const choices[]);

/* Pushes the field, which must be a table, and returns its index. */
int vs_lua_table_field(lua_State *L, int index, const char *name);

/* A packed matrix of the given shape; either size may be VS_ANY_SIZE. */
vs_matrix vs_lua_matrix_field(lua_State *L, int index, const char *name, size_t rows,
                              size_t columns);

/* The sequence of integers from 1 to `limit` at `index`, counted from 0. */
size_t *vs_lua_indices(lua_State *L, int index, vs_job *job, size_t limit, size_t *count);

/* The columns of a sequence of matrices of `rows` rows each, as one list of vectors. */
vs_matrix *vs_lua_columns_field(lua_State *L, int index, const char *name, vs_job *job, size_t rows,
                                size_t *count);

/* Set a field of the table on top of the stack. */
void vs_lua_set_number(lua_State *L, const char *name, double value);
void vs_lua_set_size(lua_State *L, const char *name, size_t value);
void vs_lua_set_matrix(lua_State *L, const char *name, const double *values, size_t rows,
                       size_t columns);

/* Pushes a table for `count` values, which must fit under max_bytes. */
void vs_lua_new_sequence(lua_State *L, size_t count);

/* Pops a value into the sequence below it, which holds `count` so far. Polls now and then. */
void vs_lua_append(lua_State *L, size_t count);

/* Pushes a sequence of the indices, counted from 1. */
void vs_lua_push_indices(lua_State *L, const size_t *indices, size_t count);

/* files.c */

/* Pushes a file open for reading, which is closed when the running C function ends. */
FILE *vs_lua_open_file(lua_State *L, const char *path);

/* Writes a file's contents without raising. Returns 0, an errno, or VS_WRITER_STOPPED if it has a
 * failure of its own to raise afterwards. */
typedef int vs_file_writer(void *data, int descriptor);
enum { VS_WRITER_STOPPED = -1 };

/* Unless the writer returns 0, the old file stays. Devices, pipes and open descriptors are
 * appended to. */
void vs_lua_write_file(lua_State *L, const char *path, vs_file_writer *writer, void *data);

/* Returns 0 or an errno. */
int vs_write_all(int descriptor, const char *bytes, size_t length);

/* Each adds its file's functions to the table on top of the stack. */
void vs_bind_absorb(lua_State *L);
void vs_bind_adequacy(lua_State *L);
void vs_bind_archive(lua_State *L);
void vs_bind_inspect(lua_State *L);
void vs_bind_merge(lua_State *L);
void vs_bind_set(lua_State *L);
void vs_bind_clusters(lua_State *L);
void vs_bind_columns(lua_State *L);
void vs_bind_text(lua_State *L);
void vs_bind_credible(lua_State *L);
void vs_bind_csv(lua_State *L);
void vs_bind_density(lua_State *L);
void vs_bind_effective_prior(lua_State *L);
void vs_bind_exact(lua_State *L);
void vs_bind_models(lua_State *L);
void vs_bind_ensemble(lua_State *L);
void vs_bind_error(lua_State *L);
void vs_bind_estimate(lua_State *L);
void vs_bind_files(lua_State *L);
void vs_bind_g_prior(lua_State *L);
void vs_bind_job(lua_State *L);
void vs_bind_likelihood(lua_State *L);
void vs_bind_loan(lua_State *L);
void vs_bind_matrix(lua_State *L);
void vs_bind_model_prior(lua_State *L);
void vs_bind_object(lua_State *L);
void vs_bind_reduce(lua_State *L);
void vs_bind_relations(lua_State *L);
void vs_bind_rng(lua_State *L);
void vs_bind_sample(lua_State *L);
void vs_bind_chains(lua_State *L);
void vs_bind_simulate(lua_State *L);
void vs_bind_spans(lua_State *L);
void vs_bind_special(lua_State *L);
void vs_bind_state(lua_State *L);
void vs_bind_storage(lua_State *L);
void vs_bind_summary(lua_State *L);

#endif
