#include "base/vector.h"
#include "search/exact/rotate.h"
#include "search/exact/tree.h"

VS_INLINE vs_vec lane_numbers(void)
{
    static const double numbers[VS_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vs_load(numbers);
}

void VS_PER_ISA(vs_add_row)(const vs_triangle *from, vs_triangle *to, size_t order, double *moving,
                            double weight)
{
    const double *pivots = from->pivots, *rows = from->rows;
    double *new_pivots = to->pivots, *new_rows = to->rows;
    for (size_t i = order; i > 0; i--) {
        const double lead = moving[i];
        VS_ROTATION(double, pivots[i], lead, weight);
        new_pivots[i] = new_pivot;
        const size_t start = vs_row_start(i);
        size_t j = (i - 1) / VS_LANES * VS_LANES;
        /* Entries already used are cleared, so that the row's padding stays zero. */
        vs_vec x = vs_select(lane_numbers() < (double)(ptrdiff_t)(i - j), vs_load(moving + j),
                             vs_splat(0));
        for (;; j -= VS_LANES, x = vs_load(moving + j)) {
            const vs_vec u = vs_load(rows + start + j);
            vs_store(moving + j, x - lead * u);
            vs_store(new_rows + start + j, keep * u + take * x);
            if (j == 0)
                break;
        }
    }
    new_pivots[0] = pivots[0] + weight * moving[0] * moving[0];
}
