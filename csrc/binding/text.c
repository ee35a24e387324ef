/* Strings: as the core's texts, as numbers, and as wide as a terminal shows them. */
#include "binding/text.h"

#include <locale.h>
#include <wchar.h>

#include "data/decimal.h"

vs_text *vs_lua_texts(lua_State *L, int index, vs_job *job, size_t *count)
{
    luaL_checktype(L, index, LUA_TTABLE);
    *count = lua_rawlen(L, index);
    vs_text *texts = vs_lua_alloc(job, *count, sizeof *texts);
    for (size_t i = 0; i < *count; i++) {
        if (lua_rawgeti(L, index, (lua_Integer)i + 1) != LUA_TSTRING)
            vs_lua_fail(L, "expected a string, not a %s", luaL_typename(L, -1));
        texts[i].bytes = lua_tolstring(L, -1, &texts[i].length);
        lua_pop(L, 1);
    }
    return texts;
}

void vs_lua_push_texts(lua_State *L, const vs_text *texts, size_t count)
{
    enum { POLL_STRINGS = 1 << 12, STRING_BYTES = 48 };
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += texts[i].length + STRING_BYTES;
    vs_lua_require_room(L, bytes);
    lua_createtable(L, (int)vs_least(count, 1 << 22), 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushlstring(L, texts[i].bytes, texts[i].length);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
        if ((i + 1) % POLL_STRINGS == 0)
            vs_lua_poll(L);
    }
}

/* core.read_decimal(text): the number, or nil. */
static int read_decimal(lua_State *L)
{
    size_t length = 0;
    const char *text = luaL_checklstring(L, 1, &length);
    vs_decimal number;
    if (vs_read_decimal(text, length, &number) && number.mark != ',')
        lua_pushnumber(L, number.value);
    else
        lua_pushnil(L);
    return 1;
}

/* core.write_decimal(x): text that reads back as x. */
static int write_decimal(lua_State *L)
{
    char text[VS_DECIMAL_BYTES];
    lua_pushlstring(L, text, vs_write_decimal(luaL_checknumber(L, 1), text));
    return 1;
}

/* core.character_widths(code_points): replaces each by the cells that it takes on a terminal. The
 * C library knows them only in a UTF-8 locale, which this thread borrows for the while. */
static int character_widths(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const size_t count = lua_rawlen(L, 1);
    int *widths = vs_lua_alloc(job, count, sizeof *widths);
    const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t hosts = uselocale(unicode);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        widths[i] = wcwidth((wchar_t)lua_tointeger(L, -1));
        lua_pop(L, 1);
    }
    uselocale(hosts);
    if (unicode)
        freelocale(unicode);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(L, widths[i] < 0 ? 1 : widths[i]);
        lua_rawseti(L, 1, (lua_Integer)i + 1);
    }
    return 0;
}

void vs_bind_text(lua_State *L)
{
    static const luaL_Reg functions[] = {{"read_decimal", read_decimal},
                                         {"write_decimal", write_decimal},
                                         {"character_widths", character_widths},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
