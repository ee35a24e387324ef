/* Checks of one model outside the gaussian family. */
#include "family/glm/adequacy.h"

#include "binding/likelihood.h"
#include "binding/problem.h"
#include "binding/set.h"

enum { PROBLEM = 1, MODELS, ROWS };

/* core.check_adequacy(problem, { model }, { frequencies }) */
static int check_adequacy(lua_State *L)
{
    lua_settop(L, ROWS);
    luaL_checktype(L, ROWS, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const vs_problem problem = vs_lua_check_problem(L, PROBLEM, job);
    luaL_argcheck(L, problem.family->deviance, PROBLEM, "its family has no rows to check");
    const vs_model_set models = vs_lua_check_lists(L, MODELS, job, problem.terms);
    luaL_argcheck(L, models.count == 1, MODELS, "not one model");

    const int rows = vs_lua_table_field(L, vs_lua_table_field(L, PROBLEM, "reduction"), "rows");
    vs_counted_rows counted = {.kind = vs_lua_likelihood_field(L, rows),
                               .count = vs_lua_matrix_field(L, rows, "y", VS_ANY_SIZE, 1).rows};
    if (vs_lua_has_field(L, ROWS, "frequencies"))
        counted.frequencies = vs_lua_matrix_field(L, ROWS, "frequencies", counted.count, 1).data;

    vs_adequacy adequacy;
    vs_lua_check(job, vs_check_adequacy(job, &problem, models.models[0], counted, &adequacy));
    lua_newtable(L);
    lua_pushboolean(L, adequacy.is_separated);
    lua_setfield(L, -2, "is_separated");
    vs_lua_set_number(L, "dispersion", adequacy.dispersion);
    vs_lua_set_number(L, "z", adequacy.z);
    return 1;
}

void vs_bind_adequacy(lua_State *L)
{
    lua_pushcfunction(L, check_adequacy);
    lua_setfield(L, -2, "check_adequacy");
}
