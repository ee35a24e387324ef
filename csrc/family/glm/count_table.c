#include "data/order.h"
#include "family/glm/negative_binomial.h"

static vs_status list_distinct(vs_job *job, const vs_rows *rows, size_t count,
                               vs_count_table *table)
{
    size_t *order = NULL;
    VS_TRY(vs_order_numbers(job, vs_packed(rows->y, count, 1), false, &order));
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        const double y = rows->y[order[i]];
        if (distinct == 0 || y != table->values[distinct - 1])
            table->values[distinct++] = y;
        table->frequencies[distinct - 1] += rows->weight[order[i]];
        table->positive_rows += y > 0;
    }
    table->distinct = vs_padded(distinct);
    vs_free(job, order);
    return VS_OK;
}

vs_status vs_prepare_negative_binomial(vs_job *job, const vs_observations *observed, vs_rows *rows)
{
    vs_count_table *table = VS_NEW(job, vs_count_table, 1);
    VS_TRY(vs_job_status(job));
    table->values = VS_NEW(job, double, rows->count);
    table->frequencies = VS_NEW(job, double, rows->count);
    VS_TRY(vs_job_status(job));
    VS_TRY(list_distinct(job, rows, observed->count, table));

    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < table->distinct; i++) {
        const double y = table->values[i];
        sum += table->frequencies[i] * y;
        squares += table->frequencies[i] * y * y;
        for (size_t j = 0; j < VS_STIRLING_FROM && (double)j < y; j++)
            table->rows_above[j] += table->frequencies[i];
    }
    table->typical_count = sum > 0 ? squares / sum : 1;
    rows->own = table;
    return vs_prepare_counts(job, observed, rows);
}
