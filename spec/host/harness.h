/* What the C tests share: checks, and sandboxed states whose allocator counts and can fail. */
#ifndef SPEC_HOST_HARNESS_H
#define SPEC_HOST_HARNESS_H

#include <lauxlib.h>
#include <lua.h>

#include "base/job.h"
#include "varsel.h"

#ifndef SANITIZED
#define SANITIZED 0
#endif

/* A failed check ends the process; each test has its own. */
#define CHECK(condition) ((condition) ? (void)0 : fail("%s:%d: %s", __FILE__, __LINE__, #condition))
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Not thread-safe, on purpose: ThreadSanitizer then reports any use from a worker. */
typedef struct {
    size_t bytes, peak;
    size_t allocations;
    size_t fail_from;      /* this allocation and all later ones fail; 0 for none */
    bool counts_only_core; /* `allocations` passes over most of Lua's own */
} heap;

/* A state with the base, coroutine, math, string and table libraries. */
lua_State *open_bare_state(heap *memory);

/* The same with the global `varsel`, and with files off. */
lua_State *open_sandbox(heap *memory);

/* Checks that all memory came back. */
void close_state(lua_State *L, const heap *memory);

/* These fail the test on a Lua error, and leave any results on the stack. */
void call(lua_State *L, int arguments, int results);
void run(lua_State *L, const char *code);
void run_file(lua_State *L, const char *path);

/* The code must raise an error that holds the text. */
void expect_error(lua_State *L, const char *code, const char *text);

/* Runs all of features.lua, and returns a hash of what they gave. */
unsigned long run_features(lua_State *L);
#define FEATURES "spec/host/features.lua"

/* For tests of the core alone: memory from malloc, and no cancelling. */
vs_host plain_host(void);

double seconds_now(void);

typedef struct {
    const char *name;
    void (*run)(void);
} test;

/* Each list ends with a NULL name. */
extern const test ALLOCATION_TESTS[], LIMIT_TESTS[], LOAN_TESTS[], PROCESS_TESTS[];
extern const test DENSE_TESTS[], FAMILY_TESTS[], QUOTA_TESTS[];

#endif
