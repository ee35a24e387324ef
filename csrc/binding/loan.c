/* Matrices that show a host's own arrays. Each, and each view of it, holds the loan as the owner
 * of its values, so the loan is collected only after the last of them. */
#include <limits.h>

#include "binding/binding.h"

/* Its address is the metatable's key in the registry: looking that up cannot allocate. */
static const char LOAN[] = "varsel.loan";

static void end_loan(vs_loan *loan)
{
    const bool was_running = !loan->detached;
    loan->detached = true;
    if (was_running && loan->release)
        loan->release(loan->data);
}

static vs_loan *to_loan(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index))
        return NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, LOAN);
    const bool is_loan = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_loan ? lua_touserdata(L, index) : NULL;
}

static int collect_loan(lua_State *L)
{
    vs_loan *loan = to_loan(L, 1);
    if (loan)
        end_loan(loan);
    return 0;
}

/* The loan has no release callback yet, so a failure here leaves the array with the host. */
static int push_lent_matrix(lua_State *L)
{
    const vs_matrix *matrix = lua_touserdata(L, 1);
    const vs_lua_state *state = vs_lua_get_state(L);
    vs_loan *loan = lua_newuserdatauv(L, sizeof *loan, 0);
    *loan = (vs_loan){.state = state};
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, LOAN) != LUA_TTABLE)
        return luaL_error(L, "varsel is not open");
    lua_setmetatable(L, -2);
    vs_lua_wrap_matrix(L, (vs_lua_matrix){.matrix = *matrix, .shared = true, .loan = loan});
    return 1;
}

bool vs_lend(lua_State *L, vs_array array, void (*release)(void *data), void *data)
{
    if (!array.data || array.rows > INT_MAX || array.columns > INT_MAX || !lua_checkstack(L, 2))
        return false;
    /* Nothing writes through this pointer: `set` refuses a loan. */
    vs_matrix matrix = {(double *)array.data, array.rows, array.columns, array.row_step,
                        array.column_step};
    lua_pushcfunction(L, push_lent_matrix);
    lua_pushlightuserdata(L, &matrix);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK) {
        lua_pop(L, 1);
        return false;
    }
    vs_loan *loan = ((vs_lua_matrix *)lua_touserdata(L, -1))->loan;
    loan->release = release;
    loan->data = data;
    return true;
}

bool vs_detach(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_checkstack(L, 3))
        return false;
    lua_getiuservalue(L, index, 1);
    vs_loan *loan = to_loan(L, -1);
    lua_pop(L, 1);
    if (!loan || loan->state->callbacks > 0)
        return false;
    end_loan(loan);
    return true;
}

void vs_bind_loan(lua_State *L)
{
    luaL_newmetatable(L, LOAN);
    lua_pushcfunction(L, collect_loan);
    lua_setfield(L, -2, "__gc");
    lua_rawsetp(L, LUA_REGISTRYINDEX, LOAN);
}
