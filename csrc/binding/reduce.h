/* The data of a design, from Lua (types: lua/varsel/core/reduce.lua). */
#ifndef VS_BINDING_REDUCE_H
#define VS_BINDING_REDUCE_H

#include "binding/binding.h"
#include "data/reduce.h"

/* From the table at index 1. The result may point to `weights`. */
vs_data vs_lua_check_data(lua_State *L, vs_job *job, vs_matrix *weights);

#endif
