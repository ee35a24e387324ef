#include "model/tree/reorder.h"

#include "base/vector.h"
#include "model/tree/rotate.h"

/* A column's worth is a blend of the fall in Q from adding it to the node's smallest model, and
 * the rise from dropping it from the largest. Either alone gives larger trees. */
static const double SHARE_OF_GAIN = 0.3;
/* More than any column is worth. There is no stub until the overlaps are decided. */
static const double OVERLAP_FIRST = 2;

/* `inverse` is scratch for the unit triangle's inverse, less its diagonal and in the same layout;
 * in place of multiplier 0 it has minus the slopes of the largest model. */
static void find_worth(const vs_triangle *triangle, size_t order, double *inverse, double *worth,
                       double *scratch, size_t length)
{
    double *precision = scratch;
    double *product = scratch + length;
    double *square = scratch + 2 * length;
    memset(scratch, 0, 3 * length * sizeof *scratch);
    for (size_t i = 1; i <= order; i++) {
        const double *row = triangle->rows + vs_row_start(i);
        const double pivot = triangle->pivots[i];
        double *solved = inverse + vs_row_start(i);
        vs_vec variance = {0};
        for (size_t j = 0; j < i; j += VS_LANES) {
            const vs_vec u = vs_load(row + j);
            vs_vec sum = -u;
            for (size_t l = j + 1; l < i; l++)
                sum -= row[l] * vs_load(inverse + vs_row_start(l) + j);
            vs_store(solved + j, sum);
            variance += sum * sum * vs_load(precision + j);
            vs_store(product + j, vs_load(product + j) + pivot * row[0] * u);
            vs_store(square + j, vs_load(square + j) + pivot * u * u);
        }
        precision[i] = 1 / pivot;
        product[i] = pivot * row[0];
        square[i] = pivot;
        worth[i] = (1 - SHARE_OF_GAIN) * solved[0] * solved[0] / (vs_sum(variance) + precision[i]);
    }
    for (size_t i = 1; i <= order; i++)
        worth[i] += SHARE_OF_GAIN * product[i] * product[i] / square[i];
}

/* Exchanges positions i and i - 1, which takes one rotation of their two rows. */
static void exchange(vs_triangle *triangle, size_t order, size_t i)
{
    double *upper = triangle->rows + vs_row_start(i);
    double *lower = triangle->rows + vs_row_start(i - 1);
    double weight = triangle->pivots[i];
    const double lead = upper[i - 1];
    VS_ROTATION(double, triangle->pivots[i - 1], lead, weight);
    triangle->pivots[i] = new_pivot;
    triangle->pivots[i - 1] = weight;
    for (size_t j = 0; j < i - 1; j += VS_LANES) {
        const vs_vec x = vs_first_lanes(vs_load(upper + j), i - 1 - j);
        const vs_vec u = vs_load(lower + j);
        vs_store(upper + j, keep * u + take * x);
        vs_store(lower + j, x - lead * u);
    }
    upper[i - 1] = take;
    for (size_t above = i + 1; above <= order; above++) {
        double *row = triangle->rows + vs_row_start(above);
        const double kept = row[i];
        row[i] = row[i - 1];
        row[i - 1] = kept;
    }
    const size_t column = triangle->columns[i];
    triangle->columns[i] = triangle->columns[i - 1];
    triangle->columns[i - 1] = column;
}

/* An insertion sort with the least worth lowest, since the old order is nearly right. */
void VS_PER_ISA(vs_reorder)(const vs_tree *tree, const vs_node *node, vs_triangle *to)
{
    const size_t order = node->free_columns;
    const size_t length = vs_padded_row(order);
    double *column_worth = tree->scratch;
    double *term_worth = column_worth + length;
    find_worth(&node->free, order, to->rows, column_worth, term_worth + length, length);
    memcpy(to->rows, node->free.rows, vs_row_start(order + 1) * sizeof(double));
    memcpy(to->pivots, node->free.pivots, (order + 1) * sizeof(double));
    memcpy(to->columns, node->free.columns, (order + 1) * sizeof(size_t));

    for (size_t i = 0, below = 0; i < node->free_terms; i++) {
        const size_t term = node->free.terms[i];
        const size_t width = vs_term_width(tree->problem, term);
        size_t place = i;
        size_t passed = 0;
        double worth = 0;
        for (size_t j = 1; j <= width; j++)
            worth += column_worth[below + j] / (double)width;
        if (node->may_overlap && vs_may_overlap(tree->problem, term))
            worth += OVERLAP_FIRST;
        for (; place > 0 && term_worth[place - 1] > worth * VS_CLEAR_WIN + VS_NO_GAIN; place--) {
            to->terms[place] = to->terms[place - 1];
            term_worth[place] = term_worth[place - 1];
            passed += vs_term_width(tree->problem, to->terms[place]);
        }
        to->terms[place] = term;
        term_worth[place] = worth;
        for (size_t j = 0; j < width; j++, below++)
            for (size_t step = 0; step < passed; step++)
                exchange(to, order, below + 1 - step);
    }
}
