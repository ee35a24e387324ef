#include "data/scan.h"

#include "base/vector.h"

enum { ROWS_PER_POLL = 1 << 16 };

/* Up to `left` values, `step` apart; lanes past the end hold `padding`. */
VS_INLINE vs_vec load_strided(const double *from, ptrdiff_t step, size_t left, double padding)
{
    if (step == 1 && left >= VS_LANES)
        return vs_load(from);
    vs_vec values = vs_splat(padding);
    for (size_t lane = 0; lane < VS_LANES && lane < left; lane++)
        values[lane] = from[(ptrdiff_t)lane * step];
    return values;
}

vs_status VS_PER_ISA(vs_scan_column)(vs_job *job, vs_matrix column, const vs_matrix *weights,
                                     double weight_factor, vs_range *range)
{
    /* Summing halves of differences from the first value neither overflows nor loses an offset. */
    const double first = column.data[0];
    vs_vec least = vs_splat(first), most = least, sum = {0},
           share = vs_splat(1 / (double)column.rows);
    for (size_t i = 0; i < column.rows; i += VS_LANES) {
        const vs_vec x = load_strided(vs_at(column, i, 0), column.row_step, column.rows - i, first);
        if (weights)
            share = weight_factor *
                    load_strided(vs_at(*weights, i, 0), weights->row_step, column.rows - i, 0);
        least = vs_min(x, least);
        most = vs_max(x, most);
        sum += (x * 0.5 - first * 0.5) * share;
        if (i % ROWS_PER_POLL == 0)
            VS_TRY(vs_poll(job));
    }
    *range = (vs_range){-vs_largest(-least), vs_largest(most), first + vs_sum(sum) + vs_sum(sum)};
    return VS_OK;
}

void VS_PER_ISA(vs_standardise)(const double *from, ptrdiff_t step, double centre, double scale,
                                const double *factor, size_t count, double *to)
{
    const double shift = centre * scale;
    size_t i = 0;
    for (; step == 1 && i + VS_LANES <= count; i += VS_LANES)
        vs_store(to + i, (vs_load(from + i) * scale - shift) * vs_load(factor + i));
    for (; i < count; i++)
        to[i] = (from[(ptrdiff_t)i * step] * scale - shift) * factor[i];
}
