// varsel.h from C++, before Lua's own header: CI builds this against the installed files.
#include <varsel.h>

#include <lua.hpp>

int main()
{
    const double values[] = {1, 2, 3, 4};
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "varsel", luaopen_varsel, 1);
    vs_array seen{};
    const bool works = vs_lend(L, vs_row_major(values, 2, 2), nullptr, nullptr) &&
                       vs_get_matrix(L, -1, &seen) && vs_array_at(seen, 1, 0) == 3;
    lua_close(L);
    return works ? 0 : 1;
}
