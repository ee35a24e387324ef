/* A host's limits and its cancel callback. */
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <cblas.h>

#include "harness.h"

#define LONG_CALL "local a = varsel.matrix(4000, 4000) return a * a"

static void check_still_works(lua_State *L)
{
    run(L, "assert((varsel.matrix{ {1, 2} } * { 3, 4 })[1] == 11)");
}

static void defaults_and_lowering(void)
{
    heap memory;
    vs_limits limits;
    lua_State *L = open_bare_state(&memory);
    CHECK(vs_get_limits(L, &limits) && limits.allow_files && limits.max_bytes == 0);
    CHECK(vs_set_limits(L, &(vs_limits){.allow_files = true, .max_threads = 4}));
    luaL_requiref(L, "varsel", luaopen_varsel, 1);
    expect_error(L, "varsel.limits{ max_threads = 5 }", "max_threads = 5, but the limit is 4");
    run(L, "varsel.limits{ max_threads = 2, max_seconds = 60, allow_files = false }");
    expect_error(L, "varsel.limits{ allow_files = true }", "only lower");
    expect_error(L, "varsel.limits{ max_seconds = 0 }", "above 0");
    expect_error(L, "varsel.limits{ max_seconds = math.huge }", "finite");
    run(L, "varsel.limits().max_threads = 9 assert(varsel.limits().max_threads == 2)");
    CHECK(vs_get_limits(L, &limits));
    CHECK(!limits.allow_files && limits.max_threads == 2 && limits.max_seconds == 60);
    close_state(L, &memory);
}

static void files_off(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    run(L, "fit = varsel.select{ x = { 1, 2, 4 }, y = { 1, 3, 2 } }");
    expect_error(L, "varsel.read_csv 'examples/data/hald.csv'", "allow_files");
    expect_error(L, "varsel.frame{ x = { 1 } }:write_csv 'build/refused'", "allow_files");
    expect_error(L, "varsel.load 'spec/storage/version1/exact.varsel'", "allow_files");
    expect_error(L, "varsel.merge{ 'spec/storage/version1/exact.varsel' }", "allow_files");
    expect_error(L, "fit:save 'build/refused'", "allow_files");
    expect_error(L, "fit:report 'build/refused'", "allow_files");
    expect_error(L, "fit:plot():save 'build/refused'", "allow_files");
    CHECK(access("build/refused", F_OK) != 0);
    CHECK(vs_set_limits(L, &(vs_limits){.allow_files = true}));
    run(L, "assert(varsel.read_csv 'examples/data/hald.csv':rows() == 13)");
    close_state(L, &memory);
}

static void memory_limit(void)
{
    const size_t limit = 20000000;
    heap memory;
    lua_State *L = open_sandbox(&memory);
    CHECK(vs_set_limits(L, &(vs_limits){.max_bytes = limit}));
    expect_error(L, "varsel.matrix(2000, 2000)", "max_bytes = 20000000");
    expect_error(L, "varsel.matrix(1200, 1200):singular_values()", "max_bytes");
    expect_error(L, "varsel.matrix(1000000, 1):column(1)", "max_bytes");
    expect_error(L, "varsel.matrix(1200, 1200):to_table()", "max_bytes");
    run(L, "for _ = 1, 20 do varsel.matrix(1200, 1200) end");
    CHECK(memory.peak <= limit + 4096);
    check_still_works(L);
    close_state(L, &memory);
}

static void time_limit(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    CHECK(vs_set_limits(L, &(vs_limits){.max_seconds = 0.2}));
    expect_error(L, LONG_CALL, "max_seconds");
    check_still_works(L);
    /* Calls from a callback belong to the call that runs it. */
    expect_error(L,
                 "varsel.frame{ x = { 1 } }:filter(function()\n"
                 "  while true do varsel.matrix(1, 1) end\n"
                 "end)",
                 "max_seconds");
    check_still_works(L);
    close_state(L, &memory);
}

typedef struct {
    pthread_t thread;
    double stop_at, last_asked, longest_gap;
    bool stopped;
} watch;

/* Processor time, summed over threads: a busy machine cannot fail the test. */
static double work_done(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void note_gap(watch *self)
{
    const double now = work_done();
    if (now - self->last_asked > self->longest_gap)
        self->longest_gap = now - self->last_asked;
    self->last_asked = now;
}

static int is_cancelled(void *data)
{
    watch *self = data;
    CHECK(pthread_equal(self->thread, pthread_self()));
    if (!self->stopped)
        note_gap(self);
    self->stopped = self->last_asked >= self->stop_at;
    return self->stopped;
}

/* A request waits at most for the longest gap between two questions, and then for the call to
 * unwind. Runs the function on top of the stack, and returns the longer of the two. */
static double cancel_after(lua_State *L, double seconds, const char *name)
{
    lua_gc(L, LUA_GCCOLLECT);
    watch self = {pthread_self(), work_done() + seconds, work_done(), 0, false};
    CHECK(vs_set_limits(L, &(vs_limits){.cancelled = is_cancelled, .cancelled_data = &self}));
    lua_pushvalue(L, -1);
    const int status = lua_pcall(L, 0, 1, 0);
    note_gap(&self);
    if (self.stopped != (status != LUA_OK) ||
        (self.stopped && !strstr(lua_tostring(L, -1), "cancelled by the host")))
        fail("%s: %s", name, status == LUA_OK ? "ignored the request" : lua_tostring(L, -1));
    lua_pop(L, 1);
    CHECK(vs_set_limits(L, &(vs_limits){0}));
    return self.longest_gap;
}

static void prompt_cancelling(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    bool prompt = true;
    openblas_set_num_threads(1); /* its idle threads spin, which would count as work */
    run_file(L, "spec/host/long_operations.lua");
    for (lua_Integer i = 1; lua_rawgeti(L, 1, i) != LUA_TNIL; i++) {
        lua_getfield(L, 2, "name");
        const char *name = lua_tostring(L, 3);
        lua_getfield(L, 2, "prepare");
        call(L, 0, 1);
        cancel_after(L, 0.01, name);
        const double wait = cancel_after(L, 0.5, name);
        printf("     %3.0f ms  %s\n", 1000 * wait, name);
        prompt &= wait < 0.1;
        lua_settop(L, 1);
    }
    CHECK(prompt);
    check_still_works(L);
    close_state(L, &memory);
}

const test LIMIT_TESTS[] = {
    {"scripts can lower limits but not raise them", defaults_and_lowering},
    {"with files off, nothing is read or written", files_off},
    {"max_bytes is an error, after which the state works", memory_limit},
    {"max_seconds is an error, after which the state works", time_limit},
    /* Under a sanitizer its inputs are slow to make, and failed allocations unwind the same way. */
    {SANITIZED ? NULL : "every long operation can be cancelled within 100 ms", prompt_cancelling},
    {NULL, NULL},
};
