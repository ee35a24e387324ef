#include "base/vector.h"
#include "model/tree/tree.h"

/* The rotation of rotate.h, rearranged for one triangle at a time, where latency is what counts.
 * The weight's reciprocal grows by a sum, so no row waits for the last one's division; and the next
 * leading entry is worked out on its own, not read back from a vector. */
void VS_PER_ISA(vs_add_row)(const vs_triangle *from, vs_triangle *to, size_t order, double *moving,
                            double weight)
{
    const double *pivots = from->pivots;
    const double *rows = from->rows;
    double *new_pivots = to->pivots;
    double *new_rows = to->rows;
    double lead = moving[order];
    double reciprocal = 1 / weight;
    size_t start = vs_row_start(order + 1);
    for (size_t i = order; i > 0; i--) {
        start -= vs_padded_row(i - 1);
        const double ratio = lead / pivots[i];
        const double next_lead = moving[i - 1] - lead * rows[start + i - 1];
        const double old_reciprocal = reciprocal;
        new_pivots[i] = pivots[i] + weight * lead * lead;
        reciprocal += ratio * lead;
        weight = 1 / reciprocal;
        const double keep = old_reciprocal * weight;
        const double take = ratio * weight;
        size_t j = (i - 1) / VS_LANES * VS_LANES;
        /* Entries already used are cleared, so that the row's padding stays zero. */
        for (vs_vec x = vs_first_lanes(vs_load(moving + j), i - j);;
             j -= VS_LANES, x = vs_load(moving + j)) {
            const vs_vec u = vs_load(rows + start + j);
            vs_store(moving + j, x - lead * u);
            vs_store(new_rows + start + j, keep * u + take * x);
            if (j == 0)
                break;
        }
        lead = next_lead;
    }
    new_pivots[0] = pivots[0] + weight * lead * lead;
}
