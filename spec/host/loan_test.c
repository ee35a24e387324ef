/* A host's own arrays going in, and results coming out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static const double BY_ROW[] = {1, 2, 3, 4, 5, 6}, BY_COLUMN[] = {1, 4, 2, 5, 3, 6};

static void count_release(void *count)
{
    ++*(int *)count;
}

static void lend_as(lua_State *L, const char *name, vs_array array, int *releases)
{
    CHECK(vs_lend(L, array, releases ? count_release : NULL, releases));
    lua_setglobal(L, name);
}

static void any_layout(void)
{
    static const double padded[] = {1, 0, 2, 0, 3, 0, 0, 4, 0, 5, 0, 6};
    static const double backwards[] = {6, 5, 4, 3, 2, 1};
    const vs_array layouts[] = {vs_row_major(BY_ROW, 2, 3),
                                vs_column_major(BY_COLUMN, 2, 3),
                                {padded, 2, 3, 7, 2},
                                {backwards + 5, 2, 3, -3, -1}};
    heap memory;
    lua_State *L = open_sandbox(&memory);
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        lend_as(L, "lent", layouts[i], NULL);
        run(L,
            "local own = varsel.matrix{ {1, 2, 3}, {4, 5, 6} }\n"
            "assert(lent:to_bytes() == own:to_bytes() and lent:row(2)[3] == 6)\n"
            "assert((lent * own:transpose()):to_bytes() == string.pack('dddd', 14, 32, 32, 77))\n"
            "assert((own:transpose() * lent):get(3, 2) == 36 and (lent - own):get(2, 1) == 0)\n"
            "assert(lent:singular_values()[2] == own:singular_values()[2])");
        expect_error(L, "lent:set(1, 1, 0)", "read-only");
        run(L, "lent:copy():set(1, 1, 0) return lent");
        vs_array seen;
        CHECK(vs_get_matrix(L, -1, &seen) && seen.data == layouts[i].data);
    }
    close_state(L, &memory);
}

static void released_once(void)
{
    heap memory;
    int collected = 0, detached = 0, closed = 0;
    lua_State *L = open_sandbox(&memory);
    lend_as(L, "collected", vs_row_major(BY_ROW, 6, 1), &collected);
    lend_as(L, "detached", vs_row_major(BY_ROW, 6, 1), &detached);
    lend_as(L, "closed", vs_row_major(BY_ROW, 6, 1), &closed);
    run(L, "frame = varsel.frame{ x = collected } collected = nil collectgarbage()\n"
           "assert(frame:column 'x'[6] == 6)");
    CHECK(collected == 0);
    run(L, "frame = varsel.frame{ x = detached } collectgarbage() return detached");
    CHECK(collected == 1 && detached == 0);
    CHECK(vs_detach(L, -1) && vs_detach(L, -1) && detached == 1);
    expect_error(L, "detached:get(1, 1)", "taken back");
    expect_error(L, "frame:column 'x'", "taken back");
    vs_array seen;
    CHECK(!vs_get_matrix(L, -1, &seen) && closed == 0);
    close_state(L, &memory);
    CHECK(collected == 1 && detached == 1 && closed == 1);
}

static void refused_loans(void)
{
    heap memory;
    int releases = 0;
    const vs_array array = vs_row_major(BY_ROW, 2, 3);
    lua_State *L = open_bare_state(&memory);
    CHECK(!vs_lend(L, array, count_release, &releases));
    luaL_requiref(L, "varsel", luaopen_varsel, 1);
    CHECK(!vs_lend(L, vs_row_major(NULL, 2, 3), count_release, &releases));
    CHECK(!vs_lend(L, vs_row_major(BY_ROW, (size_t)-1, 3), count_release, &releases));
    size_t n = 0;
    do {
        CHECK(lua_gettop(L) == 1);
        memory.fail_from = memory.allocations + ++n;
    } while (!vs_lend(L, array, count_release, &releases));
    CHECK(n > 1 && releases == 0);
    CHECK(vs_detach(L, -1) && releases == 1);
    close_state(L, &memory);
    CHECK(releases == 1);
}

static void counts_from_a_loan(void)
{
    /* By row: a column, a count, and the times that the row occurs. */
    static const double TABLE[] = {1, 0, 2, 2, 9, 1, 3, 1, 3, 4, 30, 1, 5, 6, 2};
    heap memory;
    lua_State *L = open_sandbox(&memory);
    lend_as(L, "x", (vs_array){TABLE, 5, 1, 3, 1}, NULL);
    lend_as(L, "y", (vs_array){TABLE + 1, 5, 1, 3, 1}, NULL);
    lend_as(L, "weights", (vs_array){TABLE + 2, 5, 1, 3, 1}, NULL);
    run(L, "local lent = varsel.select{ x = x, y = y, weights = weights, family = 'poisson' }\n"
           "local own = varsel.select{ x = x:copy(), y = y:copy(), weights = weights:copy(),\n"
           "                           family = 'poisson' }\n"
           "assert(lent:best().log_bf == own:best().log_bf)\n"
           "assert(lent:diagnostics().doubts[1] == own:diagnostics().doubts[1])\n"
           "assert(varsel.load_bytes(lent:to_bytes()):best().log_bf == own:best().log_bf)");
    close_state(L, &memory);
}

static int try_to_detach(lua_State *L)
{
    lua_pushboolean(L, vs_detach(L, 1));
    return 1;
}

static void selecting_from_a_loan(void)
{
    enum { ROWS = 200000, COLUMNS = 8 };
    heap memory;
    vs_array own;
    lua_State *L = open_sandbox(&memory);
    run(L,
        "problem = dofile 'spec/host/problem.lua' { n = 200000, d = 8, threads = 2 }\n"
        "expected = varsel.select(problem):best().log_bf + varsel.select(problem):inclusion().x8\n"
        "return problem.x");
    double *by_row = malloc(sizeof(double[ROWS][COLUMNS]));
    CHECK(by_row && vs_get_matrix(L, -1, &own));
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
        by_row[i] = vs_array_at(own, i / COLUMNS, i % COLUMNS);
    lua_pop(L, 1);
    CHECK(vs_lend(L, vs_row_major(by_row, ROWS, COLUMNS), free, by_row));
    lua_setglobal(L, "lent");
    lua_register(L, "detach", try_to_detach);
    run(L, "problem.x = lent collectgarbage()");

    const size_t before = memory.peak = memory.bytes;
    run(L,
        "problem.progress = function(share) if share < 1 then refused = not detach(lent) end end\n"
        "fit = varsel.select(problem) assert(refused)");
    CHECK(memory.peak - before < sizeof(double[ROWS][COLUMNS]) / 4);
    run(L, "assert(detach(lent)) assert(fit:best().log_bf + fit:inclusion().x8 == expected)");
    expect_error(L, "varsel.select(problem)", "taken back");
    close_state(L, &memory);
}

static void missing_values_in_a_loan(void)
{
    static const double rows[][3] = {{1, 3, 2}, {2, 1, 3}, {3, 4, 3},
                                     {4, 1, 5}, {5, 5, 4}, {6, NAN, 7}};
    heap memory;
    lua_State *L = open_sandbox(&memory);
    lend_as(L, "whole", vs_row_major(rows[0], 6, 3), NULL);
    lend_as(L, "part", (vs_array){rows[0], 6, 2, 3, 1}, NULL);
    expect_error(L, "varsel.select{ x = whole, y = { 1, 2, 4, 3, 6, 5 } }", "(NaN) in row 6");
    expect_error(L, "varsel.select{ x = part, y = { 1, 2, 4, 3, 6, 5 } }", "(NaN) in row 6");
    close_state(L, &memory);
}

static void reading_results(void)
{
    heap memory;
    vs_array seen;
    lua_State *L = open_sandbox(&memory);
    run(L, "return varsel.parse_csv 'x,kind\\n1.5,a\\nNA,NA\\n-2,b', varsel.matrix{ {1, 2}, {3, 4} "
           "}, {}");
    CHECK(vs_get_column(L, 1, "x", &seen) && seen.rows == 3 && seen.columns == 1);
    CHECK(vs_array_at(seen, 0, 0) == 1.5 && isnan(vs_array_at(seen, 1, 0)));
    CHECK(strcmp(vs_get_text(L, -3, "kind", 2), "b") == 0);
    CHECK(!vs_get_text(L, 1, "kind", 1) && !vs_get_text(L, 1, "kind", 3));
    CHECK(!vs_get_text(L, 1, "x", 0) && !vs_get_column(L, 1, "kind", &seen));
    CHECK(!vs_get_column(L, 1, "absent", &seen) && !vs_get_column(L, 2, "x", &seen));
    CHECK(vs_get_matrix(L, 2, &seen) && seen.rows == 2 && vs_array_at(seen, 0, 1) == 2);
    for (int index = 1; index <= 4; index++)
        CHECK(!vs_detach(L, index) && vs_get_matrix(L, index, &seen) == (index == 2));
    CHECK(lua_gettop(L) == 3);
    close_state(L, &memory);
}

const test LOAN_TESTS[] = {
    {"counts from a loan", counts_from_a_loan},
    {"a loan of any layout acts as a read-only matrix", any_layout},
    {"a loan is released once: when collected, detached or closed", released_once},
    {"a refused loan stays with the host", refused_loans},
    {"a selection reads a loan in place, and holds off a detach", selecting_from_a_loan},
    {"a missing value in a loan is found", missing_values_in_a_loan},
    {"a host reads matrices and frames without errors", reading_results},
    {NULL, NULL},
};
