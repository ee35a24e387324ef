#include "data/summary/symmetric.h"

#include <float.h>
#include <math.h>

#include "base/threads.h"

/* An entry and its mirror image are read in tiles, so that both stay in cache. */
enum { TILE = 64 };
enum { MOST_DECIMALS = 11, SAMPLED_COLUMNS = 32, SAMPLED_ROWS = 64 };
enum { VARIED = 16, HANDFUL = 100 };

typedef struct {
    vs_job *job;
    const vs_symmetric *matrix;
    double *asymmetry; /* by strip of TILE columns */
    vs_summary_fault *faults;
} inspection;

static vs_summary_fault_kind judge_pair(const vs_symmetric *matrix, size_t i, size_t j)
{
    const double upper = *vs_at(matrix->columns[j], i, 0);
    const double lower = *vs_at(matrix->columns[i], j, 0);
    const double most = matrix->length[i] * matrix->length[j];
    if (!isfinite(upper) || !isfinite(lower))
        return VS_SUMMARY_NOT_FINITE;
    if (most == 0)
        return VS_SUMMARY_SOUND;
    if (fabs(upper - lower) > VS_SUMMARY_SLACK * most)
        return VS_SUMMARY_ASYMMETRIC;
    return fabs(upper) > (1 + VS_SUMMARY_SLACK) * most ? VS_SUMMARY_TOO_LARGE : VS_SUMMARY_SOUND;
}

/* Nearly every pair is equal and in range, which two comparisons show. */
static bool inspect_tile(const inspection *self, size_t strip, size_t top)
{
    const vs_symmetric *matrix = self->matrix;
    const size_t end = vs_least((strip + 1) * TILE, matrix->order);
    for (size_t j = strip * TILE; j < end; j++)
        for (size_t i = top; i < vs_least(top + TILE, j); i++) {
            const double upper = *vs_at(matrix->columns[j], i, 0);
            const double lower = *vs_at(matrix->columns[i], j, 0);
            const double scale = matrix->scale[i] * matrix->scale[j];
            if (upper == lower && fabs(upper) * scale <= 1)
                continue;
            const vs_summary_fault_kind kind = judge_pair(matrix, i, j);
            if (kind != VS_SUMMARY_SOUND) {
                self->faults[strip] = (vs_summary_fault){kind, i, j};
                return false;
            }
            self->asymmetry[strip] = fmax(self->asymmetry[strip], fabs(upper - lower) * scale);
        }
    return true;
}

static vs_status inspect_strip(void *data, size_t strip, size_t worker)
{
    (void)worker;
    const inspection *self = data;
    for (size_t top = 0; top <= strip * TILE && inspect_tile(self, strip, top); top += TILE)
        VS_TRY(vs_poll(self->job));
    return VS_OK;
}

static vs_summary_fault read_diagonal(vs_symmetric *matrix)
{
    for (size_t j = 0; j < matrix->order; j++) {
        const double variance = *vs_at(matrix->columns[j], j, 0);
        if (!isfinite(variance))
            return (vs_summary_fault){VS_SUMMARY_NOT_FINITE, j, j};
        if (variance < 0)
            return (vs_summary_fault){VS_SUMMARY_TOO_LARGE, j, j};
        matrix->length[j] = sqrt(variance);
        matrix->scale[j] = variance > 0 ? 1 / matrix->length[j] : 0;
    }
    return (vs_summary_fault){.kind = VS_SUMMARY_SOUND};
}

vs_status vs_inspect_symmetric(vs_job *job, vs_symmetric *matrix, double *asymmetry,
                               vs_summary_fault *fault)
{
    const size_t strips = (matrix->order + TILE - 1) / TILE;
    inspection self = {.job = job,
                       .matrix = matrix,
                       .asymmetry = VS_NEW(job, double, strips),
                       .faults = VS_NEW(job, vs_summary_fault, strips)};
    matrix->length = VS_NEW(job, double, matrix->order);
    matrix->scale = VS_NEW(job, double, matrix->order);
    VS_TRY(vs_job_status(job));
    *asymmetry = 0;
    *fault = read_diagonal(matrix);
    if (fault->kind != VS_SUMMARY_SOUND)
        return VS_OK;
    VS_TRY(vs_parallel(job, strips, inspect_strip, &self));
    for (size_t strip = 0; strip < strips && fault->kind == VS_SUMMARY_SOUND; strip++) {
        *fault = self.faults[strip];
        *asymmetry = fmax(*asymmetry, self.asymmetry[strip]);
    }
    return VS_OK;
}

double vs_decimal_error(int decimals)
{
    return pow(10, -decimals) / sqrt(12);
}

/* The fewest decimals that write x, or MOST_DECIMALS + 1. A decimal may have been kept as a float.
 */
static int decimals_of(double x)
{
    const bool is_float = fabs(x) < FLT_MAX && (double)(float)x == x;
    const double tolerance = is_float ? FLT_EPSILON : 4 * DBL_EPSILON;
    int decimals = 0;
    double shifted = x;
    while (decimals <= MOST_DECIMALS && fabs(shifted - rint(shifted)) > tolerance * fabs(shifted)) {
        decimals++;
        shifted *= 10;
    }
    return decimals;
}

/* Where significant digits were kept, small numbers have more decimals, but the error that matters
 * is that of the large ones. */
static double error_in_digits(const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    if (largest == 0)
        return 0;
    const double decade = pow(10, floor(log10(largest / 2)));
    int decimals = 0;
    for (size_t i = 0; i < count; i++) {
        const int own = fabs(values[i]) >= decade ? decimals_of(values[i]) : 0;
        decimals = own > decimals ? own : decimals;
    }
    return decimals > MOST_DECIMALS ? 0 : vs_decimal_error(decimals);
}

static bool are_varied(const double *values, size_t count)
{
    double seen[VARIED];
    size_t distinct = 0;
    for (size_t i = 0; i < count && distinct < VARIED; i++) {
        size_t place = 0;
        while (place < distinct && seen[place] != values[i])
            place++;
        if (place == distinct)
            seen[distinct++] = values[i];
    }
    return distinct == VARIED;
}

/* Varied numbers were measured, and many that repeat a few values were made up. */
vs_rounding vs_judge_rounding(const double *values, size_t count, int decimals)
{
    const double most = fmin(error_in_digits(values, count), vs_decimal_error(decimals - 1));
    if (are_varied(values, count))
        return (vs_rounding){most, most};
    return (vs_rounding){count > HANDFUL ? 0 : fmin(most, vs_decimal_error(decimals)), most};
}

/* Samples the entries beside the diagonal, which are the largest when neighbours are alike. */
vs_rounding vs_judge_matrix_rounding(const vs_symmetric *matrix, int decimals)
{
    double sample[SAMPLED_COLUMNS * SAMPLED_ROWS];
    size_t count = 0;
    const size_t step = matrix->order / SAMPLED_COLUMNS + 1;
    for (size_t j = 0; j < matrix->order; j += step)
        for (size_t i = j + 1; i < vs_least(j + 1 + SAMPLED_ROWS, matrix->order); i++)
            sample[count++] = *vs_at(matrix->columns[j], i, 0);
    return vs_judge_rounding(sample, count, decimals);
}
