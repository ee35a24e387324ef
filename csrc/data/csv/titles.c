/* Where the table starts among the first rows, and how well they make one. */
#include "data/csv/sample.h"

/* What a row adds to the score. A ragged table must still win, to be reported as ragged. */
enum { FITTING_ROW = 3, RAGGED_ROW = 1, UNSPLIT_ROW = -2 };

/* The width is the commonest number of cells above one; the later on a tie, as titles come first.
 */
static void measure(vs_csv_sample *self)
{
    const vs_csv_row *rows = self->rows;
    size_t most = 0;
    self->width = 1;
    for (size_t i = 0; i < self->count; i++) {
        size_t same = 0;
        for (size_t k = 0; k < self->count; k++)
            same += rows[k].cells == rows[i].cells;
        if (rows[i].cells > 1 && same >= most) {
            self->width = rows[i].cells;
            most = same;
        }
    }
    for (size_t i = 0; i < self->count; i++)
        if (rows[i].cells == self->width && rows[i].extent > self->extent)
            self->extent = rows[i].extent;
}

bool vs_csv_has_numbers_from(const vs_csv_sample *sample, size_t first)
{
    for (size_t i = first; i < sample->count; i++)
        if (sample->rows[i].numbers > 0)
            return true;
    return false;
}

bool vs_csv_reads_as_names(const vs_csv_sample *sample, size_t i)
{
    if (!vs_csv_has_numbers_from(sample, i + 1))
        return false;
    const vs_csv_row *row = &sample->rows[i];
    const vs_csv_row *next = row + 1;
    const size_t names = row->words + row->years;
    const bool is_wordier = row->words > next->words || names > next->words + next->years;
    return is_wordier && 2 * names > row->filled;
}

/* The line ends between row i and the next. */
static size_t distance_below(const vs_csv_sample *self, size_t i)
{
    const size_t from = self->rows[i].end - 1;
    return vs_csv_count_lines((vs_text){self->text.bytes + from, self->rows[i + 1].start - from});
}

/* As a spreadsheet pads a title. The header ",x" of one column with row labels is not sparse. */
static bool is_sparse(const vs_csv_sample *self, const vs_csv_row *row)
{
    return 2 * row->filled <= self->extent && (self->extent > 2 || row->first_cell[0]);
}

static bool is_misshapen(const vs_csv_sample *self, const vs_csv_row *row)
{
    return row->cells < self->extent || row->extent > self->width || is_sparse(self, row);
}

/* A title as wide as the table shows only by the empty line above the row of names that follows. */
static bool stands_apart(const vs_csv_sample *self, size_t i)
{
    size_t next = i + 1;
    while (next < self->count && is_misshapen(self, &self->rows[next]))
        next++;
    return vs_csv_reads_as_names(self, next) && self->rows[next].filled == self->extent &&
           distance_below(self, next - 1) > distance_below(self, next);
}

/* Whether the row above the first full one, which does not read as names, is a title. If not, it
 * belongs to the table, and a header that does not fit the rows is dealt with later. */
static bool is_under_title(const vs_csv_sample *self, size_t full)
{
    const vs_csv_row *row = &self->rows[full];
    const vs_csv_row *above = row - 1;
    if (above->filled > 1)
        return row->numbers == 0 && is_sparse(self, above);
    if (full > 1 || above->cells > 1 || distance_below(self, 0) > 1)
        return true;
    /* The name of a single column looks just like a title: over "Smith, J." and other text with
     * separators, or over R's row names. */
    const bool has_row_names = self->width == 2 && above->starts_quoted && row->starts_quoted;
    return vs_csv_has_numbers_from(self, full) && !has_row_names;
}

static size_t find_header(const vs_csv_sample *self)
{
    const vs_csv_row *rows = self->rows;
    size_t full = 0;
    while (full < self->count && (is_misshapen(self, &rows[full]) || stands_apart(self, full)))
        full++;
    if (full == 0 || full == self->count)
        return 0;
    if (vs_csv_reads_as_names(self, full) || is_under_title(self, full))
        return full;
    size_t header = full - 1;
    while (header > 0 && !vs_csv_reads_as_names(self, header) && rows[header - 1].filled > 1 &&
           rows[header - 1].cells == rows[header].cells)
        header--;
    return header;
}

static bool is_data(const vs_csv_sample *self, size_t i)
{
    const vs_csv_row *row = &self->rows[i];
    const bool is_mostly_numbers = row->filled > 1 && 2 * row->numbers > row->filled;
    const bool continues_table = i >= 2 && row[-1].extent == row->extent &&
                                 row[-2].extent == row->extent &&
                                 (row->numbers > 0 || row->filled > 2);
    const bool follows_like_header = i >= 1 && row[-1].filled > 1 && row[-1].first_cell[0] &&
                                     memcmp(row[-1].first_cell, self->rows[self->header].first_cell,
                                            sizeof row->first_cell) == 0;
    const bool is_record_with_gaps = row->cells == self->width && row->filled < row->extent &&
                                     row->numbers > 0 && row->filled > 1;
    return is_mostly_numbers || is_record_with_gaps || continues_table || follows_like_header;
}

const vs_csv_row *vs_csv_data_above_header(const vs_csv_sample *sample)
{
    for (size_t i = 0; i < sample->header; i++)
        if (is_data(sample, i))
            return &sample->rows[i];
    return NULL;
}

/* Whether the separator only cuts through the numbers of a single column, as in 1,5. */
static bool cuts_numbers(const vs_csv_sample *self)
{
    for (size_t i = 0; i < self->count; i++) {
        const vs_csv_row *row = &self->rows[i];
        vs_text line = {self->text.bytes + row->start, row->end - row->start};
        line.length -= line.bytes[line.length - 1] == '\n' || line.bytes[line.length - 1] == '\r';
        if (row->cells > 1 && (i == 0 || vs_csv_classify(vs_csv_trim(line)) < VS_CSV_NUMBER))
            return false;
    }
    return true;
}

void vs_csv_find_table(vs_csv_sample *sample, bool may_have_titles)
{
    measure(sample);
    if (cuts_numbers(sample))
        return;
    sample->header = may_have_titles ? find_header(sample) : 0;
    /* Where spaces separate, rows of several widths come from cells of several words. */
    if (sample->separator == ' ' && vs_csv_data_above_header(sample))
        sample->header = 0;
    for (size_t i = sample->header; i < sample->count; i++) {
        const size_t cells = sample->rows[i].cells;
        if (cells == sample->width)
            sample->score += FITTING_ROW;
        else
            sample->score += cells > 1 ? RAGGED_ROW : UNSPLIT_ROW;
    }
    if (sample->score > 0)
        return;
    sample->score = sample->header == 0 && sample->rows[0].cells > 1;
    sample->header = 0;
}
