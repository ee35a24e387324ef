/* Living in someone else's process: its globals, threads, forks and locale. */
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cblas.h>
#include <lualib.h>

#include "harness.h"

#define THREADED "spec/host/threaded.lua"

/* The linker sends pthread_create here (--wrap), so that it can be counted and refused. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cppcoreguidelines-avoid-non-const-global-variables) */
typedef int create_thread(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
create_thread __real_pthread_create, __wrap_pthread_create;
static atomic_int threads_asked, threads_allowed = 1 << 30;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *data)
{
    if (threads_asked++ >= threads_allowed)
        return EAGAIN;
    return __real_pthread_create(thread, attributes, start, data);
}
/* NOLINTEND(bugprone-reserved-identifier,cppcoreguidelines-avoid-non-const-global-variables) */

static unsigned long features_in_new_state(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    const unsigned long hash = run_features(L);
    close_state(L, &memory);
    return hash;
}

static void no_globals(void)
{
    heap memory;
    lua_State *L = open_bare_state(&memory);
    CHECK(vs_set_limits(L, &(vs_limits){.allow_files = false}));
    run(L, "local before = {} for name in pairs(_G) do before[name] = true end\n"
           "return function()\n"
           "  for name in pairs(_G) do assert(before[name] or name == 'varsel', name) end\n"
           "end");
    luaL_requiref(L, "varsel", luaopen_varsel, 1);
    lua_pop(L, 1);
    run_features(L);
    call(L, 0, 0);
    close_state(L, &memory);
}

/* Leaves the result of threaded.lua on the stack, and returns how many threads it asked for. */
static int run_threaded(lua_State *L, int allowed)
{
    threads_asked = 0;
    threads_allowed = allowed;
    run_file(L, THREADED);
    CHECK(lua_isstring(L, -1));
    return threads_asked;
}

static void refused_threads(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    const int wanted = run_threaded(L, 1 << 30);
    CHECK(wanted >= 4);
    /* None, then part of the first team, then ever later teams. */
    for (int allowed = 0; allowed < wanted; allowed = 2 * allowed + 1) {
        CHECK(run_threaded(L, allowed) > allowed);
        CHECK(lua_rawequal(L, 1, 2));
        lua_pop(L, 1);
    }
    close_state(L, &memory);
}

static void limited_threads(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    const int unlimited = run_threaded(L, 1 << 30);
    CHECK(vs_set_limits(L, &(vs_limits){.max_threads = 2}));
    CHECK(run_threaded(L, 1 << 30) < unlimited);
    CHECK(vs_set_limits(L, &(vs_limits){.max_threads = 1}));
    CHECK(run_threaded(L, 1 << 30) == 0);
    CHECK(lua_rawequal(L, 1, 2) && lua_rawequal(L, 1, 3));
    close_state(L, &memory);
}

static unsigned long everything_in_new_state(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    unsigned long hash = run_features(L);
    run_file(L, THREADED);
    for (const char *text = lua_tostring(L, -1); *text; text++)
        hash = 1000003 * hash + (unsigned char)*text;
    close_state(L, &memory);
    return hash;
}

static void blas_setting(void)
{
    openblas_set_num_threads(1);
    const unsigned long on_one = everything_in_new_state();
    openblas_set_num_threads(8);
    const int setting = openblas_get_num_threads();
    CHECK(everything_in_new_state() == on_one);
    CHECK(openblas_get_num_threads() == setting);
}

static void *run_state(void *hash)
{
    *(unsigned long *)hash = everything_in_new_state();
    return NULL;
}

static void states_side_by_side(void)
{
    enum { STATES = SANITIZED ? 2 : 8 };
    pthread_t threads[STATES];
    unsigned long hashes[STATES];
    for (int i = 0; i < STATES; i++)
        CHECK(pthread_create(&threads[i], NULL, run_state, &hashes[i]) == 0);
    for (int i = 0; i < STATES; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    const unsigned long alone = everything_in_new_state();
    for (int i = 0; i < STATES; i++)
        CHECK(hashes[i] == alone);
}

static void after_fork(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    const unsigned long before = run_features(L);
    run_file(L, THREADED);
    const pid_t child = fork();
    CHECK(child >= 0);
    alarm(120);
    run_file(L, THREADED);
    CHECK(lua_rawequal(L, 1, 2) && run_features(L) == before);
    close_state(L, &memory);
    int status = 0;
    CHECK(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
}

/* lua_close unloads a module that came from `require`, so nothing of it may still be running. */
static void unloading(void)
{
    for (int cycle = 0; cycle < 3; cycle++) {
        heap memory;
        lua_State *L = open_bare_state(&memory);
        luaL_requiref(L, "package", luaopen_package, 1);
        run(L, "varsel = require 'varsel'");
        run_file(L, THREADED);
        CHECK(lua_isstring(L, -1));
        close_state(L, &memory);
    }
}

/* The Makefile compiles the locale into $TEST_LOCALES. LOCPATH names that folder only for a moment,
 * since glibc's newlocale leaks a copy of it. */
static void german_locale(void)
{
    const unsigned long plain = features_in_new_state();
    /* NOLINTBEGIN(concurrency-mt-unsafe): one thread */
    const char *folder = getenv("TEST_LOCALES");
    CHECK(folder && setenv("LOCPATH", folder, 1) == 0);
    CHECK(setlocale(LC_ALL, "de_DE.UTF-8"));
    CHECK(unsetenv("LOCPATH") == 0);
    /* NOLINTEND(concurrency-mt-unsafe) */
    CHECK(strtod("3,25", NULL) == 3.25);
    CHECK(features_in_new_state() == plain);
}

static void inside_coroutines(void)
{
    heap memory;
    lua_State *L = open_sandbox(&memory);
    run(L, "for _, feature in ipairs(dofile '" FEATURES "') do\n"
           "  assert(coroutine.wrap(feature.run)() == feature.run(), feature.name)\n"
           "end\n"
           "local threaded = loadfile '" THREADED "'\n"
           "assert(coroutine.wrap(threaded)() == threaded())");
    close_state(L, &memory);
}

const test PROCESS_TESTS[] = {
    {"a sandbox gains no global", no_globals},
    {"threads that cannot start do not change the answer", refused_threads},
    {"max_threads limits threads and does not change the answer", limited_threads},
    {"the host's BLAS setting changes no bit, and stays as it was", blas_setting},
    {"states on threads of their own agree with one alone", states_side_by_side},
    {"parent and child both work after fork", after_fork},
    {"the shared module unloads cleanly after using threads", unloading},
    {"a German locale changes nothing", german_locale},
    {"every feature works inside a coroutine", inside_coroutines},
    {NULL, NULL},
};
