/* The Lua half, which embed.lua turns into C when the module is built. */
#ifndef VS_BINDING_SOURCES_H
#define VS_BINDING_SOURCES_H

#include <stddef.h>

typedef struct {
    const char *name; /* as `require` knows it; NULL ends the list */
    const unsigned char *text;
    size_t length;
} vs_lua_source;

extern const vs_lua_source vs_lua_sources[];

#endif
