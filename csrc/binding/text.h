/* Lua strings as the core's texts. */
#ifndef VS_BINDING_TEXT_H
#define VS_BINDING_TEXT_H

#include "binding/binding.h"
#include "data/order.h"

/* The sequence of strings at `index`. The texts live as long as it holds them. */
vs_text *vs_lua_texts(lua_State *L, int index, vs_job *job, size_t *count);

void vs_lua_push_texts(lua_State *L, const vs_text *texts, size_t count);

#endif
