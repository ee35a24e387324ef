/* What only the whole file can tell: its decimal mark, and which columns are text. The pieces are
 * first split on the hope that either mark will do and that no text looks like a number. Where
 * that proves wrong, they are split again. */
#include <math.h>

#include "data/csv/stages.h"
#include "data/decimal.h"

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
    const vs_csv_votes chosen = commas ? comma : point;
    const vs_csv_votes other = commas ? point : comma;
    reader->decimal_is_sure = chosen.clear > 0 && other.clear == 0;
    return other.seen > 0;
}

typedef struct {
    size_t numbers;
    size_t infinities;
    size_t texts; /* besides the gaps */
    size_t gaps;  /* texts that would be missing values among numbers */
    size_t lookalikes;
    double distinct_numbers[MANY_NUMBERS];
    size_t number_count;
    double distinct_texts[FEW_TEXTS + 1];
    size_t text_count;
} census;

static void remember(double *seen, size_t *count, size_t room, double value)
{
    for (size_t i = 0; i < *count && *count < room; i++)
        if (seen[i] == value)
            return;
    if (*count < room)
        seen[(*count)++] = value;
}

static bool is_gap_among_numbers(const vs_csv_reader *reader, size_t number)
{
    const vs_text text = vs_csv_trim(vs_text_at(&reader->texts, number));
    return reader->marks_are_gaps ? vs_csv_is_gap_among_numbers(text)
                                  : vs_spells(text.bytes, text.length, "nan");
}

static void count_text(const vs_csv_reader *reader, size_t number, census *seen)
{
    if (reader->roles[number] == VS_CSV_GAP) {
        seen->gaps++;
        return;
    }
    seen->texts++;
    seen->lookalikes += reader->roles[number] == VS_CSV_NUMBER;
    remember(seen->distinct_texts, &seen->text_count, FEW_TEXTS + 1, (double)number);
}

static vs_status take_census(const vs_csv_reader *reader, const double *values, census *seen)
{
    for (size_t i = 0; i < reader->rows; i++) {
        size_t number = 0;
        if (vs_csv_unbox(values[i], &number)) {
            count_text(reader, number, seen);
        } else if (isfinite(values[i])) {
            seen->numbers++;
            remember(seen->distinct_numbers, &seen->number_count, MANY_NUMBERS, values[i]);
        }
        seen->infinities += isinf(values[i]) != 0;
        if (i % POLL_ROWS == 0)
            VS_TRY(vs_poll(reader->job));
    }
    return VS_OK;
}

static vs_csv_kind kind_of(const census *seen)
{
    if (seen->texts == 0)
        return seen->gaps > 0 && seen->numbers + seen->infinities == 0 ? VS_CSV_TEXT
                                                                       : VS_CSV_NUMBERS;
    if (2 * (seen->numbers + seen->lookalikes) >= seen->numbers + seen->texts)
        return VS_CSV_STRAYS;
    /* Many different numbers among a few different words are measurements with gaps. */
    const bool is_measured = seen->text_count <= FEW_TEXTS && seen->number_count == MANY_NUMBERS;
    return is_measured ? VS_CSV_STRAYS : VS_CSV_TEXT;
}

/* Sets the kind of a column that holds text. `again` is set if its numbers are levels after all. */
static vs_status settle_kind(vs_csv_reader *reader, vs_csv_column *column, bool *again)
{
    census seen = {0};
    VS_TRY(take_census(reader, column->values, &seen));
    column->kind = kind_of(&seen);
    if (column->kind == VS_CSV_TEXT) {
        *again |= seen.numbers + seen.infinities > 0;
        return VS_OK;
    }
    for (size_t i = 0; i < reader->rows && seen.gaps > 0; i++) {
        size_t number = 0;
        if (vs_csv_unbox(column->values[i], &number) && reader->roles[number] == VS_CSV_GAP)
            column->values[i] = NAN;
    }
    return VS_OK;
}

/* What each text would be in a column of numbers. */
static vs_status assign_roles(vs_csv_reader *reader)
{
    reader->roles = vs_grow(reader->job, reader->roles, 0, reader->texts.count, 1);
    VS_TRY(vs_job_status(reader->job));
    for (size_t number = 0; number < reader->texts.count; number++) {
        if (is_gap_among_numbers(reader, number))
            reader->roles[number] = VS_CSV_GAP;
        else if (vs_csv_resembles_number(vs_text_at(&reader->texts, number)))
            reader->roles[number] = VS_CSV_NUMBER;
        else
            reader->roles[number] = VS_CSV_WORD;
        if (number % POLL_ROWS == 0)
            VS_TRY(vs_poll(reader->job));
    }
    return VS_OK;
}

/* Runs twice at most, since the second pass changes only columns that are known to be text. */
static vs_status read_columns(vs_csv_reader *reader)
{
    for (bool again = true; again;) {
        again = false;
        VS_TRY(vs_csv_parse(reader));
        VS_TRY(assign_roles(reader));
        for (size_t j = 0; j < reader->width; j++)
            if (reader->columns[j].has_text && reader->columns[j].kind != VS_CSV_TEXT)
                VS_TRY(settle_kind(reader, &reader->columns[j], &again));
    }
    return VS_OK;
}

vs_status vs_csv_read(vs_csv_reader *reader)
{
    reader->lines = VS_NEW(reader->job, uint32_t, reader->capacity);
    reader->decimal_is_sure = reader->decimal != 0;
    VS_TRY(read_columns(reader));
    if (!reader->decimal && settle_decimal(reader))
        VS_TRY(read_columns(reader));
    VS_TRY(vs_csv_check_header(reader));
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
