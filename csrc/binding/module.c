/* Opens varsel: builds `varsel.core`, then runs the compiled-in Lua half in an environment of its
 * own, with a `require` that needs no `package` library. */
#include <string.h>

#include <lualib.h>

#include "binding/binding.h"
#include "binding/sources.h"

/* clang-format off */
static void (*const PARTS[])(lua_State *L) = {
    vs_bind_absorb,
    vs_bind_adequacy,
    vs_bind_archive,
    vs_bind_inspect,
    vs_bind_merge,
    vs_bind_set,
    vs_bind_clusters,
    vs_bind_columns,
    vs_bind_text,
    vs_bind_csv,
    vs_bind_density,
    vs_bind_credible,
    vs_bind_effective_prior,
    vs_bind_ensemble,
    vs_bind_error,
    vs_bind_estimate,
    vs_bind_files,
    vs_bind_g_prior,
    vs_bind_job,
    vs_bind_likelihood,
    vs_bind_loan,
    vs_bind_matrix,
    vs_bind_model_prior,
    vs_bind_object,
    vs_bind_reduce,
    vs_bind_relations,
    vs_bind_rng,
    vs_bind_spans,
    vs_bind_special,
    vs_bind_state,
    vs_bind_storage,
    vs_bind_summary,
    vs_bind_simulate,
    vs_bind_exact,
    vs_bind_models,
    vs_bind_sample,
    vs_bind_chains,
};
/* clang-format on */

static const char *const BASE_FUNCTIONS[] = {
    "assert", "error",  "getmetatable", "ipairs",       "next",     "pairs",    "pcall", "rawequal",
    "rawget", "rawlen", "select",       "setmetatable", "tonumber", "tostring", "type",  "string"};

/* Upvalues: the modules loaded so far, and their environment. */
static int require_source(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    if (lua_getfield(L, lua_upvalueindex(1), name) != LUA_TNIL)
        return 1;
    const vs_lua_source *source = vs_lua_sources;
    while (source->name && strcmp(source->name, name) != 0)
        source++;
    if (!source->name)
        return luaL_error(L, "varsel has no module \"%s\"", name);
    const char *chunk_name = lua_pushfstring(L, VS_CHUNK_PREFIX "%s", name);
    if (luaL_loadbufferx(L, (const char *)source->text, source->length, chunk_name, "t") != LUA_OK)
        return lua_error(L);
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_setupvalue(L, -2, 1);
    lua_call(L, 0, 1);
    lua_pushvalue(L, -1);
    lua_setfield(L, lua_upvalueindex(1), name);
    return 1;
}

/* Copies are taken now, so that a script that replaces a global does not change varsel. */
static void push_environment(lua_State *L)
{
    static const luaL_Reg private_libraries[] = {
        {"math", luaopen_math}, {"table", luaopen_table}, {"utf8", luaopen_utf8}, {NULL, NULL}};
    lua_newtable(L);
    for (size_t i = 0; i < sizeof BASE_FUNCTIONS / sizeof *BASE_FUNCTIONS; i++) {
        if (lua_getglobal(L, BASE_FUNCTIONS[i]) == LUA_TNIL)
            luaL_error(L, "varsel needs Lua's base and string libraries, but \"%s\" is missing",
                       BASE_FUNCTIONS[i]);
        lua_setfield(L, -2, BASE_FUNCTIONS[i]);
    }
    for (const luaL_Reg *library = private_libraries; library->name; library++) {
        lua_pushcfunction(L, library->func);
        lua_call(L, 0, 1);
        lua_setfield(L, -2, library->name);
    }
}

int luaopen_varsel(lua_State *L)
{
    luaL_checkversion(L);
    vs_lua_get_state(L)->call_started = vs_now();
    lua_newtable(L);
    lua_newtable(L);
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++)
        PARTS[i](L);
    lua_setfield(L, -2, "varsel.core");

    push_environment(L);
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, require_source, 2);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "require");
    lua_pushliteral(L, "varsel");
    lua_call(L, 1, 1);
    return 1;
}
