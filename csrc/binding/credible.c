/* Credible sets (types: lua/varsel/core/credible.lua). */
#include "model/credible.h"

#include "binding/problem.h"
#include "binding/set.h"

enum { PROBLEM = 1, REQUEST, RUN };

static vs_credible_request check_request(lua_State *L, vs_job *job, size_t d)
{
    vs_credible_request request = {.sample = vs_lua_set_field(L, REQUEST, "sample", job, d, d + 1),
                                   .inclusion =
                                       vs_lua_matrix_field(L, REQUEST, "inclusion", d, 1).data,
                                   .coverage = vs_lua_number_field(L, REQUEST, "coverage"),
                                   .purity = vs_lua_number_field(L, REQUEST, "purity")};
    const int ranked = vs_lua_table_field(L, REQUEST, "ranked");
    request.ranked.terms = vs_lua_indices(L, ranked, job, d, &request.ranked.size);
    luaL_argcheck(L, request.ranked.size == d, REQUEST, "not every term is ranked");
    lua_pop(L, 1);
    return request;
}

/* core.credible_sets(problem, request, run) */
static int credible_sets(lua_State *L)
{
    luaL_checktype(L, REQUEST, LUA_TTABLE);
    luaL_checktype(L, RUN, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, RUN);
    const vs_problem problem = vs_lua_check_problem(L, PROBLEM, job);
    const vs_credible_request request = check_request(L, job, problem.terms);
    vs_credible_sets sets;
    vs_lua_check(job, vs_find_credible_sets(job, &problem, &request, &sets));
    vs_lua_new_sequence(L, sets.members.count);
    for (size_t i = 0; i < sets.members.count; i++) {
        lua_createtable(L, 0, 3);
        vs_lua_push_indices(L, sets.members.models[i].terms, sets.members.models[i].size);
        lua_setfield(L, -2, "terms");
        vs_lua_set_number(L, "coverage", sets.members.weights[i]);
        vs_lua_set_number(L, "purity", sets.purity[i]);
        vs_lua_append(L, i);
    }
    return 1;
}

void vs_bind_credible(lua_State *L)
{
    static const luaL_Reg functions[] = {{"credible_sets", credible_sets}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
