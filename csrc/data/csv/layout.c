/* Finds the separator and the header. The first rows are split under each likely separator, and
 * the one that makes the most of them a table wins. */
#include <math.h>

#include "data/csv/stages.h"
#include "data/decimal.h"

enum { ENOUGH_ROWS = 6, MOST_ROWS = 64, MOST_SAMPLE = 1 << 24 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* A row with something in it. */
typedef struct {
    size_t start, end;
    size_t cells, filled, numbers;
    size_t extent; /* the cells up to the last filled one */
    bool starts_filled;
} row;

typedef struct {
    char separator;
    row rows[MOST_ROWS + 1]; /* the one after the last is being split */
    size_t count, offset;
    size_t width, header;
    long score;
} guess;

typedef struct {
    vs_csv_reader *reader;
    vs_text sample;
    char *cell;
    char *names; /* where the next heading is copied to */
    size_t named;
} finder;

static void count_cell(void *bytes, size_t length, void *data)
{
    guess *self = data;
    row *current = &self->rows[self->count];
    const vs_text cell = vs_csv_trim((vs_text){bytes, length});
    vs_decimal number;
    current->cells++;
    if (cell.length == 0)
        return;
    current->filled++;
    current->numbers += vs_read_decimal(cell.bytes, cell.length, &number) && isfinite(number.value);
    current->extent = current->cells;
    current->starts_filled |= current->cells == 1;
}

static void count_row(int terminator, void *data)
{
    (void)terminator;
    guess *self = data;
    self->rows[self->count].end = self->offset;
    self->count += self->rows[self->count].filled > 0;
    self->rows[self->count] = (row){.start = self->offset};
}

/* libcsv gets at most a line at a time, so that each row's end is known. */
static vs_status split_sample(const finder *self, guess *result)
{
    const vs_text sample = self->sample;
    struct csv_parser parser;
    vs_csv_start_parser(&parser, result->separator, false, self->cell,
                        vs_csv_cell_room(self->reader));
    if (sample.length >= 3 && memcmp(sample.bytes, BYTE_ORDER_MARK, 3) == 0)
        result->offset = result->rows[0].start = 3;
    while (result->offset < sample.length && result->count < MOST_ROWS) {
        const size_t start = result->offset, limit = vs_least(start + VS_CSV_BUFFER, sample.length);
        size_t end = start + 1;
        while (end < limit && sample.bytes[end - 1] != '\n' && sample.bytes[end - 1] != '\r')
            end++;
        result->offset = end;
        if (csv_parse(&parser, sample.bytes + start, end - start, count_cell, count_row, result) <
            end - start)
            return VS_OK;
        if (start / VS_CSV_BUFFER != end / VS_CSV_BUFFER)
            VS_TRY(vs_poll(self->reader->job));
    }
    if (result->count < MOST_ROWS && sample.length == self->reader->size)
        csv_fini(&parser, count_cell, count_row, result);
    return VS_OK;
}

/* The commonest number of cells above one; the later on a tie, as titles come first. */
static size_t usual_width(const guess *self)
{
    size_t width = 1, most = 0;
    for (size_t i = 0; i < self->count; i++) {
        size_t same = 0;
        for (size_t k = 0; k < self->count; k++)
            same += self->rows[k].cells == self->rows[i].cells;
        if (self->rows[i].cells > 1 && same >= most) {
            width = self->rows[i].cells;
            most = same;
        }
    }
    return width;
}

static bool is_sparse(const row *candidate, size_t width)
{
    return 2 * candidate->filled <= width && (width > 2 || candidate->starts_filled);
}

/* A title as wide as the table shows only by the empty line between it and a row of names. */
static bool stands_apart(const guess *self, size_t i)
{
    const row *rows = self->rows + i;
    return i + 2 < self->count && rows[1].numbers == 0 && rows[2].numbers > 0 &&
           rows[1].filled == self->width &&
           rows[1].start - rows[0].end > rows[2].start - rows[1].end;
}

/* The first row as wide as the table, unless that reads as data under a header with gaps. */
static size_t find_header(const guess *self)
{
    size_t i = 0;
    while (i < self->count && (self->rows[i].cells < self->width ||
                               is_sparse(&self->rows[i], self->width) || stands_apart(self, i)))
        i++;
    if (i == 0 || i == self->count)
        return 0;
    const row *above = &self->rows[i - 1], *wide = &self->rows[i];
    const size_t numbers_below = i + 1 < self->count ? self->rows[i + 1].numbers : 0;
    if (above->filled == 1)
        return wide->numbers < wide->filled && (i + 1 < self->count || wide->numbers == 0) ? i
                                                                                           : i - 1;
    const bool names_numbers = wide->numbers < numbers_below && 2 * wide->numbers < wide->filled;
    return names_numbers || (wide->numbers == 0 && is_sparse(above, self->width)) ? i : i - 1;
}

static void judge(guess *self)
{
    self->width = usual_width(self);
    self->header = find_header(self);
    if (self->count == 0 || self->rows[self->header].cells == 1)
        return;
    /* A ragged table is still a table: it must win, to be reported as ragged. */
    for (size_t i = self->header; i < self->count; i++)
        self->score += self->rows[i].cells == self->width ? 3 : self->rows[i].cells > 1 ? 1 : -2;
    if (self->header == 0 && self->score < 1)
        self->score = 1;
}

static vs_status choose(const finder *self, guess *best)
{
    /* Ties go to the earlier, since commas also turn up in numbers and in prose. A file of one
     * column is thus read with tabs, and its decimal commas stay whole. */
    const char given[] = {self->reader->separator, 0};
    const char *separators = *given ? given : "\t;,";
    for (const char *separator = separators; *separator; separator++) {
        guess candidate = {.separator = *separator};
        VS_TRY(split_sample(self, &candidate));
        judge(&candidate);
        if (best->count == 0 || candidate.score > best->score)
            *best = candidate;
    }
    if (best->score <= 0)
        best->header = 0;
    return VS_OK;
}

/* Reads more and more of the input, until there are enough rows to go by. */
static vs_status study_start(finder *self, guess *best)
{
    vs_csv_reader *reader = self->reader;
    char *bytes = NULL;
    for (size_t room = VS_CSV_BUFFER;; room *= 4) {
        const size_t held = self->sample.length, length = vs_least(room, reader->size);
        bytes = vs_grow(reader->job, bytes, held, length, 1);
        VS_TRY(vs_job_status(reader->job));
        VS_TRY(vs_csv_fetch(reader, held, length - held, bytes + held));
        self->sample = (vs_text){bytes, length};
        VS_TRY(vs_csv_check_start(reader, self->sample));
        *best = (guess){0};
        VS_TRY(choose(self, best));
        const bool sure = best->score > 0 && best->count >= best->header + ENOUGH_ROWS;
        if (sure || best->count == MOST_ROWS || length == reader->size || room >= MOST_SAMPLE)
            return VS_OK;
    }
}

static void add_heading(void *bytes, size_t length, void *data)
{
    finder *self = data;
    const vs_text name = vs_csv_unguard(vs_csv_trim((vs_text){bytes, length}));
    if (self->named < self->reader->width)
        self->reader->headings[self->named++] =
            (vs_text){memcpy(self->names, name.bytes, name.length), name.length};
    self->names += name.length;
}

/* Sets the width, and the number of columns before the first heading. Programs differ on a
 * separator at the end of a line, and R's write.table leaves out the heading of its row names. */
static void reconcile(finder *self, const guess *best)
{
    const row *header = &best->rows[best->header], *first = header + 1;
    size_t extent = header->extent;
    self->reader->width = header->cells;
    if (best->header + 1 == best->count || first->cells != best->width)
        return;
    for (const row *next = first; next < best->rows + best->count; next++)
        extent = next->extent > extent ? next->extent : extent;
    const char *bytes = self->sample.bytes;
    if (extent == header->extent && first->cells >= extent && first->cells <= header->cells + 1) {
        self->reader->width = first->cells;
    } else if (first->cells == header->cells + 1 && bytes[header->start] == '"' &&
               bytes[first->start] == '"') {
        self->reader->width = first->cells;
        self->named = 1;
    }
}

static vs_status read_header(finder *self, const row *header)
{
    vs_csv_reader *reader = self->reader;
    if (header->numbers == header->filled && header->starts_filled)
        return vs_fail(reader->job,
                       "%s:%zu: this row holds only numbers, but the first must be a header that "
                       "names the columns",
                       reader->name, reader->header_line);
    const size_t length = header->end - header->start;
    reader->headings = VS_NEW(reader->job, vs_text, reader->width);
    reader->columns = VS_NEW(reader->job, vs_csv_column, reader->width);
    self->names = VS_NEW(reader->job, char, length);
    VS_TRY(vs_job_status(reader->job));
    for (size_t j = 0; j < reader->width; j++)
        reader->headings[j].bytes = "";
    struct csv_parser parser;
    vs_csv_start_parser(&parser, reader->separator, true, self->cell, vs_csv_cell_room(reader));
    if (csv_parse(&parser, self->sample.bytes + header->start, length, add_heading, NULL, self) <
            length ||
        csv_fini(&parser, add_heading, NULL, self) != 0)
        return vs_csv_reject(reader, reader->header_line, csv_error(&parser));
    return VS_OK;
}

static size_t line_at(vs_text sample, size_t offset)
{
    return 1 + vs_csv_count_lines((vs_text){sample.bytes, offset});
}

vs_status vs_csv_open(vs_csv_reader *reader)
{
    finder self = {.reader = reader, .cell = VS_NEW(reader->job, char, vs_csv_cell_room(reader))};
    guess best = {0};
    VS_TRY(study_start(&self, &best));
    const row *header = &best.rows[best.header];
    reader->separator = best.separator;
    reader->header_line = line_at(self.sample, header->start);
    if (header->cells > VS_CSV_MAX_COLUMNS)
        return vs_fail(reader->job, "%s:%zu: there are more than the limit of %d columns",
                       reader->name, reader->header_line, VS_CSV_MAX_COLUMNS);
    if (best.count == 0 && reader->size - header->start > VS_CSV_MAX_CELL)
        return vs_csv_reject(reader, reader->header_line, CSV_ENOMEM);
    if (best.count == 0)
        return vs_fail(reader->job, "%s is empty; it needs a header that names the columns",
                       reader->name);
    reconcile(&self, &best);
    VS_TRY(read_header(&self, header));
    size_t start = header->end;
    start += start < self.sample.length && memcmp(self.sample.bytes + start - 1, "\r\n", 2) == 0;
    return vs_csv_scan(reader, start, line_at(self.sample, start));
}
