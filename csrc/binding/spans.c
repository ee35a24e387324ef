/* Questions about the spaces that terms span (types: lua/varsel/core/spans.lua). */
#include "binding/problem.h"
#include "posterior/equal_spans.h"

static vs_term_list check_terms(lua_State *L, int index, vs_job *job, const vs_problem *problem)
{
    luaL_checktype(L, index, LUA_TTABLE);
    vs_term_list list = {0};
    list.terms = vs_lua_indices(L, index, job, problem->terms, &list.count);
    return list;
}

/* core.equal_spans(problem, lists) */
static int equal_spans(lua_State *L)
{
    luaL_checktype(L, 2, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const size_t count = lua_rawlen(L, 2);
    vs_term_list *lists = vs_lua_alloc(job, count, sizeof *lists);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        lists[i] = check_terms(L, lua_gettop(L), job, &problem);
        lua_pop(L, 1);
        vs_lua_check(job, vs_poll(job));
    }
    size_t *leader = vs_lua_alloc(job, count, sizeof *leader);
    vs_lua_check(job, vs_find_equal_spans(job, &problem, lists, count, leader));
    vs_lua_push_indices(L, leader, count);
    return 1;
}

static void push_fit(lua_State *L, vs_span_fit fit)
{
    lua_createtable(L, 0, 2);
    vs_lua_set_size(L, "rank", fit.rank);
    vs_lua_set_number(L, "q", fit.q);
}

/* core.fit_additions(problem, base, candidates) */
static int fit_additions(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const vs_term_list base = check_terms(L, 2, job, &problem);
    const vs_term_list candidates = check_terms(L, 3, job, &problem);
    vs_span_fit *fits = vs_lua_alloc(job, 1 + candidates.count, sizeof *fits);
    vs_lua_check(job, vs_fit_additions(job, &problem, base, candidates, fits));

    push_fit(L, fits[0]);
    vs_lua_new_sequence(L, candidates.count);
    for (size_t i = 0; i < candidates.count; i++) {
        push_fit(L, fits[1 + i]);
        vs_lua_append(L, i);
    }
    return 2;
}

/* core.move_to_null_model(problem, moved, kept) */
static int move_to_null_model(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    const vs_term_list moved = check_terms(L, 2, job, &problem);
    const vs_term_list kept = check_terms(L, 3, job, &problem);
    vs_matrix z;
    vs_lua_check(job, vs_move_to_null_model(job, &problem, moved, kept, &z));
    vs_lua_push_matrix(L, z.data, z.rows, z.columns);
    return 1;
}

void vs_bind_spans(lua_State *L)
{
    static const luaL_Reg functions[] = {{"equal_spans", equal_spans},
                                         {"fit_additions", fit_additions},
                                         {"move_to_null_model", move_to_null_model},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
