/* Problems, from Lua to C (types: lua/varsel/core/search.lua). */
#ifndef VS_BINDING_PROBLEM_H
#define VS_BINDING_PROBLEM_H

#include "binding/binding.h"
#include "model/problem.h"

/* The varsel.Problem at `index`. The result lives as long as the table and the job. */
vs_problem vs_lua_check_problem(lua_State *L, int index, vs_job *job);

#endif
