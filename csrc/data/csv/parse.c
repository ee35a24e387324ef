/* Splits the pieces with libcsv, each into its own rows of the columns, then closes the gaps that
 * empty rows left and gives the pieces' texts common numbers. */
#include <math.h>

#include "base/threads.h"
#include "data/csv/stages.h"
#include "data/decimal.h"

typedef struct {
    vs_csv_reader *reader;
    double *missing; /* the numbers that reader->missing spells, or NaN */
    char **scratch;  /* by worker: a buffer, then a cell */
    size_t buffer_room;
} shared;

typedef struct {
    const shared *all;
    vs_csv_reader *reader;
    vs_csv_piece piece; /* a copy, so that threads do not write to one cache line */
    struct csv_parser parser;
    size_t cells;             /* so far in this row */
    size_t row, writable;     /* where its cells go, and how many may */
    size_t line, line_breaks; /* where it starts, and those inside its cells */
    bool filled, after_return, failed;
} splitter;

static bool is_missing(const vs_csv_reader *reader, vs_text cell, bool quoted)
{
    for (size_t i = 0; i < reader->missing_count; i++)
        if (vs_csv_are_equal(reader->missing[i], cell))
            return true;
    if (cell.length == 0)
        return true;
    if (!reader->marks_are_gaps || !vs_csv_is_gap(cell))
        return false;
    /* Quotes make a mark text. Where all text has them, they do so only for Namibia. */
    return !quoted || (reader->quotes_all_text && !vs_csv_are_equal(cell, (vs_text){"NA", 2}));
}

/* Counts the number's vote for its decimal mark. False if the file's mark is the other one. */
static inline bool accept_number(splitter *self, const vs_decimal *number, double *value)
{
    const vs_csv_reader *reader = self->reader;
    *value = number->value;
    for (size_t i = 0; i < reader->missing_count; i++)
        if (number->value == self->all->missing[i])
            *value = NAN;
    if (!number->mark)
        return !isnan(number->value); /* Nan is a name, unless its column is numeric */
    vs_csv_votes *votes = number->mark == '.' ? &self->piece.point : &self->piece.comma;
    votes->seen++;
    votes->clear += !number->ambiguous;
    return !reader->decimal || number->mark == reader->decimal;
}

static inline bool read_number(splitter *self, vs_text cell, double *value)
{
    vs_decimal number;
    return vs_read_decimal(cell.bytes, cell.length, &number) && accept_number(self, &number, value);
}

static bool read_grouped(splitter *self, vs_text cell, double *value)
{
    vs_decimal number;
    return vs_read_grouped(cell.bytes, cell.length, &number) &&
           (!number.ambiguous || self->reader->decimal_is_sure) &&
           accept_number(self, &number, value);
}

/* A cell that was not a plain number as it stood. libcsv leaves spaces around it only inside
 * quotes, where they belong to a text. */
static double read_other(splitter *self, vs_csv_column *column, vs_text cell, bool quoted)
{
    const vs_text trimmed = vs_csv_trim(cell);
    if (quoted)
        self->line_breaks += vs_csv_count_lines(cell);
    if (is_missing(self->reader, trimmed, quoted))
        return NAN;
    double value = NAN;
    if (column->kind != VS_CSV_TEXT) {
        if (trimmed.length < cell.length && read_number(self, trimmed, &value))
            return value;
        if (read_grouped(self, trimmed, &value))
            return value;
    }
    if (!atomic_load_explicit(&column->has_text, memory_order_relaxed))
        atomic_store_explicit(&column->has_text, true, memory_order_relaxed);
    const bool is_padded = cell.bytes[0] == ' ' || cell.bytes[cell.length - 1] == ' ';
    const vs_text text = vs_csv_unguard(is_padded ? cell : trimmed);
    size_t number = 0;
    if (!self->failed && vs_intern(self->reader->job, &self->piece.texts, text, &number) != VS_OK)
        self->failed = true;
    return vs_csv_box(number);
}

static void add_cell(void *bytes, size_t length, void *data)
{
    if (!bytes)
        return;
    splitter *self = data;
    const vs_text cell = {bytes, length};
    const size_t j = self->cells++;
    self->filled = self->filled || vs_csv_trim(cell).length > 0;
    if (j < self->writable) {
        vs_csv_column *column = &self->reader->columns[j];
        double *value = &column->values[self->row];
        if (column->kind == VS_CSV_TEXT || !read_number(self, cell, value))
            *value = read_other(self, column, cell, vs_csv_was_quoted(bytes, length));
    }
    if (vs_csv_was_quoted(bytes, length))
        vs_csv_wipe(bytes, length);
}

static void fail_row(splitter *self, int code)
{
    if (!self->failed) {
        self->piece.bad_line = self->line;
        self->piece.bad_width = self->cells;
        self->piece.bad_code = code;
    }
    self->failed = true;
}

static void start_row(splitter *self)
{
    self->row = self->piece.first_row + self->piece.rows;
    self->writable = self->piece.rows < self->piece.capacity ? self->reader->width : 0;
    self->cells = self->line_breaks = 0;
    self->filled = false;
}

static void end_row(int terminator, void *data)
{
    splitter *self = data;
    if (self->filled && self->cells != self->writable) {
        fail_row(self, CSV_SUCCESS);
    } else if (self->filled) {
        self->reader->lines[self->row] = (uint32_t)self->line;
        self->piece.rows++;
    }
    self->line +=
        self->line_breaks + !(terminator == '\n' && self->after_return && self->cells == 0);
    self->after_return = terminator == '\r';
    start_row(self);
}

static vs_status split_piece(void *data, size_t task, size_t worker)
{
    const shared *all = data;
    vs_csv_reader *reader = all->reader;
    const size_t cell_room = vs_csv_cell_room(reader);
    if (!all->scratch[worker])
        all->scratch[worker] = VS_NEW(reader->job, char, all->buffer_room + cell_room);
    VS_TRY(vs_job_status(reader->job));
    char *buffer = all->scratch[worker];
    splitter self = {.all = all,
                     .reader = reader,
                     .piece = reader->pieces[task],
                     .line = reader->pieces[task].line};
    self.piece.rows = 0;
    self.piece.point = self.piece.comma = (vs_csv_votes){0};
    start_row(&self);
    vs_csv_start_parser(&self.parser, reader->separator, true, buffer + all->buffer_room,
                        cell_room);
    for (size_t offset = self.piece.start; offset < self.piece.end && !self.failed;
         offset += all->buffer_room) {
        const size_t length = vs_least(all->buffer_room, self.piece.end - offset);
        VS_TRY(vs_csv_fetch(reader, offset, length, buffer));
        if (csv_parse(&self.parser, buffer, length, add_cell, end_row, &self) < length)
            fail_row(&self, csv_error(&self.parser));
    }
    if (!self.failed && csv_fini(&self.parser, add_cell, end_row, &self) != 0)
        fail_row(&self, CSV_EPARSE);
    reader->pieces[task] = self.piece;
    return vs_job_status(reader->job);
}

static const char *advice_on_width(const vs_csv_reader *reader, const vs_csv_piece *piece)
{
    const bool is_wider = piece->bad_width > reader->width;
    if (reader->separator == ' ')
        return is_wider ? "; spaces separate the cells, so one that holds a space must be in quotes"
                        : "; spaces separate the cells, so a missing value must be written as NA";
    return is_wider ? "; a cell that holds the separator must be in quotes" : "";
}

static vs_status reject_piece(const vs_csv_reader *reader, const vs_csv_piece *piece)
{
    if (piece->bad_code != CSV_SUCCESS)
        return vs_csv_reject(reader, piece->bad_line, piece->bad_code);
    const bool is_near_top = reader->rows + piece->rows <= (reader->header == VS_CSV_NO_HEADER);
    return vs_fail(
        reader->job,
        "%s:%zu: this row has %zu cell%s, but the table has %zu column%s (its %s is on line "
        "%zu)%s%s",
        reader->name, piece->bad_line, piece->bad_width, piece->bad_width == 1 ? "" : "s",
        reader->width, reader->width == 1 ? "" : "s",
        reader->header == VS_CSV_NO_HEADER ? "first row" : "header", reader->header_line,
        advice_on_width(reader, piece),
        is_near_top ? "; if the table starts lower, pass skip = the number of lines above it" : "");
}

static vs_status append_piece(vs_csv_reader *reader, vs_csv_piece *piece)
{
    size_t *numbers = VS_NEW(reader->job, size_t, piece->texts.count);
    VS_TRY(vs_job_status(reader->job));
    for (size_t i = 0; i < piece->texts.count; i++)
        VS_TRY(vs_intern(reader->job, &reader->texts, vs_text_at(&piece->texts, i), &numbers[i]));
    for (size_t j = 0; j < reader->width; j++) {
        const vs_csv_column *column = &reader->columns[j];
        double *values = column->values + reader->rows;
        if (piece->first_row > reader->rows)
            memmove(values, column->values + piece->first_row, piece->rows * sizeof *values);
        for (size_t i = 0, rows = column->has_text ? piece->rows : 0, number = 0; i < rows; i++)
            if (vs_csv_unbox(values[i], &number))
                values[i] = vs_csv_box(numbers[number]);
    }
    memmove(reader->lines + reader->rows, reader->lines + piece->first_row,
            piece->rows * sizeof *reader->lines);
    reader->rows += piece->rows;
    vs_free(reader->job, numbers);
    vs_clear_dictionary(reader->job, &piece->texts);
    return vs_poll(reader->job);
}

vs_status vs_csv_parse(vs_csv_reader *reader)
{
    vs_job *job = reader->job;
    shared all = {.reader = reader,
                  .missing = VS_NEW(job, double, reader->missing_count),
                  .scratch = VS_NEW(job, char *, job->threads),
                  .buffer_room = vs_least(reader->size, VS_CSV_BUFFER)};
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < reader->missing_count; i++) {
        vs_decimal number;
        const bool is_number =
            vs_read_decimal(reader->missing[i].bytes, reader->missing[i].length, &number);
        all.missing[i] = is_number ? number.value : NAN;
    }
    VS_TRY(vs_parallel(job, reader->piece_count, split_piece, &all));
    for (size_t worker = 0; worker < job->threads; worker++)
        vs_free(job, all.scratch[worker]);
    reader->rows = 0;
    for (vs_csv_piece *piece = reader->pieces; piece < reader->pieces + reader->piece_count;
         piece++)
        VS_TRY(piece->bad_line > 0 ? reject_piece(reader, piece) : append_piece(reader, piece));
    return VS_OK;
}
