#include "data/columns.h"

#include <math.h>
#include <stdint.h>

#include "data/finite.h"
#include "data/order.h"

enum { POLL_ROWS = 1 << 15 };

static inline vs_status poll_at(vs_job *job, size_t row)
{
    return row % POLL_ROWS == POLL_ROWS - 1 ? vs_poll(job) : VS_OK;
}

static inline bool is_of_kind(double x, vs_value_kind kind)
{
    switch (kind) {
    case VS_MISSING:
        return isnan(x);
    case VS_PRESENT:
        return !isnan(x);
    case VS_INFINITE:
        return isinf(x);
    case VS_NOT_FINITE:
        return !isfinite(x);
    case VS_NEGATIVE:
        return x < 0;
    case VS_FRACTIONAL:
        return x > floor(x);
    default:
        return x == 0;
    }
}

static bool is_never_finite(vs_value_kind kind)
{
    return kind == VS_MISSING || kind == VS_INFINITE || kind == VS_NOT_FINITE;
}

vs_status vs_rule_out_value(vs_job *job, vs_matrix block, vs_value_kind kind, bool *ruled_out)
{
    *ruled_out = is_never_finite(kind) && block.column_step == 1 && block.columns > 1;
    const size_t rows_per_poll = 1 + POLL_ROWS / (block.columns + 1);
    const size_t run = block.row_step == (ptrdiff_t)block.columns ? rows_per_poll : 1;
    for (size_t i = 0; *ruled_out && i < block.rows; i += run) {
        *ruled_out = VS_DISPATCH(job->isa, vs_all_finite)(
            vs_at(block, i, 0), vs_least(run, block.rows - i) * block.columns);
        if (i % rows_per_poll == 0)
            VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

vs_status vs_find_value(vs_job *job, vs_matrix vector, vs_value_kind kind, size_t *row)
{
    const bool can_skip_finite = vector.row_step == 1 && is_never_finite(kind);
    for (size_t start = 0; start < vector.rows; start += POLL_ROWS) {
        const size_t end = vs_least(start + POLL_ROWS, vector.rows);
        if (start > 0)
            VS_TRY(vs_poll(job));
        if (can_skip_finite &&
            VS_DISPATCH(job->isa, vs_all_finite)(vector.data + start, end - start))
            continue;
        for (*row = start; *row < end; ++*row)
            if (is_of_kind(*vs_at(vector, *row, 0), kind))
                return VS_OK;
    }
    *row = vector.rows;
    return VS_OK;
}

vs_status vs_mark_rows(vs_job *job, vs_matrix vector, vs_value_kind kind, bool *marks)
{
    for (size_t i = 0; i < vector.rows; i++) {
        marks[i] |= is_of_kind(*vs_at(vector, i, 0), kind);
        VS_TRY(poll_at(job, i));
    }
    return vs_poll(job);
}

vs_status vs_take_rows(vs_job *job, vs_matrix from, vs_matrix numbers, double *result)
{
    const double last = (double)from.rows;
    for (size_t j = 0, filled = 0; j < from.columns; j++)
        for (size_t i = 0; i < numbers.rows; i++, filled++) {
            const double number = *vs_at(numbers, i, 0);
            result[filled] =
                number >= 1 && number <= last ? *vs_at(from, (size_t)number - 1, j) : NAN;
            VS_TRY(poll_at(job, filled));
        }
    return VS_OK;
}

vs_status vs_tally(vs_job *job, vs_matrix codes, size_t levels, double *counts)
{
    for (size_t i = 0; i < codes.rows; i++) {
        const double code = *vs_at(codes, i, 0);
        if (code >= 1 && code <= (double)levels)
            counts[(size_t)code - 1]++;
        VS_TRY(poll_at(job, i));
    }
    return VS_OK;
}

/* If all the values are whole or missing, and lie in a range that is narrow for their number: how
 * many whole numbers it holds, and the least. Otherwise 0. */
static size_t narrow_span(vs_matrix vector, double *least)
{
    enum { MOST_FOR_A_ROW = 4 };
    const double largest_whole = 0x1p52;
    double most = -INFINITY;
    *least = INFINITY;
    for (size_t i = 0; i < vector.rows; i++) {
        const double x = *vs_at(vector, i, 0);
        if (isnan(x))
            continue;
        if (fabs(x) > largest_whole || x != (double)(int64_t)x)
            return 0;
        *least = x < *least ? x : *least;
        most = x > most ? x : most;
    }
    const double span = most - *least + 1;
    return span > 0 && span <= MOST_FOR_A_ROW * (double)vector.rows ? (size_t)span : 0;
}

/* Such numbers need no sorting: a table has a place for each. */
static vs_status factorise_by_table(vs_job *job, vs_matrix vector, double least, size_t span,
                                    double *codes, vs_matrix *distinct)
{
    double *code_of = VS_NEW(job, double, span);
    *distinct = vs_packed(VS_NEW(job, double, vs_least(span, vector.rows)), 0, 1);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < vector.rows; i++) {
        if (!isnan(*vs_at(vector, i, 0)))
            code_of[(size_t)(*vs_at(vector, i, 0) - least)] = 1;
        VS_TRY(poll_at(job, i));
    }
    for (size_t place = 0; place < span; place++)
        if (code_of[place] > 0) {
            distinct->data[distinct->rows++] = least + (double)place;
            code_of[place] = (double)distinct->rows;
        }
    distinct->column_step = (ptrdiff_t)distinct->rows;
    for (size_t i = 0; i < vector.rows; i++) {
        const double x = *vs_at(vector, i, 0);
        codes[i] = isnan(x) ? NAN : code_of[(size_t)(x - least)];
        VS_TRY(poll_at(job, i));
    }
    return VS_OK;
}

vs_status vs_factorise(vs_job *job, vs_matrix vector, double *codes, vs_matrix *distinct)
{
    double least = 0;
    const size_t span = narrow_span(vector, &least);
    if (span > 0)
        return factorise_by_table(job, vector, least, span, codes, distinct);
    size_t *order = NULL;
    size_t count = 0;
    VS_TRY(vs_order_numbers(job, vector, false, &order));
    double *values = VS_NEW(job, double, vector.rows);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < vector.rows; i++) {
        const double x = *vs_at(vector, order[i], 0);
        if (!isnan(x) && (count == 0 || x != values[count - 1]))
            values[count++] = x + 0.0; /* -0 is the level 0 */
        codes[order[i]] = isnan(x) ? NAN : (double)count;
        VS_TRY(poll_at(job, i));
    }
    *distinct = vs_packed(values, count, 1);
    return VS_OK;
}

vs_status vs_map(vs_job *job, double (*function)(double), vs_matrix vector, double *result)
{
    for (size_t i = 0; i < vector.rows; i++) {
        result[i] = function(*vs_at(vector, i, 0));
        VS_TRY(poll_at(job, i));
    }
    return VS_OK;
}

vs_status vs_power(vs_job *job, vs_matrix a, vs_matrix b, double *result)
{
    for (size_t i = 0; i < a.rows; i++) {
        const double x = *vs_at(a, i, 0);
        const double y = *vs_at(b, i, 0);
        result[i] = isunordered(x, y) ? NAN : y == 2 ? x * x : pow(x, y);
        VS_TRY(poll_at(job, i));
    }
    return VS_OK;
}

vs_status vs_compare(vs_job *job, vs_comparison comparison, vs_matrix a, vs_matrix b,
                     double *result)
{
    const double if_below = comparison != VS_EQUAL;
    const double if_equal = comparison != VS_BELOW;
    for (size_t i = 0; i < a.rows; i++) {
        const double x = *vs_at(a, i, 0);
        const double y = *vs_at(b, i, 0);
        result[i] = isunordered(x, y) ? NAN : (x < y) * if_below + (x == y) * if_equal;
        VS_TRY(poll_at(job, i));
    }
    return VS_OK;
}

vs_status vs_multiply_column(vs_job *job, vs_matrix vector, double level, double *product)
{
    for (size_t i = 0; i < vector.rows; i++) {
        const double x = *vs_at(vector, i, 0);
        product[i] *= level == 0 || isnan(x) ? x : (double)(x == level);
        VS_TRY(poll_at(job, i));
    }
    return vs_poll(job);
}
