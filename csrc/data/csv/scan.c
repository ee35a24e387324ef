/* One quick pass over the bytes. In strict CSV a line's end is a row's end exactly when an even
 * number of quotes precede it; and if the file is not strict CSV, the piece with the first fault
 * still starts in the right place, and reports it. */
#include "data/csv/stages.h"

enum { PIECE_BYTES = 1 << 20 };

typedef struct {
    vs_csv_reader *reader;
    size_t offset, line;            /* of the next byte */
    size_t line_start, last_return; /* the offsets just past the last line end, and the last CR */
    bool quoted;
    int due;                 /* bytes left of a UTF-8 character */
    uint8_t lowest, highest; /* that the next of them may be */
    vs_csv_piece piece;
} scanner;

/* Table 3-7 of the Unicode standard. A zero byte is what UTF-16 looks like, and never text. */
static bool continues_utf8(scanner *self, uint8_t byte)
{
    const bool continues = self->due > 0;
    if (continues ? byte < self->lowest || byte > self->highest : byte < 0xc2 || byte > 0xf4)
        return !continues && byte > 0 && byte < 0x80;
    self->due = continues ? self->due - 1 : byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    self->lowest = byte == 0xe0 ? 0xa0 : byte == 0xf0 ? 0x90 : 0x80;
    self->highest = byte == 0xed ? 0x9f : byte == 0xf4 ? 0x8f : 0xbf;
    return true;
}

static vs_status reject_encoding(const vs_csv_reader *reader, size_t line)
{
    return vs_fail(reader->job, "%s:%zu: this is not UTF-8 text; save the file as \"CSV UTF-8\"",
                   reader->name, line);
}

vs_status vs_csv_check_start(vs_csv_reader *reader, vs_text text)
{
    scanner self = {0};
    size_t good = 0;
    while (good < text.length && continues_utf8(&self, (uint8_t)text.bytes[good]))
        good++;
    if (good < text.length || (self.due > 0 && reader->start + text.length == reader->size))
        return reject_encoding(reader,
                               1 + reader->skip + vs_csv_count_lines((vs_text){text.bytes, good}));
    return vs_poll(reader->job);
}

static void end_piece(scanner *self, size_t end)
{
    vs_csv_reader *reader = self->reader;
    vs_csv_piece *piece = &self->piece;
    piece->end = end;
    /* Every cell takes a byte, which keeps a wide header over short lines from costing memory. */
    piece->capacity = vs_least(piece->capacity, (end - piece->start + 1) / reader->width);
    piece->first_row = reader->capacity;
    reader->capacity += piece->capacity;
    reader->pieces[reader->piece_count++] = *piece;
    *piece = (vs_csv_piece){.start = end, .line = self->line};
}

static void end_line(scanner *self, size_t offset, bool is_return)
{
    self->line += is_return || self->last_return != offset;
    self->last_return = is_return ? offset + 1 : self->last_return;
    if (self->quoted)
        return;
    self->piece.capacity += offset > self->line_start;
    self->line_start = offset + 1;
    if (!is_return && offset + 1 - self->piece.start >= PIECE_BYTES)
        end_piece(self, offset + 1);
}

/* Whether eight bytes are all ASCII, and above the quote. */
static inline bool is_plain(const char *bytes)
{
    const uint64_t each = UINT64_MAX / 255;
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return (((word - each * ('"' + 1)) | word) & each * 0x80) == 0;
}

static vs_status scan_bytes(scanner *self, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length;) {
        while (self->due == 0 && i + 8 <= length && is_plain(bytes + i))
            i += 8;
        for (const size_t end = vs_least(i + 8, length); i < end; i++) {
            if (!continues_utf8(self, (uint8_t)bytes[i]))
                return reject_encoding(self->reader, self->line);
            self->quoted ^= bytes[i] == '"';
            if (bytes[i] == '\n' || bytes[i] == '\r')
                end_line(self, self->offset + i, bytes[i] == '\r');
        }
    }
    self->offset += length;
    return VS_OK;
}

vs_status vs_csv_scan(vs_csv_reader *reader, size_t offset, size_t line)
{
    scanner self = {.reader = reader,
                    .offset = offset,
                    .line = line,
                    .line_start = offset,
                    .piece = {.start = offset, .line = line}};
    char *buffer = VS_NEW(reader->job, char, vs_least(reader->size, VS_CSV_BUFFER));
    reader->pieces = VS_NEW(reader->job, vs_csv_piece, reader->size / PIECE_BYTES + 1);
    VS_TRY(vs_job_status(reader->job));
    while (self.offset < reader->size) {
        const size_t length = vs_least(reader->size - self.offset, VS_CSV_BUFFER);
        VS_TRY(vs_csv_fetch(reader, self.offset, length, buffer));
        VS_TRY(scan_bytes(&self, buffer, length));
    }
    if (self.due > 0)
        return reject_encoding(reader, self.line);
    if (self.line > INT32_MAX)
        return vs_fail(reader->job, "%s has more than the limit of %d lines", reader->name,
                       INT32_MAX);
    self.piece.capacity += reader->size > self.line_start;
    end_piece(&self, reader->size);
    return VS_OK;
}
