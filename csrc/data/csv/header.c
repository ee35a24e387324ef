/* Checks, once the columns are known, that the row taken for a header was not a row of data. */
#include <math.h>
#include <stdio.h>

#include "data/csv/stages.h"

static size_t rows_to_study(const vs_csv_reader *reader)
{
    return vs_least(reader->rows, VS_CSV_SAMPLE_ROWS);
}

/* Whether the first column starts with words or whole numbers that all differ. */
static bool could_be_labels(const vs_csv_reader *reader)
{
    const double *values = reader->columns[0].values;
    double keys[VS_CSV_SAMPLE_ROWS]; /* a word's number plus a half, which no whole number equals */
    for (size_t i = 0; i < rows_to_study(reader); i++) {
        size_t number = 0;
        const bool is_word = vs_csv_unbox(values[i], &number);
        if (!is_word && values[i] != floor(values[i]))
            return false;
        keys[i] = is_word ? (double)number + 0.5 : values[i];
        for (size_t k = 0; k < i; k++)
            if (keys[k] == keys[i])
                return false;
    }
    return true;
}

/* An empty corner over names or a row counter, as in the ",0,1,2" of pandas. Over other numbers it
 * may be a missing value. */
static bool has_corner(const vs_csv_reader *reader)
{
    const vs_csv_column *column = &reader->columns[0];
    if (reader->headings[0].length > 0 || reader->rows == 0 || !could_be_labels(reader))
        return false;
    return column->kind == VS_CSV_TEXT || column->values[0] == 0 || column->values[0] == 1;
}

static bool holds_numbers(const vs_csv_reader *reader, const vs_csv_column *column)
{
    if (column->kind != VS_CSV_NUMBERS)
        return column->kind == VS_CSV_STRAYS;
    for (size_t i = 0; i < reader->rows; i++)
        if (!isnan(column->values[i]))
            return true;
    return false;
}

static bool holds_its_heading(const vs_csv_reader *reader, size_t j)
{
    for (size_t i = 0; i < rows_to_study(reader); i++) {
        size_t number = 0;
        if (vs_csv_unbox(reader->columns[j].values[i], &number) &&
            vs_csv_are_equal(vs_text_at(&reader->texts, number), reader->headings[j]))
            return true;
    }
    return false;
}

/* Whether a row of data has years wherever the header does. */
static bool years_recur(const vs_csv_reader *reader)
{
    for (size_t i = 0; i < rows_to_study(reader); i++) {
        bool has_years = true;
        for (size_t j = 0; j < reader->width && has_years; j++)
            if (vs_csv_classify(reader->headings[j]) == VS_CSV_YEAR)
                has_years = vs_csv_is_year(reader->columns[j].values[i]);
        if (has_years)
            return true;
    }
    return false;
}

static bool header_is_data(const vs_csv_reader *reader)
{
    size_t values = 0;
    size_t years = 0;
    size_t levels = 0;
    for (size_t j = 0; j < reader->width; j++) {
        const vs_csv_column *column = &reader->columns[j];
        vs_csv_cell_kind kind = vs_csv_classify(reader->headings[j]);
        if (column->kind == VS_CSV_STRAYS && vs_csv_resembles_number(reader->headings[j]))
            kind = kind == VS_CSV_WORD ? VS_CSV_NUMBER : kind;
        if (kind == VS_CSV_WORD && holds_numbers(reader, column))
            return false;
        years += kind == VS_CSV_YEAR;
        values += kind == VS_CSV_NUMBER || (kind == VS_CSV_GAP && holds_numbers(reader, column));
        levels += kind == VS_CSV_WORD && holds_its_heading(reader, j);
    }
    return values > 0 || (years > 0 && years_recur(reader)) ||
           (reader->width > 1 && 2 * levels > reader->width);
}

vs_status vs_csv_check_header(const vs_csv_reader *reader)
{
    if (reader->labels_are_assumed && !could_be_labels(reader))
        return vs_fail(reader->job,
                       "%s:%u: this row has %zu cells, but the header on line %zu has %zu; if the "
                       "rows start with labels, start the header with the name rownames",
                       reader->name, reader->lines[0], reader->width, reader->header_line,
                       reader->width - 1);
    if (reader->header != VS_CSV_LIKELY_HEADER || has_corner(reader) || !header_is_data(reader))
        return VS_OK;
    char skip[48] = "";
    if (reader->skipped > 0)
        (void)snprintf(skip, sizeof skip, " and skip = %zu", reader->skipped);
    return vs_fail(reader->job,
                   "%s:%zu: this row looks like data, not a header; pass header = false%s if it is "
                   "data, or header = true if it names the columns",
                   reader->name, reader->header_line, skip);
}
