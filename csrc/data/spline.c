/* The cubic B-splines on the knots span every cubic spline. The first is left out, since the
 * intercept stands in for it. The natural ones among the rest are the combinations that are
 * orthogonal to two constraints: no second derivative at either boundary. */
#include "data/spline.h"

#include <math.h>

#include "math/elementwise.h"

enum { DEGREE = 3, ORDER = DEGREE + 1, CONSTRAINTS = 2, POLL_ROWS = 1 << 10 };

/* The knots go on for ever, as repeats of each boundary. */
static double knot_at(vs_matrix knots, ptrdiff_t place)
{
    return *vs_at(knots, place < 0 ? 0 : vs_least((size_t)place, knots.rows - 1), 0);
}

/* The last piece that starts at or below x, or else the first. */
static ptrdiff_t find_piece(vs_matrix knots, double x)
{
    size_t low = 0;
    size_t high = knots.rows - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (*vs_at(knots, middle, 0) <= x)
            low = middle;
        else
            high = middle;
    }
    return (ptrdiff_t)low;
}

/* The B-splines numbered from `piece`, which are all that are not 0 on it, by the recurrence of Cox
 * and de Boor: each of one degree is shared between two of the next. */
static void b_splines_within(vs_matrix knots, ptrdiff_t piece, double x, double values[ORDER])
{
    values[0] = 1;
    for (ptrdiff_t degree = 1; degree <= DEGREE; degree++) {
        values[degree] = 0;
        for (ptrdiff_t k = degree - 1; k >= 0; k--) {
            const double start = knot_at(knots, piece + k + 1 - degree);
            const double end = knot_at(knots, piece + k + 1);
            values[k + 1] += values[k] * ((x - start) / (end - start));
            values[k] *= (end - x) / (end - start);
        }
    }
}

/* The same for any x. Beyond a boundary they follow their tangents there, where only the outer two
 * have a slope. */
static void b_splines(vs_matrix knots, ptrdiff_t piece, double x, double values[ORDER])
{
    const double start = knot_at(knots, piece);
    const double end = knot_at(knots, piece + 1);
    if (x < start) {
        values[1] = DEGREE * ((x - start) / (end - start));
        values[0] = 1 - values[1];
    } else if (x > end) {
        values[DEGREE - 1] = DEGREE * ((end - x) / (end - start));
        values[DEGREE] = 1 - values[DEGREE - 1];
    } else {
        b_splines_within(knots, piece, x, values);
    }
}

/* At a boundary, the second derivatives of the three outer B-splines are as 1, -1 - r and r. This
 * is r: the distance to the next knot inward over that to the one after it. */
static double curvature_ratio(vs_matrix knots, ptrdiff_t boundary, ptrdiff_t inward)
{
    const double edge = knot_at(knots, boundary);
    return (knot_at(knots, boundary + inward) - edge) /
           (knot_at(knots, boundary + 2 * inward) - edge);
}

/* Applies to the later columns the Householder reflection that would clear `column` below its
 * diagonal. The sign decides which basis comes out, so it is the usual one, with 0 as positive. */
static void reflect(vs_matrix a, size_t column)
{
    double *normal = vs_at(a, column, column);
    const size_t count = a.rows - column;
    double length = 0;
    for (size_t i = 0; i < count; i++)
        length = hypot(length, normal[i]);
    normal[0] += normal[0] < 0 ? -length : length;
    for (size_t j = column + 1; j < a.columns; j++) {
        double *target = vs_at(a, column, j);
        double along = 0;
        for (size_t i = 0; i < count; i++)
            along += normal[i] * target[i];
        for (size_t i = 0; i < count; i++)
            target[i] -= normal[i] * along / (length * fabs(normal[0]));
    }
}

/* The weight of each B-spline but the first (a column) in each natural spline (a row): the last
 * rows of Q', from the QR decomposition of the constraints. */
static vs_status natural_weights(vs_job *job, vs_matrix knots, vs_matrix *weights)
{
    const size_t count = knots.rows + 1;
    const vs_matrix a = vs_new_matrix(job, count, CONSTRAINTS + count);
    VS_TRY(vs_job_status(job));
    const double lower = curvature_ratio(knots, 0, 1);
    const double upper = curvature_ratio(knots, (ptrdiff_t)knots.rows - 1, -1);
    *vs_at(a, 0, 0) = -1 - lower;
    *vs_at(a, 1, 0) = lower;
    *vs_at(a, count - 3, 1) = upper;
    *vs_at(a, count - 2, 1) = -1 - upper;
    *vs_at(a, count - 1, 1) = 1;
    for (size_t i = 0; i < count; i++)
        *vs_at(a, i, CONSTRAINTS + i) = 1;
    for (size_t j = 0; j < CONSTRAINTS; j++)
        reflect(a, j);
    *weights = vs_part(a, CONSTRAINTS, CONSTRAINTS, count - CONSTRAINTS, count);
    return VS_OK;
}

vs_status vs_natural_spline(vs_job *job, vs_matrix x, vs_matrix knots, double *basis)
{
    vs_matrix weights = {0};
    VS_TRY(natural_weights(job, knots, &weights));
    for (size_t i = 0; i < x.rows; i++) {
        const double value = *vs_at(x, i, 0);
        const ptrdiff_t piece = find_piece(knots, value);
        double splines[ORDER] = {0};
        b_splines(knots, piece, value, splines);
        for (size_t j = 0; j < weights.rows; j++) {
            double sum = 0;
            for (size_t k = piece == 0 ? 1 : 0; k < ORDER; k++)
                sum += splines[k] * *vs_at(weights, j, (size_t)piece + k - 1);
            basis[i + j * x.rows] = sum;
        }
        if (i % POLL_ROWS == POLL_ROWS - 1)
            VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
