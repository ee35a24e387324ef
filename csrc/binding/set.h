/* Sets of models, and what searches find, between C and Lua (types: lua/varsel/core/search.lua).
 * What is read lives as long as its table and the job. */
#ifndef VS_BINDING_SET_H
#define VS_BINDING_SET_H

#include "binding/binding.h"
#include "model/totals.h"
#include "posterior/average.h"

enum { VS_MAX_KEPT = 1 << 24 };

/* The varsel.ModelSet in a field of the table at `index`. Its models must be ascending lists of
 * fewer than `sizes` of the d terms. */
vs_model_set vs_lua_set_field(lua_State *L, int index, const char *name, vs_job *job, size_t d,
                              size_t sizes);
void vs_lua_push_set(lua_State *L, const vs_model_set *set);

/* One model as a sequence of terms, and a sequence of those: the form in which users name them.
 * Each model read has the weight 1. */
vs_model vs_lua_check_model(lua_State *L, int index, vs_job *job, size_t d);
vs_model_set vs_lua_check_lists(lua_State *L, int index, vs_job *job, size_t d);
void vs_lua_push_lists(lua_State *L, const vs_model_set *set);

/* A varsel.Average, of d terms and p columns. */
vs_average vs_lua_check_average(lua_State *L, int index, vs_job *job, size_t d, size_t p);
void vs_lua_push_average(lua_State *L, const vs_average *average);

/* The totals of a varsel.Found. */
vs_finished_totals vs_lua_check_totals(lua_State *L, int index);

/* Pushes a varsel.Found with its best models, and its totals unless they are NULL. */
void vs_lua_push_found(lua_State *L, const vs_finished_totals *totals, const vs_model_set *best,
                       size_t keep);

#endif
