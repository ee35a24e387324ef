/* The exact search's settings, between Lua and C. */
#ifndef VS_BINDING_EXACT_H
#define VS_BINDING_EXACT_H

#include "binding/problem.h"
#include "search/exact/plan.h"

/* Plans with the varsel.ExactSettings at `index`. */
void vs_lua_plan(lua_State *L, int index, vs_job *job, const vs_problem *problem, vs_plan *plan);

#endif
