/* Splits the first rows, and counts the kinds of cell in each. */
#include "data/csv/sample.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static void count_cell(void *bytes, size_t length, void *data)
{
    vs_csv_sample *self = data;
    vs_csv_row *row = &self->rows[self->count];
    if (!bytes) {
        row->spare_spaces += row->cells > 0;
        return;
    }
    row->is_aligned = row->spare_spaces > 0;
    const bool quoted = vs_csv_was_quoted(bytes, length);
    const vs_text cell = vs_csv_trim((vs_text){bytes, length});
    const vs_csv_cell_kind kind = vs_csv_classify(cell);
    if (row->cells++ == 0) {
        row->starts_quoted = quoted;
        memcpy(row->first_cell, cell.bytes, vs_least(cell.length, sizeof row->first_cell));
    }
    vs_csv_wipe(bytes, length);
    if (kind == VS_CSV_EMPTY)
        return;
    row->filled++;
    row->extent = row->cells;
    row->words += kind == VS_CSV_WORD;
    row->numbers += kind >= VS_CSV_NUMBER;
    row->years += kind == VS_CSV_YEAR;
    row->bare_words += kind == VS_CSV_WORD && !quoted;
    row->bare_numbers += kind >= VS_CSV_NUMBER && !quoted;
}

static void count_row(int terminator, void *data)
{
    (void)terminator;
    vs_csv_sample *self = data;
    self->rows[self->count].end = self->offset;
    self->count += self->rows[self->count].filled > 0;
    self->rows[self->count] = (vs_csv_row){.start = self->offset};
}

/* The offset just past the line that starts at `start`, or past a bufferful of it. */
static size_t end_of_line(vs_text text, size_t start)
{
    const size_t limit = vs_least(start + VS_CSV_BUFFER, text.length);
    size_t end = start + 1;
    while (end < limit && text.bytes[end - 1] != '\n' && text.bytes[end - 1] != '\r')
        end++;
    return end;
}

/* libcsv gets at most a line at a time, so that each row's end is known. */
vs_status vs_csv_split_sample(const vs_csv_reader *reader, vs_csv_sample *sample, char *cell)
{
    const vs_text text = sample->text;
    struct csv_parser parser;
    vs_csv_start_parser(&parser, sample->separator, false, cell, vs_csv_cell_room(reader));
    if (text.length >= 3 && memcmp(text.bytes, BYTE_ORDER_MARK, 3) == 0)
        sample->offset = sample->rows[0].start = 3;
    while (sample->offset < text.length && sample->count < VS_CSV_SAMPLE_ROWS) {
        const size_t start = sample->offset;
        sample->offset = end_of_line(text, start);
        const size_t length = sample->offset - start;
        if (csv_parse(&parser, text.bytes + start, length, count_cell, count_row, sample) < length)
            return VS_OK;
        if (start / VS_CSV_BUFFER != sample->offset / VS_CSV_BUFFER)
            VS_TRY(vs_poll(reader->job));
    }
    if (sample->count < VS_CSV_SAMPLE_ROWS && reader->start + text.length == reader->size)
        csv_fini(&parser, count_cell, count_row, sample);
    return VS_OK;
}
