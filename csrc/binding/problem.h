/* Problems and the results of searches, between C and Lua (types: lua/varsel/core/search.lua). */
#ifndef VS_BINDING_PROBLEM_H
#define VS_BINDING_PROBLEM_H

#include "binding/binding.h"
#include "model/best.h"
#include "model/problem.h"
#include "model/totals.h"

/* The varsel.Problem at `index`. The result lives as long as the table and the job. */
vs_problem vs_lua_check_problem(lua_State *L, int index, vs_job *job);

/* The list of terms at `index`, as a model of that problem: in range, and ascending. */
size_t *vs_lua_check_model(lua_State *L, int index, vs_job *job, const vs_problem *problem,
                           size_t *size);

/* Set `log_mass` and `inclusion`, and `best`, in the table on top of the stack. */
void vs_lua_set_totals(lua_State *L, const vs_totals *totals);
void vs_lua_set_best(lua_State *L, const vs_best *best);

#endif
