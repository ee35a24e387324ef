#include "family/cox/risk_sets.h"

#include "data/order.h"

static bool share_stratum(const vs_observations *observed, size_t a, size_t b)
{
    return !observed->stratum || observed->stratum[a] == observed->stratum[b];
}

/* Sorts the listed rows by a key, and keeps the order of equal ones. */
static vs_status sort_by(vs_job *job, const double *key, bool descending, size_t count,
                         size_t *rows)
{
    double *values = VS_NEW(job, double, count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < count; i++)
        values[i] = key[rows[i]];
    size_t *order = NULL;
    VS_TRY(vs_order_numbers(job, vs_packed(values, count, 1), descending, &order));
    for (size_t i = 0; i < count; i++)
        order[i] = rows[order[i]];
    for (size_t i = 0; i < count; i++)
        rows[i] = order[i];
    vs_free(job, values);
    vs_free(job, order);
    return VS_OK;
}

/* Fills how often each of the sorted rows is listed, and returns the sum. */
static size_t count_copies(const vs_observations *observed, const size_t *rows, size_t *copies)
{
    size_t total = 0;
    bool is_at_risk = false;
    for (size_t i = observed->count; i-- > 0;) {
        const size_t row = rows[i];
        if (i + 1 < observed->count && !share_stratum(observed, row, rows[i + 1]))
            is_at_risk = false;
        const bool is_event = observed->y[row] > 0;
        is_at_risk |= is_event;
        copies[i] = is_event && observed->weights ? (size_t)observed->weights[row] : is_at_risk;
        total += copies[i];
    }
    return total;
}

vs_status vs_order_by_risk(vs_job *job, const vs_observations *observed, size_t **order,
                           size_t *count)
{
    size_t *rows = VS_NEW(job, size_t, observed->count);
    size_t *copies = VS_NEW(job, size_t, observed->count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < observed->count; i++)
        rows[i] = i;
    VS_TRY(sort_by(job, observed->y, false, observed->count, rows));
    VS_TRY(sort_by(job, observed->time, true, observed->count, rows));
    if (observed->stratum)
        VS_TRY(sort_by(job, observed->stratum, false, observed->count, rows));

    *count = count_copies(observed, rows, copies);
    size_t *next = *order = VS_NEW(job, size_t, *count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < observed->count; i++)
        for (size_t copy = 0; copy < copies[i]; copy++)
            *next++ = rows[i];
    return VS_OK;
}

/* A stratum's first value is taken off before its mean, so a constant leaves exact zeros. The
 * common mean keeps the column's size, from which the reduction judges its rounding. */
void vs_level_strata(const vs_observations *observed, double *column)
{
    double common_mean = 0;
    for (size_t i = 0; i < observed->count; i++)
        common_mean += column[i] / (double)observed->count;

    size_t end = 0;
    for (size_t first = 0; first < observed->count; first = end) {
        const double origin = column[first];
        double sum = 0;
        for (end = first; end < observed->count && share_stratum(observed, first, end); end++)
            sum += column[end] - origin;
        const double mean = sum / (double)(end - first);
        for (size_t i = first; i < end; i++)
            column[i] = ((column[i] - origin) - mean) + common_mean;
    }
}

vs_status vs_prepare_risk_sets(vs_job *job, const vs_observations *observed, vs_rows *rows)
{
    vs_risk_sets *sets = VS_NEW(job, vs_risk_sets, 1);
    VS_TRY(vs_job_status(job));
    *sets = (vs_risk_sets){.continues = VS_NEW(job, double, rows->count + 1),
                           .is_tied = VS_NEW(job, double, rows->count + 1),
                           .tie_share = VS_NEW(job, double, rows->count + 1)};
    VS_TRY(vs_job_status(job));
    rows->own = sets;

    /* The padding continues the last stratum, so that no sum of risks is 0. */
    for (size_t i = 1; i < rows->count; i++)
        sets->continues[i] = i >= observed->count || share_stratum(observed, i - 1, i);
    for (size_t i = 0; i < observed->count; i++) {
        if (rows->y[i] == 0)
            continue;
        rows->weight[i] = 1; /* it was listed once for each unit of its weight */
        sets->is_tied[i] = sets->continues[i] > 0 && rows->y[i - 1] > 0 &&
                           observed->time[i] == observed->time[i - 1];
        sets->has_ties |= sets->is_tied[i] > 0;
    }

    double tied = 0;
    for (size_t i = 0; i < rows->count; i++) {
        tied = tied * sets->is_tied[i] + 1;
        sets->tie_share[i] = sets->is_tied[i + 1] > 0 ? 0 : 1 / tied;
    }
    return VS_OK;
}
