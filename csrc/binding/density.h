/* Tabulated densities in Lua: { lower = number, segments = matrix, breaks = vector }. */
#ifndef VS_BINDING_DENSITY_H
#define VS_BINDING_DENSITY_H

#include "binding/binding.h"
#include "math/density.h"

/* The table at `index`, as core.tabulate_density made it. The result points into it. */
vs_density vs_lua_check_density(lua_State *L, int index);

#endif
