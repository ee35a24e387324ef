#include "data/csv/write.h"

#include <math.h>

#include "data/csv/stages.h"
#include "data/decimal.h"

enum { POLL_CELLS = 1 << 11 };

typedef struct {
    vs_job *job;
    char *bytes;
    size_t length, room;
    const char *special; /* the characters that need quotes */
} output;

static bool is_among(char c, const char *set)
{
    return c != 0 && strchr(set, c);
}

bool vs_csv_needs_guard(vs_text text)
{
    size_t i = 0;
    while (i < text.length && is_among(text.bytes[i], "' "))
        i++;
    return i < text.length && is_among(text.bytes[i], "=+-@\t\r\n");
}

static vs_status reserve(output *self, size_t more)
{
    if (self->bytes && self->length + more <= self->room)
        return VS_OK;
    self->room = (self->length + more) / 2 * 3 + 1024;
    self->bytes = vs_grow(self->job, self->bytes, self->length, self->room, 1);
    return self->bytes ? VS_OK : VS_NO_MEMORY;
}

/* Each of these leaves room for a separator. */
static vs_status write_text(output *self, vs_text text, bool quoted)
{
    VS_TRY(reserve(self, 2 * text.length + 4));
    const bool guarded = vs_csv_needs_guard(text);
    quoted |= vs_csv_trim(text).length < text.length;
    for (size_t i = 0; i < text.length; i++)
        quoted |= is_among(text.bytes[i], self->special);
    char *next = self->bytes + self->length;
    *next = '"';
    next += quoted;
    *next = '\'';
    next += guarded;
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '"')
            *next++ = '"';
        *next++ = text.bytes[i];
    }
    *next = '"';
    self->length = (size_t)(next + quoted - self->bytes);
    return VS_OK;
}

static vs_status write_heading(output *self, vs_text heading)
{
    return write_text(self, heading, vs_csv_classify(heading) >= VS_CSV_NUMBER);
}

static vs_status write_cell(output *self, const vs_csv_output *column, size_t i)
{
    const double code = i < column->codes.rows ? *vs_at(column->codes, i, 0) : NAN;
    const double number = i < column->numbers.rows ? *vs_at(column->numbers, i, 0) : NAN;
    if (code >= 1 && code <= (double)column->level_count) {
        const vs_text level = column->levels[(size_t)code - 1];
        return write_text(self, level, vs_csv_is_gap(level));
    }
    if (isnan(number))
        return write_text(self, (vs_text){"NA", 2}, false);
    VS_TRY(reserve(self, VS_DECIMAL_BYTES + 1));
    self->length += vs_write_decimal(number, self->bytes + self->length);
    return VS_OK;
}

vs_status vs_csv_write(vs_job *job, const vs_csv_output *columns, size_t width, size_t rows,
                       vs_text *result)
{
    output self = {.job = job, .special = width > 1 ? ",;\t\"\r\n" : ",;\t\"\r\n| "};
    for (size_t i = 0, cells = 0; i <= rows && width > 0; i++)
        for (size_t j = 0; j < width; j++) {
            VS_TRY(i == 0 ? write_heading(&self, columns[j].heading)
                          : write_cell(&self, &columns[j], i - 1));
            self.bytes[self.length++] = j + 1 < width ? ',' : '\n';
            if (++cells % POLL_CELLS == 0)
                VS_TRY(vs_poll(job));
        }
    *result = (vs_text){self.bytes ? self.bytes : "", self.length};
    return VS_OK;
}
