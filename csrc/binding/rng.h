/* Random streams as Lua values: the `stream` field of a varsel.rng. */
#ifndef VS_BINDING_RNG_H
#define VS_BINDING_RNG_H

#include <lua.h>

#include "base/random.h"

/* The stream at `index`, which drawing from it advances; raises if it is none. */
vs_random *vs_lua_check_stream(lua_State *L, int index);

#endif
