#include "prior/bf_table.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "math/chebyshev.h"

_Static_assert((int)VS_CHEBYSHEV_TERMS == (int)VS_INTEGRALS, "one call integrates at every node");

enum { MANTISSA_BITS = DBL_MANT_DIG - 1 };
static const double TOLERANCE = 2e-11; /* for each of the two steps of interpolation */

static uint64_t bits_of(double x)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static int octave_of(double odds)
{
    return (int)(bits_of(odds) >> MANTISSA_BITS);
}

static size_t pieces_per_octave(const vs_bf_table *table)
{
    return (size_t)1 << (MANTISSA_BITS - table->shift);
}

/* The rows that a Bayes factor's rounding and bends grow with. A test-based one has no such. */
static size_t effective_rows(const vs_g_prior *prior)
{
    return prior->is_test_based ? 0 : prior->n;
}

vs_status vs_bf_table_start(vs_job *job, const vs_g_prior *prior, int power, double least_q,
                            vs_bf_table *table)
{
    /* A piece's error grows with n, and the Bayes factor bends more sharply as k grows. */
    const int index_bits = prior->max_columns > 500                                  ? 6
                           : prior->max_columns > 64 || effective_rows(prior) > 5000 ? 5
                                                                                     : 4;
    *table = (vs_bf_table){job,
                           prior,
                           power,
                           least_q,
                           MANTISSA_BITS - index_bits,
                           VS_NEW(job, vs_bf_row, prior->max_columns + 2)};
    return vs_job_status(job);
}

/* Near Q = 1 the Bayes factor varies on a scale of 1 / N, or 1 if it is test-based, so the odds
 * start there and not at 0.
 * Empirical Bayes has a kink where F = 1, which is moved onto the start of an octave. */
static double top_of_row(const vs_g_prior *prior, size_t k)
{
    const double degrees = prior->is_test_based ? 1 : (double)(prior->n - prior->k0);
    if (k == 0 || k > prior->max_columns)
        return 2.5;
    if (prior->kind == VS_G_EMPIRICAL_BAYES) {
        const double kink_q =
            prior->is_test_based ? vs_q_of_deviance((double)k) : 1 - (double)k / degrees;
        return kink_q * (1 + ldexp(4, ilogb(1 / kink_q - 1)));
    }
    return 1 + ldexp(1, -ilogb(degrees));
}

const vs_bf_row *vs_bf_table_row(vs_bf_table *table, size_t k)
{
    k = k <= table->prior->max_columns ? k : table->prior->max_columns + 1;
    vs_bf_row *row = &table->rows[k];
    if (row->pieces)
        return row;
    const double top = top_of_row(table->prior, k);
    const int first = octave_of(top - 1);
    const int last = octave_of(top / table->least_q - 1);
    const size_t octaves = (size_t)(last - first) + 1;
    const size_t count = octaves * pieces_per_octave(table);
    vs_piece *pieces = vs_alloc(table->job, count * sizeof *pieces + octaves * sizeof(bool), 1);
    if (!pieces)
        return NULL;
    for (size_t i = 0; i < count; i++)
        pieces[i].terms[0] = k == 0 ? 0 : k > table->prior->max_columns ? -INFINITY : NAN;
    const uintptr_t skipped = (size_t)first * pieces_per_octave(table) * sizeof *pieces;
    *row =
        (vs_bf_row){top, (uintptr_t)pieces - skipped, k, pieces, (bool *)(pieces + count), first};
    return row;
}

static void build_pieces(const vs_bf_table *table, const vs_bf_row *row, double start, double width,
                         size_t count, vs_piece *pieces)
{
    double q[VS_INTEGRALS];
    double values[VS_INTEGRALS];
    double series[VS_CHEBYSHEV_TERMS];
    const double span = log1p((double)count * width / start);
    for (int i = 0; i < VS_INTEGRALS; i++)
        q[i] = fmin(row->top / (1 + start * exp(span * (vs_chebyshev_node(i) + 1) / 2)), 1);
    vs_log_bayes_factors(table->prior, row->k, table->power, q, values);
    if (values[0] == -INFINITY) {
        for (size_t i = 0; i < count; i++)
            pieces[i].terms[0] = -INFINITY;
        return;
    }
    const double error = vs_chebyshev_fit(values, series);
    const double tolerance =
        TOLERANCE + 8 * DBL_EPSILON * (fabs(series[0]) + (double)effective_rows(table->prior) / 4);
    if (error <= tolerance) {
        VS_DISPATCH(table->prior->isa, vs_fit_pieces)
        (series, start, width, count, tolerance, pieces);
    } else if (count > 1) {
        const size_t half = count / 2;
        build_pieces(table, row, start, width, half, pieces);
        build_pieces(table, row, start + (double)half * width, width, half, pieces + half);
    }
}

double vs_bf_table_at(vs_bf_table *table, const vs_bf_row *row, double q)
{
    q = q < table->least_q ? table->least_q : q < 1 ? q : 1;
    const double odds = row->top / q - 1;
    const size_t per_octave = pieces_per_octave(table);
    const uint64_t index = bits_of(odds) >> table->shift;
    const double *terms = row->pieces[index - (size_t)row->first_octave * per_octave].terms;
    if (isnan(terms[0])) {
        const size_t octave = (size_t)(octave_of(odds) - row->first_octave);
        const double start = ldexp(1, ilogb(odds));
        if (!row->built[octave])
            build_pieces(table, row, start, start / (double)per_octave, per_octave,
                         row->pieces + octave * per_octave);
        row->built[octave] = true;
        if (isnan(terms[0]))
            return vs_log_bayes_factor(table->prior, row->k, table->power, q);
    }
    const uint64_t start_bits = index << table->shift;
    double start = 0;
    double value = 0;
    memcpy(&start, &start_bits, sizeof start);
    for (int i = VS_PIECE_TERMS - 1; i >= 0; i--)
        value = value * (odds - start) + terms[i];
    return value;
}
