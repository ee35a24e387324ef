#include "data/scan.h"

#include "base/vector.h"

enum { ROWS_PER_POLL = 1 << 14, TILE_ROWS = 64 };

/* Up to `left` values, `step` apart; lanes past the end hold `padding`. */
VS_INLINE vs_vec load_strided(const double *from, ptrdiff_t step, size_t left, double padding)
{
    if (step == 1 && left >= VS_LANES)
        return vs_load(from);
    vs_vec values = vs_splat(padding);
    if (left >= VS_LANES) {
#pragma GCC unroll 8
        for (int lane = 0; lane < VS_LANES; lane++)
            values[lane] = from[lane * step];
        return values;
    }
    for (size_t lane = 0; lane < left; lane++)
        values[lane] = from[(ptrdiff_t)lane * step];
    return values;
}

/* Summing halves of differences from the first value neither overflows nor loses an offset. */
typedef struct {
    vs_vec least, most, sum;
} partial_range;

VS_INLINE partial_range scan_rows(partial_range so_far, vs_matrix column, size_t start, size_t end,
                                  const vs_matrix *weights, double weight_factor)
{
    const double first = column.data[0];
    vs_vec share = vs_splat(1 / (double)column.rows);
    for (size_t i = start; i < end; i += VS_LANES) {
        const vs_vec x = load_strided(vs_at(column, i, 0), column.row_step, end - i, first);
        if (weights)
            share =
                weight_factor * load_strided(vs_at(*weights, i, 0), weights->row_step, end - i, 0);
        so_far.least = vs_min(x, so_far.least);
        so_far.most = vs_max(x, so_far.most);
        so_far.sum += (x * 0.5 - first * 0.5) * share;
    }
    return so_far;
}

vs_status VS_PER_ISA(vs_scan_columns)(vs_job *job, const vs_matrix *columns, size_t count,
                                      const vs_matrix *weights, double weight_factor,
                                      vs_range *ranges)
{
    const size_t rows = columns[0].rows;
    const size_t tile = count > 1 ? TILE_ROWS : ROWS_PER_POLL;
    partial_range partial[VS_SCAN_COLUMNS];
    for (size_t j = 0; j < count; j++)
        partial[j] = (partial_range){vs_splat(*columns[j].data), vs_splat(*columns[j].data), {0}};
    for (size_t start = 0; start < rows; start += tile) {
        for (size_t j = 0; j < count; j++)
            partial[j] = scan_rows(partial[j], columns[j], start, vs_least(start + tile, rows),
                                   weights, weight_factor);
        if (start % ROWS_PER_POLL == 0)
            VS_TRY(vs_poll(job));
    }
    for (size_t j = 0; j < count; j++) {
        const double half_offset = vs_sum(partial[j].sum);
        ranges[j] = (vs_range){-vs_largest(-partial[j].least), vs_largest(partial[j].most),
                               *columns[j].data + half_offset + half_offset};
    }
    return VS_OK;
}

void VS_PER_ISA(vs_standardise)(const double *from, ptrdiff_t step, double centre, double scale,
                                const double *factor, size_t count, double *to)
{
    const double shift = centre * scale;
    size_t i = 0;
    for (; i + VS_LANES <= count; i += VS_LANES) {
        const vs_vec x = load_strided(from + (ptrdiff_t)i * step, step, VS_LANES, 0);
        vs_store(to + i, (x * scale - shift) * vs_load(factor + i));
    }
    for (; i < count; i++)
        to[i] = (from[(ptrdiff_t)i * step] * scale - shift) * factor[i];
}
