/* A host application. It keeps a kiln's sensor log in its own array, and lets an analyst's script
 * find the sensors that explain the product's strength. The script runs in a sandbox, under
 * limits; Ctrl-C cancels it; and the program reads the answer back.
 *
 * Usage: kiln SCRIPT */
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <varsel.h>

enum { BATCHES = 400, SENSORS = 36, EXIT_CANCELLED = 130 };

typedef struct {
    double sensors[SENSORS];
    double strength;
} batch;

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): set by a signal handler */
static volatile sig_atomic_t cancel_requested;

/* Bell-shaped about 0: a sum of three draws from a linear congruential generator. */
static double noise(uint64_t *seed)
{
    double sum = -1.5;
    for (int i = 0; i < 3; i++) {
        *seed = *seed * 6364136223846793005U + 1;
        sum += (double)(*seed >> 11) * 0x1p-53;
    }
    return sum;
}

/* A made-up log: neighbouring sensors read alike, and only 3, 7 and 12 matter. */
static void record_log(batch *log)
{
    uint64_t seed = 1;
    for (batch *row = log; row < log + BATCHES; row++) {
        for (int j = 0; j < SENSORS; j++)
            row->sensors[j] = noise(&seed) + (j > 0 ? 0.6 * row->sensors[j - 1] : 0);
        row->strength =
            40 + 2 * row->sensors[2] - row->sensors[6] + row->sensors[11] + noise(&seed);
    }
}

static void request_cancel(int signal_number)
{
    (void)signal_number;
    cancel_requested = 1;
}

/* varsel asks this while it computes. */
static int is_cancelled(void *data)
{
    (void)data;
    return cancel_requested;
}

/* The script's own loops need a hook. */
static void stop_if_cancelled(lua_State *L, lua_Debug *event)
{
    (void)event;
    if (cancel_requested)
        luaL_error(L, "cancelled by the host");
}

static int show_progress(lua_State *L)
{
    (void)fprintf(stderr, "progress: %3.0f%%\n", floor(100 * luaL_checknumber(L, 1)));
    return 0;
}

/* No io, os, package or debug, and nothing that loads code. */
static void open_sandbox(lua_State *L)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {"string", luaopen_string},
                                         {"table", luaopen_table},
                                         {"math", luaopen_math},
                                         {"varsel", luaopen_varsel}};
    static const char *const loaders[] = {"dofile", "load", "loadfile"};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        luaL_requiref(L, libraries[i].name, libraries[i].func, 1);
        lua_pop(L, 1);
    }
    for (size_t i = 0; i < sizeof loaders / sizeof *loaders; i++) {
        lua_pushnil(L);
        lua_setglobal(L, loaders[i]);
    }
    lua_register(L, "show_progress", show_progress);
    lua_sethook(L, stop_if_cancelled, LUA_MASKCOUNT, 10000);
}

/* Lends `columns` doubles of every batch, starting at `first`. */
static void lend(lua_State *L, const char *name, const double *first, size_t columns)
{
    const vs_array array = {first, BATCHES, columns, sizeof(batch) / sizeof(double), 1};
    if (!vs_lend(L, array, NULL, NULL))
        luaL_error(L, "cannot lend %s", name);
    lua_setglobal(L, name);
}

static void print_answer(lua_State *L)
{
    vs_array inclusion;
    if (!vs_get_column(L, -1, "inclusion", &inclusion))
        luaL_error(L, "the script must return a frame with the columns sensor and inclusion");
    for (size_t i = 0; i < inclusion.rows; i++) {
        const char *sensor = vs_get_text(L, -1, "sensor", i);
        if (sensor && vs_array_at(inclusion, i, 0) >= 0.5)
            printf("%s matters, with probability %.3f\n", sensor, vs_array_at(inclusion, i, 0));
    }
}

/* Runs under lua_pcall. Arguments: the log, and the script's path. */
static int analyse(lua_State *L)
{
    const batch *log = lua_touserdata(L, 1);
    const vs_limits limits = {.allow_files = false,
                              .max_threads = 2,
                              .max_bytes = 256 << 20,
                              .max_seconds = 60,
                              .cancelled = is_cancelled};
    if (!vs_set_limits(L, &limits))
        return luaL_error(L, "cannot set the limits");
    open_sandbox(L);
    lend(L, "sensors", log->sensors, SENSORS);
    lend(L, "strength", &log->strength, 1);
    if (luaL_loadfilex(L, lua_touserdata(L, 2), "t") != LUA_OK)
        return lua_error(L);
    lua_call(L, 0, 1);
    print_answer(L);
    return 0;
}

int main(int count, char **arguments)
{
    batch log[BATCHES];
    lua_State *L = count == 2 ? luaL_newstate() : NULL;
    if (!L) {
        (void)fputs(count == 2 ? "kiln: not enough memory\n" : "usage: kiln SCRIPT\n", stderr);
        return EXIT_FAILURE;
    }
    record_log(log);
    (void)sigaction(SIGINT, &(struct sigaction){.sa_handler = request_cancel}, NULL);
    lua_pushcfunction(L, analyse);
    lua_pushlightuserdata(L, log);
    lua_pushlightuserdata(L, arguments[1]);
    const int status = lua_pcall(L, 2, 0, 0);
    if (status != LUA_OK)
        (void)fprintf(stderr, "kiln: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "failed");
    lua_close(L); /* ends the loans, before the log goes */
    return status == LUA_OK ? EXIT_SUCCESS : cancel_requested ? EXIT_CANCELLED : EXIT_FAILURE;
}
