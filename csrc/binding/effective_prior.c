/* The prior over a problem's models, after costs and heredity. */
#include <math.h>

#include "binding/problem.h"
#include "prior/effective/effective.h"

/* Whether the costs are in range, and each list of parents ascends. */
static bool is_sound(const vs_problem *problem)
{
    const vs_heredity *heredity = &problem->heredity;
    for (size_t term = 0; term < problem->terms; term++) {
        if (!(fabs(vs_term_cost(problem, term)) <= 1000))
            return false;
        for (size_t i = heredity->first_parent[term] + 1; i < heredity->first_parent[term + 1]; i++)
            if (heredity->parents[i] <= heredity->parents[i - 1])
                return false;
    }
    return true;
}

/* core.effective_prior(problem, rough) */
static int effective_prior(lua_State *L)
{
    const bool rough = lua_toboolean(L, 2);
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, 1, job);
    if (!is_sound(&problem))
        vs_lua_fail(L, "the problem's costs or parents are damaged");
    const vs_stated_prior stated = {.heredity = problem.heredity,
                                    .by_order = problem.by_order,
                                    .log_prior = problem.log_prior,
                                    .cost = problem.cost,
                                    .rough = rough};
    vs_effective_prior effective;
    lua_newtable(L);
    effective.size_pmf = vs_lua_new_matrix(L, problem.terms + 1, 1);
    lua_setfield(L, -2, "size_pmf");
    effective.inclusion = vs_lua_new_matrix(L, problem.terms, 1);
    lua_setfield(L, -2, "inclusion");
    vs_lua_check(job, vs_find_effective_prior(job, &stated, &effective));
    vs_lua_set_number(L, "error", effective.error);
    lua_pushboolean(L, effective.exact);
    lua_setfield(L, -2, "exact");
    return 1;
}

void vs_bind_effective_prior(lua_State *L)
{
    lua_pushcfunction(L, effective_prior);
    lua_setfield(L, -2, "effective_prior");
}
