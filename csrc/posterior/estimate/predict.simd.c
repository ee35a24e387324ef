#include "posterior/estimate/predict.h"

#include "base/vector.h"

/* Columns read side by side: enough streams to keep memory busy. */
enum { STREAMS = 8 };

VS_INLINE vs_vec load_strided(const double *from, ptrdiff_t step, size_t count)
{
    vs_vec v = {0};
    for (size_t lane = 0; lane < count; lane++)
        v[lane] = from[(ptrdiff_t)lane * step];
    return v;
}

/* Rows left over go through the same vector arithmetic, so that they round as all others do. */
VS_INLINE void add_group(const vs_matrix *columns, const double *centre, const double *slope,
                         size_t count, size_t first, size_t rows, double *sum)
{
    const double *x[STREAMS];
    bool packed = true;
    for (size_t j = 0; j < count; j++) {
        x[j] = vs_at(columns[j], first, 0);
        packed = packed && columns[j].row_step == 1;
    }
    size_t i = 0;
    for (; packed && i + VS_LANES <= rows; i += VS_LANES) {
        vs_vec total = vs_load(sum + i);
#pragma GCC unroll 8
        for (size_t j = 0; j < count; j++)
            total += slope[j] * (vs_load(x[j] + i) - centre[j]);
        vs_store(sum + i, total);
    }
    for (; i < rows; i += VS_LANES) {
        const size_t lanes = vs_least(VS_LANES, rows - i);
        vs_vec total = load_strided(sum + i, 1, lanes);
        for (size_t j = 0; j < count; j++) {
            const double *from = vs_at(columns[j], first + i, 0);
            total += slope[j] * (load_strided(from, columns[j].row_step, lanes) - centre[j]);
        }
        for (size_t lane = 0; lane < lanes; lane++)
            sum[i + lane] = total[lane];
    }
}

void VS_PER_ISA(vs_add_columns)(const vs_matrix *columns, const double *centre, const double *slope,
                                size_t count, size_t first, size_t rows, double *sum)
{
    size_t j = 0;
    for (; j + STREAMS <= count; j += STREAMS)
        add_group(columns + j, centre + j, slope + j, STREAMS, first, rows, sum);
    if (j < count)
        add_group(columns + j, centre + j, slope + j, count - j, first, rows, sum);
}
