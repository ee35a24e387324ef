/* The container of a saved fit (docs/file-format.md): a header, a record that the Lua half encodes,
 * the matrices, and a checksum. Matrices pass between memory and the file in pieces, so a fit is
 * never held twice. */
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "binding/binding.h"
#include "data/rotation.h"

enum { WORD = 8, HEADER_BYTES = 5 * WORD, VERSION = 2 };

/* A piece stays in cache between its checksum and its copy. Flushing now and then keeps the last
 * flush short, since that cannot be cancelled. */
enum { PIECE_BYTES = 1 << 18, FLUSH_BYTES = 1 << 24 };

static const char MAGIC[WORD] = {'\x89', 'V', 'A', 'R', 'S', 'E', 'L', '\n'};
static const uint64_t MAX_SIDE = (uint64_t)1 << 48;

typedef struct {
    vs_job *job;
    const char *record;
    size_t record_length;
    vs_matrix *matrices;
    size_t matrix_count, length;

    XXH64_state_t checksum;
    char *piece;
    size_t filled, sent;
    char *string; /* the destination; NULL for `descriptor` */
    int descriptor;
    int code; /* the first failure, as a vs_file_writer returns it */
} writer;

static void send_piece(writer *self)
{
    const size_t count = self->filled;
    const size_t before = self->sent;
    self->filled = 0;
    self->sent += count;
    if (self->code != 0)
        return;
    XXH64_update(&self->checksum, self->piece, count);
    if (vs_poll(self->job) != VS_OK)
        self->code = VS_WRITER_STOPPED;
    else if (self->string)
        memcpy(self->string + before, self->piece, count);
    else
        self->code = vs_write_all(self->descriptor, self->piece, count);
    const bool flushes = !self->string && before / FLUSH_BYTES < self->sent / FLUSH_BYTES;
    if (self->code == 0 && flushes && fdatasync(self->descriptor) != 0 && errno != EINVAL)
        self->code = errno; /* EINVAL says that it is a pipe or a device */
}

/* How many of `wanted` items fit in the piece: at least one, sending it if need be. */
static size_t make_room(writer *self, size_t wanted, size_t size)
{
    if (self->filled + size > PIECE_BYTES)
        send_piece(self);
    return vs_least(wanted, (PIECE_BYTES - self->filled) / size);
}

static void put_bytes(writer *self, const void *bytes, size_t length)
{
    for (size_t done = 0, count = 0; done < length; done += count) {
        count = make_room(self, length - done, 1);
        memcpy(self->piece + self->filled, (const char *)bytes + done, count);
        self->filled += count;
    }
}

static void put_word(writer *self, uint64_t value)
{
    value = htole64(value);
    put_bytes(self, &value, WORD);
}

static void copy_little_endian(char *to, const double *from, ptrdiff_t step, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
        memcpy(&word, from + (ptrdiff_t)i * step, WORD);
        word = htole64(word);
        memcpy(to + i * WORD, &word, WORD);
    }
}

static void put_matrix(writer *self, vs_matrix matrix)
{
    put_word(self, matrix.rows);
    put_word(self, matrix.columns);
    for (size_t j = 0; j < matrix.columns && matrix.rows > 0 && self->code == 0; j++)
        for (size_t i = 0, count = 0; i < matrix.rows && self->code == 0; i += count) {
            count = make_room(self, matrix.rows - i, WORD);
            copy_little_endian(self->piece + self->filled, vs_at(matrix, i, j), matrix.row_step,
                               count);
            self->filled += count * WORD;
        }
}

static int put_archive(void *data, int descriptor)
{
    writer *self = data;
    self->descriptor = descriptor;
    XXH64_reset(&self->checksum, 0);
    put_bytes(self, MAGIC, WORD);
    put_word(self, VERSION);
    put_word(self, self->length);
    put_word(self, self->record_length);
    put_word(self, self->matrix_count);
    put_bytes(self, self->record, self->record_length);
    for (size_t i = 0; i < self->matrix_count; i++)
        put_matrix(self, self->matrices[i]);
    send_piece(self);
    put_word(self, XXH64_digest(&self->checksum));
    send_piece(self);
    return self->code;
}

static void list_matrices(lua_State *L, int index, writer *self)
{
    luaL_checktype(L, index, LUA_TTABLE);
    self->matrix_count = lua_rawlen(L, index);
    self->matrices = vs_lua_alloc(self->job, self->matrix_count, sizeof *self->matrices);
    self->length = HEADER_BYTES + self->record_length + WORD;
    for (size_t i = 0; i < self->matrix_count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        self->matrices[i] = vs_lua_check_matrix(L, -1);
        self->length += WORD * (2 + self->matrices[i].rows * self->matrices[i].columns);
        luaL_argcheck(L, self->length < MAX_SIDE, index, "too large");
        lua_pop(L, 1);
    }
}

/* core.write_archive(record, matrices, path): with no path, returns the bytes. */
static int write_archive(lua_State *L)
{
    writer self = {0};
    const char *path = luaL_optstring(L, 3, NULL);
    self.record = luaL_checklstring(L, 1, &self.record_length);
    self.job = vs_lua_job(L, 0);
    self.piece = vs_lua_alloc(self.job, PIECE_BYTES, 1);
    list_matrices(L, 2, &self);
    if (path) {
        vs_lua_write_file(L, path, put_archive, &self);
        vs_lua_check(self.job, vs_job_status(self.job));
        return 0;
    }
    vs_lua_require_room(L, 2 * self.length);
    self.string = lua_newuserdatauv(L, self.length, 0);
    put_archive(&self, -1);
    vs_lua_check(self.job, vs_job_status(self.job));
    lua_pushlstring(L, self.string, self.length);
    return 1;
}

typedef struct {
    lua_State *L;
    vs_job *job;
    const char *name;   /* for messages */
    const char *string; /* the source; NULL for `file` */
    FILE *file;
    size_t size; /* of the source; VS_ANY_SIZE for a pipe */
    size_t taken, length;
    XXH64_state_t checksum;
} reader;

static _Noreturn void refuse(const reader *self, const char *reason)
{
    vs_lua_fail(self->L, "%s %s", self->name, reason);
}

/* Returns how many bytes there were. */
static size_t take_some(reader *self, char *bytes, size_t count)
{
    if (self->string) {
        count = vs_least(count, self->size - self->taken);
        memcpy(bytes, self->string + self->taken, count);
    } else {
        count = fread(bytes, 1, count, self->file);
        char buffer[128];
        if (ferror(self->file))
            vs_lua_fail(self->L, "cannot read %s: %s", self->name,
                        strerror_r(errno, buffer, sizeof buffer));
    }
    self->taken += count;
    XXH64_update(&self->checksum, bytes, count);
    return count;
}

static void take_bytes(reader *self, void *bytes, size_t length)
{
    for (size_t done = 0; done < length; done += PIECE_BYTES) {
        const size_t count = vs_least(length - done, PIECE_BYTES);
        vs_lua_check(self->job, vs_poll(self->job));
        if (take_some(self, (char *)bytes + done, count) < count)
            refuse(self, "is cut short");
    }
}

static uint64_t take_word(reader *self)
{
    uint64_t value = 0;
    take_bytes(self, &value, WORD);
    return le64toh(value);
}

/* Nothing is allocated for more items than there are bytes left to fill. */
static void require_left(const reader *self, uint64_t count, uint64_t size)
{
    if (self->taken + WORD > self->length ||
        (size > 0 && count > (self->length - WORD - self->taken) / size))
        refuse(self, "is damaged: its parts do not add up to its length");
}

/* Returns the version of the format. */
static int take_header(reader *self)
{
    char magic[WORD];
    const size_t count = take_some(self, magic, WORD);
    if (count == 0 || memcmp(magic, MAGIC, count) != 0)
        refuse(self, count == 0 ? "is empty, and so is not a saved fit" : "is not a saved fit");
    const uint64_t version = take_word(self);
    if (version == 0 || version > INT16_MAX)
        refuse(self, "is damaged: no format has its version number");
    if (version > VERSION)
        refuse(self, lua_pushfstring(self->L,
                                     "has format version %d, and this varsel reads up to "
                                     "version %d; a newer varsel is needed",
                                     (int)version, VERSION));
    const uint64_t length = take_word(self);
    if (length >= MAX_SIDE)
        refuse(self, "is damaged: its length is impossible");
    if (self->size != VS_ANY_SIZE && self->size != length)
        refuse(self, lua_pushfstring(self->L, "is %s: it has %I bytes, but should have %I",
                                     self->size < length ? "cut short" : "damaged",
                                     (lua_Integer)self->size, (lua_Integer)length));
    self->length = length;
    return (int)version;
}

static void push_matrix(reader *self)
{
    require_left(self, 2, WORD);
    const uint64_t rows = take_word(self);
    const uint64_t columns = take_word(self);
    if (rows >= MAX_SIDE || columns >= MAX_SIDE)
        refuse(self, "is damaged: a matrix has an impossible shape");
    require_left(self, columns, rows * WORD);
    double *values = vs_lua_new_matrix(self->L, rows, columns);
    take_bytes(self, values, rows * columns * WORD);
    if (BYTE_ORDER != LITTLE_ENDIAN)
        copy_little_endian((char *)values, values, 1, rows * columns);
}

static void take_checksum(reader *self)
{
    const uint64_t computed = XXH64_digest(&self->checksum);
    const uint64_t stored = take_word(self);
    if (self->taken != self->length)
        refuse(self, "is damaged: its parts do not add up to its length");
    if (computed != stored) {
        char reason[96];
        (void)snprintf(reason, sizeof reason,
                       "is damaged: its checksum is %016" PRIx64 ", but should be %016" PRIx64,
                       computed, stored);
        refuse(self, reason);
    }
}

/* core.read_archive(source, name, is_path): the record, the matrices and the version. */
static int read_archive(lua_State *L)
{
    reader self = {.L = L, .name = luaL_checkstring(L, 2)};
    const char *source = luaL_checklstring(L, 1, &self.size);
    const bool is_path = lua_toboolean(L, 3);
    self.job = vs_lua_job(L, 0);
    if (is_path) {
        struct stat about;
        self.file = vs_lua_open_file(L, source);
        const bool has_size = fstat(fileno(self.file), &about) == 0 && S_ISREG(about.st_mode);
        self.size = has_size ? (size_t)about.st_size : VS_ANY_SIZE;
    } else
        self.string = source;
    XXH64_reset(&self.checksum, 0);
    const int version = take_header(&self);
    const uint64_t record_length = take_word(&self);
    const uint64_t matrix_count = take_word(&self);
    require_left(&self, record_length, 1);
    char *record = vs_lua_alloc(self.job, record_length + 1, 1);
    take_bytes(&self, record, record_length);
    vs_lua_require_room(L, record_length);
    lua_pushlstring(L, record, record_length);
    lua_newtable(L);
    for (size_t i = 0; i < matrix_count; i++) {
        push_matrix(&self);
        vs_lua_append(L, i);
    }
    take_checksum(&self);
    lua_pushinteger(L, version);
    return 3;
}

/* core.rotate_rows(z): what stands for z in a fit that is saved without its rows. */
static int rotate_rows(lua_State *L)
{
    vs_job *job = vs_lua_job(L, 0);
    const vs_matrix z = vs_lua_check_matrix(L, 1);
    const size_t rows = vs_least(z.rows, z.columns);
    double *values = vs_lua_new_matrix(L, rows, z.columns);
    vs_lua_check(job, vs_rotate_rows(job, z, vs_packed(values, rows, z.columns)));
    return 1;
}

void vs_bind_archive(lua_State *L)
{
    static const luaL_Reg functions[] = {{"write_archive", write_archive},
                                         {"read_archive", read_archive},
                                         {"rotate_rows", rotate_rows},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
