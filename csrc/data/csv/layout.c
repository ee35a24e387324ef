/* Finds the separator and reads the header. The first rows are split under each likely separator,
 * and the one that makes the most of them a table wins. */
#include "data/csv/sample.h"

enum { ENOUGH_ROWS = 6, MOST_SAMPLE = 1 << 24 };

typedef struct {
    vs_csv_reader *reader;
    vs_text text;
    char *spaced; /* that text as it reads if spaces separate the cells */
    char *cell;
    char *names; /* where the next heading is copied to */
    size_t named;
} finder;

static size_t line_at(const finder *self, size_t offset)
{
    return 1 + self->reader->skip + vs_csv_count_lines((vs_text){self->text.bytes, offset});
}

/* Moves reader->start past the lines that the caller wants skipped. */
static vs_status skip_lines(vs_csv_reader *reader)
{
    if (reader->skip == 0)
        return VS_OK;
    char *buffer = VS_NEW(reader->job, char, VS_CSV_BUFFER);
    VS_TRY(vs_job_status(reader->job));
    size_t skipped = 0;
    bool after_return = false;
    for (; reader->start < reader->size; reader->start++) {
        const size_t place = reader->start % VS_CSV_BUFFER;
        if (place == 0)
            VS_TRY(vs_csv_fetch(reader, reader->start,
                                vs_least(reader->size - reader->start, VS_CSV_BUFFER), buffer));
        const bool starts_anew = !(after_return && buffer[place] == '\n');
        if (starts_anew && skipped == reader->skip)
            return VS_OK;
        after_return = buffer[place] == '\r';
        skipped += after_return || (starts_anew && buffer[place] == '\n');
    }
    return vs_fail(reader->job, "%s has nothing left after skip = %zu", reader->name, reader->skip);
}

/* Between spaces a quote is escaped by a backslash, as R's write.table does it. */
static vs_status text_between_spaces(finder *self, vs_text *text)
{
    vs_job *job = self->reader->job;
    vs_free(job, self->spaced);
    self->spaced = VS_NEW(job, char, text->length);
    VS_TRY(vs_job_status(job));
    text->bytes = memcpy(self->spaced, text->bytes, text->length);
    vs_csv_double_escaped_quotes(self->spaced, text->length);
    return VS_OK;
}

static vs_status try_separator(finder *self, char separator, vs_csv_sample *sample)
{
    const vs_csv_reader *reader = self->reader;
    *sample = (vs_csv_sample){.text = self->text, .separator = separator};
    if (separator == ' ' && reader->separator != ' ') /* or it was fetched so */
        VS_TRY(text_between_spaces(self, &sample->text));
    VS_TRY(vs_csv_split_sample(reader, sample, self->cell));
    vs_csv_find_table(sample, !reader->skip_is_given && reader->header != VS_CSV_NO_HEADER);
    return VS_OK;
}

static bool is_convincing(const vs_csv_sample *sample)
{
    const bool starts_at_top = sample->header == 0 && sample->rows[0].cells > 1;
    return sample->score > 0 && (starts_at_top || vs_csv_reads_as_names(sample, sample->header));
}

/* Spaces and bars also turn up in a single column of text, such as "Plot 7" under "site". */
static bool is_more_than_text(const vs_csv_sample *sample)
{
    const size_t rows = sample->count - sample->header;
    size_t aligned = 0;
    for (size_t i = sample->header; i < sample->count; i++)
        aligned += sample->rows[i].is_aligned;
    if (sample->rows[sample->header].starts_quoted || 2 * aligned > rows)
        return true;
    const bool mostly_fits = sample->score >= 2 * (long)rows;
    return mostly_fits && vs_csv_has_numbers_from(sample, sample->header) &&
           (sample->width > 2 || is_convincing(sample));
}

static vs_status choose(finder *self, vs_csv_sample *best)
{
    if (self->reader->separator)
        return try_separator(self, self->reader->separator, best);
    /* Ties go to the earlier, since commas also turn up in numbers and in prose. A file of one
     * column is thus read with tabs, and its decimal commas stay whole. */
    VS_TRY(try_separator(self, '\t', best));
    vs_csv_sample candidate;
    for (const char *usual = ";,"; *usual; usual++) {
        VS_TRY(try_separator(self, *usual, &candidate));
        if (best->count == 0 || candidate.score > best->score)
            *best = candidate;
    }
    for (const char *unusual = "| "; *unusual && !is_convincing(best); unusual++) {
        VS_TRY(try_separator(self, *unusual, &candidate));
        if (candidate.score > best->score && is_more_than_text(&candidate))
            *best = candidate;
    }
    return VS_OK;
}

/* Reads more and more of the input, until there are enough rows to go by. */
static vs_status study_start(finder *self, vs_csv_sample *best)
{
    vs_csv_reader *reader = self->reader;
    const size_t size = reader->size - reader->start;
    char *bytes = NULL;
    for (size_t room = VS_CSV_BUFFER;; room *= 4) {
        const size_t held = self->text.length;
        const size_t length = vs_least(room, size);
        bytes = vs_grow(reader->job, bytes, held, length, 1);
        VS_TRY(vs_job_status(reader->job));
        VS_TRY(vs_csv_fetch(reader, reader->start + held, length - held, bytes + held));
        self->text = (vs_text){bytes, length};
        VS_TRY(vs_csv_check_start(reader, self->text));
        VS_TRY(choose(self, best));
        const bool sure = best->score > 0 && best->count >= best->header + ENOUGH_ROWS;
        if (sure || best->count == VS_CSV_SAMPLE_ROWS || length == size || room >= MOST_SAMPLE)
            return VS_OK;
    }
}

static size_t indent_of(const vs_csv_sample *sample, const vs_csv_row *row)
{
    size_t indent = 0;
    while (sample->text.bytes[row->start + indent] == ' ')
        indent++;
    return indent;
}

/* Row labels without quotes are taken only between tabs or spaces, and in aligned columns only if
 * the header is blank above them. Otherwise a cell of two words would shift the columns. */
static bool may_have_bare_labels(const vs_csv_sample *sample)
{
    if (sample->separator != ' ')
        return sample->separator == '\t';
    const vs_csv_row *header = &sample->rows[sample->header];
    const vs_csv_row *first = header + 1;
    if (!header->is_aligned && !first->is_aligned)
        return true;
    const size_t label = strnlen(first->first_cell, sizeof first->first_cell);
    return indent_of(sample, header) >= indent_of(sample, first) + label;
}

/* Sets the width, and the number of columns before the first heading. Programs differ on a
 * separator at the end of a line, and R leaves out the heading of its row names. */
static void reconcile(finder *self, const vs_csv_sample *sample)
{
    vs_csv_reader *reader = self->reader;
    const vs_csv_row *header = &sample->rows[sample->header];
    const vs_csv_row *first = header + 1;
    reader->width = header->cells;
    if (reader->header == VS_CSV_NO_HEADER || sample->header + 1 == sample->count ||
        first->cells != sample->width)
        return;
    bool is_empty_beyond = true;
    for (const vs_csv_row *row = first; row < sample->rows + sample->count; row++)
        is_empty_beyond = is_empty_beyond && row->extent <= header->extent;
    const bool labels_are_quoted = header->starts_quoted && first->starts_quoted;
    const bool may_have_labels = labels_are_quoted || may_have_bare_labels(sample);
    if (is_empty_beyond && first->cells >= header->extent && first->cells <= header->cells + 1) {
        reader->width = first->cells;
    } else if (first->cells == header->cells + 1 && may_have_labels) {
        reader->width = first->cells;
        reader->labels_are_assumed = !labels_are_quoted;
        self->named = 1;
    }
}

static void study_quotes(vs_csv_reader *reader, const vs_csv_sample *sample)
{
    const vs_csv_row *header = &sample->rows[sample->header];
    reader->quotes_all_text = true;
    for (size_t i = sample->header; i < sample->count; i++)
        if (sample->rows[i].bare_words > 0)
            reader->quotes_all_text = false;
    /* Numbers in quotes over bare ones are names, as R and vs_csv_write have them. */
    const bool quotes_names = header->numbers > 0 && header->bare_numbers == 0 &&
                              sample->header + 1 < sample->count && header[1].bare_numbers > 0;
    if (quotes_names && reader->header == VS_CSV_LIKELY_HEADER)
        reader->header = VS_CSV_HEADER;
}

static void add_heading(void *bytes, size_t length, void *data)
{
    finder *self = data;
    if (!bytes)
        return;
    const vs_text name = vs_csv_unguard(vs_csv_trim((vs_text){bytes, length}));
    if (self->named < self->reader->width)
        self->reader->headings[self->named++] =
            (vs_text){memcpy(self->names, name.bytes, name.length), name.length};
    self->names += name.length;
}

static vs_status read_header(finder *self, const vs_csv_row *header)
{
    vs_csv_reader *reader = self->reader;
    const size_t length = header->end - header->start;
    reader->headings = VS_NEW(reader->job, vs_text, reader->width);
    self->names = VS_NEW(reader->job, char, length);
    VS_TRY(vs_job_status(reader->job));
    for (size_t j = 0; j < reader->width; j++)
        reader->headings[j].bytes = "";
    struct csv_parser parser;
    vs_csv_start_parser(&parser, reader->separator, true, self->cell, vs_csv_cell_room(reader));
    const char *bytes = self->text.bytes + header->start;
    if (csv_parse(&parser, bytes, length, add_heading, NULL, self) < length ||
        csv_fini(&parser, add_heading, NULL, self) != 0)
        return vs_csv_reject(reader, reader->header_line, csv_error(&parser));
    return VS_OK;
}

static vs_status check_table(const finder *self, const vs_csv_sample *sample)
{
    const vs_csv_reader *reader = self->reader;
    const vs_csv_row *header = &sample->rows[sample->header];
    if (header->cells > VS_CSV_MAX_COLUMNS)
        return vs_fail(reader->job, "%s:%zu: there are more than the limit of %d columns",
                       reader->name, reader->header_line, VS_CSV_MAX_COLUMNS);
    if (sample->count == 0 && self->text.length >= MOST_SAMPLE)
        return vs_fail(reader->job,
                       "%s:%zu: this row is longer than the limit of %d bytes for a header, or one "
                       "of its cells than that of %d; is a quote left open?",
                       reader->name, reader->header_line, MOST_SAMPLE, VS_CSV_MAX_CELL);
    if (sample->count == 0 && reader->size - reader->start - header->start > VS_CSV_MAX_CELL)
        return vs_csv_reject(reader, reader->header_line, CSV_ENOMEM);
    if (sample->count == 0)
        return vs_fail(reader->job, "%s is empty%s", reader->name,
                       reader->skip > 0 ? " below the lines to skip" : "");
    const vs_csv_row *data = vs_csv_data_above_header(sample);
    if (data)
        return vs_fail(reader->job,
                       "%s:%zu: a table of %zu columns starts here, but line %zu above it looks "
                       "like data, not a title; give each table a file of its own, or pass skip = "
                       "%zu to leave those lines out",
                       reader->name, reader->header_line, sample->extent,
                       line_at(self, data->start), reader->header_line - 1);
    return VS_OK;
}

vs_status vs_csv_open(vs_csv_reader *reader)
{
    finder self = {.reader = reader, .cell = VS_NEW(reader->job, char, vs_csv_cell_room(reader))};
    vs_csv_sample sample = {0};
    VS_TRY(skip_lines(reader));
    VS_TRY(study_start(&self, &sample));
    const vs_csv_row *header = &sample.rows[sample.header];
    self.text = sample.text;
    reader->separator = sample.separator;
    reader->header_line = line_at(&self, header->start);
    reader->skipped = sample.header > 0 ? line_at(&self, header[-1].end - 1) : reader->skip;
    VS_TRY(check_table(&self, &sample));
    reconcile(&self, &sample);
    study_quotes(reader, &sample);
    reader->columns = VS_NEW(reader->job, vs_csv_column, reader->width);
    size_t start = header->start;
    if (reader->header != VS_CSV_NO_HEADER) {
        VS_TRY(read_header(&self, header));
        start = header->end;
        start += start < self.text.length && memcmp(self.text.bytes + start - 1, "\r\n", 2) == 0;
    }
    return vs_csv_scan(reader, reader->start + start, line_at(&self, start));
}
