/* CSV to columns and back (data/csv). A column is a table as lua/varsel/frame/column.lua has it. */
#include <sys/stat.h>

#include "binding/text.h"
#include "data/csv/reader.h"
#include "data/csv/write.h"

/* The string that the request holds in a field; NULL bytes if there is none. */
static vs_text text_field(lua_State *L, int index, const char *name)
{
    vs_text text = {0};
    if (lua_getfield(L, index, name) == LUA_TSTRING)
        text.bytes = lua_tolstring(L, -1, &text.length);
    lua_pop(L, 1);
    return text;
}

static char character_field(lua_State *L, const char *name)
{
    const vs_text text = text_field(L, 1, name);
    return (char)(text.bytes ? *text.bytes : 0);
}

/* False for a pipe or a device, which cannot be read twice, and is left unopened. */
static bool open_source(lua_State *L, vs_csv_reader *reader)
{
    const vs_text text = text_field(L, 1, "text");
    reader->name = text_field(L, 1, "name").bytes;
    if (!reader->name)
        vs_lua_fail(L, "the input has no name");
    reader->text = text.bytes;
    reader->size = text.length;
    struct stat status;
    if (reader->text)
        return true;
    if (stat(reader->name, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return false;
    reader->descriptor = fileno(vs_lua_open_file(L, reader->name));
    reader->size = (size_t)status.st_size;
    return true;
}

static void read_layout_options(lua_State *L, vs_csv_reader *reader)
{
    if (vs_lua_has_field(L, 1, "header"))
        reader->header = vs_lua_boolean_field(L, 1, "header") ? VS_CSV_HEADER : VS_CSV_NO_HEADER;
    reader->skip_is_given = vs_lua_has_field(L, 1, "skip");
    if (reader->skip_is_given)
        reader->skip = vs_lua_size_field(L, 1, "skip", 0, INT32_MAX);
}

/* Without a header the columns take the request's names, and past those V1, V2 and so on. */
static void push_headings(lua_State *L, const vs_csv_reader *reader)
{
    if (reader->headings) {
        vs_lua_push_texts(L, reader->headings, reader->width);
        return;
    }
    const int names = vs_lua_table_field(L, 1, "names");
    vs_lua_new_sequence(L, reader->width);
    for (size_t j = 0; j < reader->width; j++) {
        if (lua_rawgeti(L, names, (lua_Integer)j + 1) == LUA_TNIL) {
            lua_pop(L, 1);
            lua_pushfstring(L, "V%d", (int)j + 1);
        }
        vs_lua_append(L, j);
    }
}

/* Pushes the headings, and a sequence of vectors for the reader to fill. */
static void push_storage(lua_State *L, vs_csv_reader *reader)
{
    const int categorical = vs_lua_table_field(L, 1, "categorical");
    push_headings(L, reader);
    lua_createtable(L, (int)reader->width, 0);
    for (size_t j = 0; j < reader->width; j++) {
        lua_rawgeti(L, -2, (lua_Integer)j + 1);
        if (lua_rawget(L, categorical) != LUA_TNIL)
            reader->columns[j].kind = VS_CSV_TEXT;
        lua_pop(L, 1);
        reader->columns[j].values = vs_lua_new_matrix(L, reader->capacity, 1);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
}

/* Sets `levels` in the table on top of the stack. */
static void encode(lua_State *L, vs_csv_reader *reader, size_t j, double *codes)
{
    vs_text *levels = NULL;
    size_t count = 0;
    vs_lua_check(reader->job, vs_csv_encode(reader, j, codes, &levels, &count));
    vs_lua_push_texts(L, levels, count);
    lua_setfield(L, -2, "levels");
    vs_free(reader->job, levels);
}

static void push_strays(lua_State *L, vs_csv_reader *reader, size_t j)
{
    lua_newtable(L);
    lua_pushstring(L, reader->name);
    lua_setfield(L, -2, "source");
    double *lines = vs_lua_new_matrix(L, reader->rows, 1);
    for (size_t i = 0; i < reader->rows; i++)
        lines[i] = reader->lines[i];
    lua_setfield(L, -2, "lines");
    lua_newtable(L);
    double *codes = vs_lua_new_matrix(L, reader->rows, 1);
    lua_setfield(L, -2, "values");
    encode(L, reader, j, codes);
    lua_setfield(L, -2, "cells");
}

/* Replaces vector j of the sequence on top of the stack by its column. */
static void finish_column(lua_State *L, vs_csv_reader *reader, size_t j)
{
    const vs_csv_column *column = &reader->columns[j];
    lua_rawgeti(L, -1, (lua_Integer)j + 1);
    lua_createtable(L, 0, 1);
    vs_lua_push_view(L, -2, vs_packed(column->values, reader->rows, 1));
    lua_setfield(L, -2, "values");
    if (column->kind == VS_CSV_TEXT)
        encode(L, reader, j, column->values);
    if (column->kind == VS_CSV_STRAYS) {
        push_strays(L, reader, j);
        lua_setfield(L, -2, "strays");
    }
    lua_rawseti(L, -3, (lua_Integer)j + 1);
    lua_pop(L, 1);
}

/* core.read_csv(request): headings, columns and some lines' numbers; nothing if `name` is not a
 * regular file, so that the caller must bring its `text`. */
static int read_csv(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    vs_csv_reader reader = {.job = vs_lua_job(L, 1),
                            .separator = character_field(L, "separator"),
                            .decimal = character_field(L, "decimal"),
                            .marks_are_gaps = vs_lua_boolean_field(L, 1, "marks_are_gaps")};
    read_layout_options(L, &reader);
    reader.missing =
        vs_lua_texts(L, vs_lua_table_field(L, 1, "missing"), reader.job, &reader.missing_count);
    if (!open_source(L, &reader))
        return 0;
    vs_lua_check(reader.job, vs_csv_open(&reader));
    push_storage(L, &reader);
    vs_lua_check(reader.job, vs_csv_read(&reader));
    for (size_t j = 0; j < reader.width; j++)
        finish_column(L, &reader, j);
    lua_createtable(L, 0, 3);
    vs_lua_set_size(L, "skipped", reader.skipped);
    vs_lua_set_size(L, "header", reader.header_line);
    vs_lua_set_size(L, "last", reader.rows > 0 ? reader.lines[reader.rows - 1] : 0);
    return 3;
}

static vs_matrix optional_vector(lua_State *L, int index, const char *name)
{
    vs_matrix vector = {0};
    if (lua_getfield(L, index, name) != LUA_TNIL)
        vector = vs_lua_check_matrix(L, -1);
    lua_pop(L, 1);
    return vector.columns == 1 ? vector : (vs_matrix){0};
}

/* core.format_csv(rows, { { heading, numbers, codes, levels }, ... }) */
static int format_csv(lua_State *L)
{
    const size_t rows = (size_t)luaL_checkinteger(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    vs_job *job = vs_lua_job(L, 0);
    const size_t width = lua_rawlen(L, 2);
    vs_csv_output *columns = vs_lua_alloc(job, width, sizeof *columns);
    for (size_t j = 0; j < width; j++) {
        lua_rawgeti(L, 2, (lua_Integer)j + 1);
        const int index = lua_gettop(L);
        if (vs_lua_has_field(L, index, "levels"))
            columns[j].levels = vs_lua_texts(L, vs_lua_table_field(L, index, "levels"), job,
                                             &columns[j].level_count);
        columns[j].heading = text_field(L, index, "heading");
        columns[j].numbers = optional_vector(L, index, "numbers");
        columns[j].codes = optional_vector(L, index, "codes");
        lua_settop(L, index - 1);
    }
    vs_text text = {0};
    vs_lua_check(job, vs_csv_write(job, columns, width, rows, &text));
    vs_lua_require_room(L, text.length);
    lua_pushlstring(L, text.bytes, text.length);
    return 1;
}

void vs_bind_csv(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"read_csv", read_csv}, {"format_csv", format_csv}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
