#include "prior/simulate/slopes.h"

#include <math.h>

#include "math/elementwise.h"
#include "math/linear.h"

/* The mean and the centred length in one pass, about the first value so that they do not cancel. */
static vs_status measure(vs_job *job, const double *values, size_t count, double *mean,
                         double *length)
{
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double shifted = values[i] - values[0];
        sum += shifted;
        squares += shifted * shifted;
        if (i % 65536 == 65535)
            VS_TRY(vs_poll(job));
    }
    *mean = values[0] + sum / (double)count;
    *length = sqrt(squares - sum * sum / (double)count);
    return VS_OK;
}

/* The model's columns, centred and of length 1; `length` gets what each was divided by. */
static vs_status standardise(vs_job *job, vs_matrix x, const size_t *terms, vs_matrix columns,
                             double *length)
{
    for (size_t j = 0; j < columns.columns; j++) {
        const vs_matrix given = vs_column(x, terms[j]);
        const vs_matrix column = vs_column(columns, j);
        double mean = 0;
        VS_TRY(measure(job, given.data, x.rows, &mean, &length[j]));
        VS_TRY(vs_elementwise(job, VS_SUBTRACT, given, vs_repeated(&mean, x.rows, 1), column));
        VS_TRY(vs_elementwise(job, VS_DIVIDE, column, vs_repeated(&length[j], x.rows, 1), column));
    }
    return VS_OK;
}

vs_status vs_draw_g_prior_slopes(vs_job *job, vs_random *random, vs_matrix x, const size_t *terms,
                                 size_t k, double g, double *slopes)
{
    const vs_matrix columns = vs_new_matrix(job, x.rows, k);
    const vs_matrix triangle = vs_new_matrix(job, k, k);
    double *length = VS_NEW(job, double, k);
    VS_TRY(vs_job_status(job));
    VS_TRY(standardise(job, x, terms, columns, length));
    VS_TRY(vs_qr_triangle(job, columns, triangle));
    for (size_t j = 0; j < k; j++)
        slopes[j] = copysign(sqrt(g), *vs_at(triangle, j, j)) * vs_random_normal(random);
    VS_TRY(vs_solve_triangle(job, triangle, false, vs_packed(slopes, k, 1)));
    for (size_t j = 0; j < k; j++)
        slopes[j] /= length[j];
    return VS_OK;
}

/* 1 / (1 + g) is Beta(1/4, (n - k)/2 - 3/4), or Beta(1/2, 1/2) once the model is saturated. */
static double draw_fbf_g(vs_random *random, size_t n, size_t k)
{
    const bool saturated = k + 1 >= n;
    const double below = vs_random_log_gamma(random, saturated ? 0.5 : 0.25);
    const double above = vs_random_log_gamma(random, saturated ? 0.5 : (double)(n - k) / 2 - 0.75);
    return exp(above - below);
}

/* Fills `part` with a draw that has variance 1 / s_min^2 - 1 / s_i^2 along each singular direction
 * of the columns, and none in their null space. */
static vs_status draw_along_directions(vs_job *job, vs_random *random, vs_matrix columns,
                                       vs_matrix part, double *smallest)
{
    /* A wide matrix yields its left vectors u_i; the directions are X' u_i / s_i. */
    const bool wide = columns.columns >= columns.rows;
    const size_t order = vs_least(columns.rows, columns.columns);
    const size_t rank = wide ? order - 1 : order;
    const vs_matrix triangle = vs_new_matrix(job, order, order);
    const vs_matrix unused = vs_new_matrix(job, order, order);
    const vs_matrix vectors = vs_new_matrix(job, order, order);
    const vs_matrix along = vs_new_matrix(job, order, 1);
    const vs_matrix sum = vs_new_matrix(job, order, 1);
    double *values = VS_NEW(job, double, order);
    VS_TRY(vs_job_status(job));
    VS_TRY(vs_qr_triangle(job, wide ? vs_transposed(columns) : columns, triangle));
    VS_TRY(vs_svd(job, triangle, unused, values, vectors));

    *smallest = values[rank - 1];
    for (size_t i = 0; i < rank; i++) {
        const double share = *smallest / values[i];
        const double sd = sqrt((1 - share) * (1 + share)) / *smallest;
        along.data[i] = sd * vs_random_normal(random) / (wide ? values[i] : 1);
    }
    VS_TRY(vs_multiply(job, vectors, along, wide ? sum : part));
    return wide ? vs_multiply(job, vs_transposed(columns), sum, part) : VS_OK;
}

/* Direction i has variance (1 + g) / s_min^2 - 1 / s_i^2, and the null space g / s_min^2. So the
 * slopes are a spherical draw of the latter variance, plus the rest along the directions. */
vs_status vs_draw_fbf_prior_slopes(vs_job *job, vs_random *random, vs_matrix x, const size_t *terms,
                                   size_t k, double *slopes)
{
    const vs_matrix columns = vs_new_matrix(job, x.rows, k);
    double *length = VS_NEW(job, double, k);
    double smallest = 0;
    VS_TRY(vs_job_status(job));
    VS_TRY(standardise(job, x, terms, columns, length));
    VS_TRY(draw_along_directions(job, random, columns, vs_packed(slopes, k, 1), &smallest));
    const double sd = sqrt(draw_fbf_g(random, x.rows, k)) / smallest;
    for (size_t j = 0; j < k; j++)
        slopes[j] = (slopes[j] + sd * vs_random_normal(random)) / length[j];
    return VS_OK;
}
