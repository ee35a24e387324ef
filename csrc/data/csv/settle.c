/* What only the whole file can tell: its decimal mark, and which columns are text. The pieces are
 * first split on the hope that either mark will do and that no text looks like a number. Where
 * that proves wrong, they are split again. */
#include <math.h>

#include "data/csv/stages.h"

enum { POLL_ROWS = 1 << 14, FEW_TEXTS = 3, MANY_NUMBERS = 10 };

/* Sets the decimal mark. True if some cell was read with the other one. */
static bool settle_decimal(vs_csv_reader *reader)
{
    vs_csv_votes point = {0}, comma = {0};
    for (const vs_csv_piece *piece = reader->pieces; piece < reader->pieces + reader->piece_count;
         piece++) {
        point = (vs_csv_votes){point.seen + piece->point.seen, point.clear + piece->point.clear};
        comma = (vs_csv_votes){comma.seen + piece->comma.seen, comma.clear + piece->comma.clear};
    }
    /* Semicolons are what a spreadsheet uses when its decimal mark is the comma. */
    const bool commas =
        comma.clear == point.clear ? reader->separator == ';' : comma.clear > point.clear;
    reader->decimal = commas ? ',' : '.';
    return (commas ? point : comma).seen > 0;
}

/* Digits among signs of grouping, money or percent, as in $1,200.50. Ranges and dates have an
 * inner hyphen. */
static bool resembles_number(vs_text text)
{
    /* The bytes of the euro, pound and yen signs, no-break spaces and the curly apostrophe too. */
    static const char DRESSING[] = " .,'%$()\xe2\x82\xac\xc2\xa3\xa5\xa0\x80\xaf\x99";
    bool has_digit = false;
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.bytes[i];
        if (c >= '0' && c <= '9')
            has_digit = true;
        else if (c == '-' || c == '+' ? has_digit : !strchr(DRESSING, c))
            return false;
    }
    return has_digit;
}

typedef struct {
    size_t cells, numbers, infinities, lookalikes;
    double distinct_numbers[MANY_NUMBERS], distinct_texts[FEW_TEXTS + 1];
    size_t number_count, text_count;
} census;

static void remember(double *seen, size_t *count, size_t room, double value)
{
    for (size_t i = 0; i < *count && *count < room; i++)
        if (seen[i] == value)
            return;
    if (*count < room)
        seen[(*count)++] = value;
}

/* Sets the kind of a column that holds text. `again` is set if its numbers are levels after all. */
static vs_status settle_kind(vs_csv_reader *reader, vs_csv_column *column, bool *again)
{
    census seen = {0};
    for (size_t i = 0, number = 0; i < reader->rows; i++) {
        const double value = column->values[i];
        if (vs_csv_unbox(value, &number)) {
            seen.cells++;
            seen.lookalikes += resembles_number(vs_text_at(&reader->texts, number));
            remember(seen.distinct_texts, &seen.text_count, FEW_TEXTS + 1, (double)number);
        } else if (isfinite(value)) {
            seen.cells++;
            seen.numbers++;
            remember(seen.distinct_numbers, &seen.number_count, MANY_NUMBERS, value);
        }
        seen.infinities += isinf(value) != 0;
        if (i % POLL_ROWS == 0)
            VS_TRY(vs_poll(reader->job));
    }
    /* Many different numbers among a few different words are measurements with gaps. */
    const bool numeric = 2 * (seen.numbers + seen.lookalikes) >= seen.cells ||
                         (seen.text_count <= FEW_TEXTS && seen.number_count == MANY_NUMBERS);
    column->kind = numeric ? VS_CSV_STRAYS : VS_CSV_TEXT;
    *again |= !numeric && seen.numbers + seen.infinities > 0;
    return VS_OK;
}

vs_status vs_csv_read(vs_csv_reader *reader)
{
    reader->lines = VS_NEW(reader->job, uint32_t, reader->capacity);
    VS_TRY(vs_csv_parse(reader));
    if (!reader->decimal && settle_decimal(reader))
        VS_TRY(vs_csv_parse(reader));
    bool again = false;
    for (vs_csv_column *column = reader->columns; column < reader->columns + reader->width;
         column++)
        if (column->has_text && column->kind != VS_CSV_TEXT)
            VS_TRY(settle_kind(reader, column, &again));
    if (again)
        VS_TRY(vs_csv_parse(reader));
    reader->codes = VS_NEW(reader->job, size_t, reader->texts.count);
    reader->used = VS_NEW(reader->job, size_t, reader->texts.count);
    return vs_job_status(reader->job);
}

/* Lists in reader->used the texts that a column holds. */
static vs_status gather_texts(vs_csv_reader *reader, const double *values, size_t *count)
{
    *count = 0;
    for (size_t i = 0, number = 0; i < reader->rows; i++) {
        if (vs_csv_unbox(values[i], &number) && reader->codes[number] == 0) {
            reader->codes[number] = 1;
            reader->used[(*count)++] = number;
        }
        if (i % POLL_ROWS == 0)
            VS_TRY(vs_poll(reader->job));
    }
    return VS_OK;
}

vs_status vs_csv_encode(vs_csv_reader *reader, size_t column, double *codes, vs_text **levels,
                        size_t *count)
{
    double *values = reader->columns[column].values;
    size_t *order = NULL;
    VS_TRY(gather_texts(reader, values, count));
    *levels = VS_NEW(reader->job, vs_text, *count);
    VS_TRY(vs_job_status(reader->job));
    for (size_t k = 0; k < *count; k++)
        (*levels)[k] = vs_text_at(&reader->texts, reader->used[k]);
    VS_TRY(vs_order_texts(reader->job, *levels, *count, &order));
    for (size_t k = 0; k < *count; k++) {
        (*levels)[k] = vs_text_at(&reader->texts, reader->used[order[k]]);
        reader->codes[reader->used[order[k]]] = k + 1;
    }
    for (size_t i = 0, number = 0; i < reader->rows; i++) {
        const bool is_text = vs_csv_unbox(values[i], &number);
        values[i] = is_text ? NAN : values[i];
        codes[i] = is_text ? (double)reader->codes[number] : NAN;
    }
    for (size_t k = 0; k < *count; k++)
        reader->codes[reader->used[k]] = 0;
    vs_free(reader->job, order);
    return vs_poll(reader->job);
}
