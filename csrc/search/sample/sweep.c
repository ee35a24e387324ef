#include "search/sample/sweep.h"

#include <math.h>
#include <string.h>

#include "math/householder.h"

vs_status vs_sweep_start(const vs_space *space, vs_sweep *sweep)
{
    vs_job *job = space->job;
    const size_t stride = space->gram.stride;
    *sweep = (vs_sweep){.space = space,
                        .cache = {.gram = &space->gram},
                        .rows = VS_NEW(job, vs_swept_row, space->problem->max_columns + 1),
                        .diagonal = VS_NEW(job, double, stride),
                        .cross = VS_NEW(job, double, stride),
                        .blocks = VS_NEW(job, double, space->first_block[space->terms]),
                        .inside = VS_NEW(job, double, stride),
                        .pivot_row = VS_NEW(job, double, stride),
                        .residual = VS_NEW(job, double, space->gram.z.rows)};
    return vs_job_status(job);
}

void vs_sweep_clear(vs_sweep *sweep)
{
    const vs_space *space = sweep->space;
    for (size_t j = 0; j < space->gram.stride; j++) {
        sweep->diagonal[j] = 1;
        sweep->cross[j] = space->gram.response[j];
        sweep->inside[j] = 0;
    }
    memcpy(sweep->blocks, space->blocks, space->first_block[space->terms] * sizeof(double));
    sweep->q = sweep->largest_q = sweep->inflation = 1;
    sweep->count = sweep->flips = 0;
    sweep->broken = false;
}

vs_status vs_sweep_make_row(vs_sweep *sweep)
{
    const vs_space *space = sweep->space;
    sweep->rows[sweep->made++].values = VS_NEW(space->job, double, space->gram.stride);
    return vs_job_status(space->job);
}

void vs_sweep_update_blocks(vs_sweep *sweep, double reciprocal)
{
    const size_t *first = sweep->space->problem->first_column;
    const double *row = sweep->pivot_row;
    double *next = sweep->blocks;
    for (size_t term = 0; term < sweep->space->terms; term++)
        for (size_t a = first[term] + 1; a < first[term + 1]; a++)
            for (size_t b = first[term]; b < a; b++)
                *next++ -= row[a] * reciprocal * row[b];
}

/* The residuals of the present slopes are swept as if they were the response, which corrects the
 * slopes and gives all else. */
void vs_sweep_polish(vs_sweep *sweep)
{
    const vs_gram *gram = &sweep->space->gram;
    double *residual = sweep->residual, *products = sweep->pivot_row, *cross = sweep->cross;
    memcpy(residual, vs_at(gram->z, 0, gram->columns), gram->z.rows * sizeof *residual);
    for (const vs_swept_row *row = sweep->rows; row < sweep->rows + sweep->count; row++)
        for (size_t i = 0; i < gram->z.rows; i++)
            residual[i] -= cross[row->column] * *vs_at(gram->z, i, row->column);
    vs_gram_apply(gram, residual, products);
    sweep->q = vs_dot(residual, residual, gram->z.rows);
    for (size_t j = 0; j < gram->columns; j++)
        cross[j] = sweep->inside[j] != 0 ? cross[j] : products[j];
    for (const vs_swept_row *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
        for (size_t j = 0; j < gram->columns; j++)
            cross[j] -= products[row->column] * row->values[j];
        for (const vs_swept_row *other = sweep->rows; other < sweep->rows + sweep->count; other++)
            sweep->q +=
                products[row->column] * row->values[other->column] * products[other->column];
    }
    sweep->largest_q = sweep->q;
}

double vs_sweep_flipped_q(const vs_sweep *sweep, size_t term, double least_pivot, double *scratch)
{
    const vs_space *space = sweep->space;
    const size_t first = space->problem->first_column[term];
    const size_t width = vs_term_width(space->problem, term);
    const double *block = sweep->blocks + space->first_block[term];
    const bool inside = sweep->inside[first] != 0;
    double *scaled = scratch + width * width, *cross = scaled + width, q = sweep->q;
    for (size_t a = 0; a < width; a++) {
        double *row = scratch + a * width, pivot = sweep->diagonal[first + a];
        cross[a] = sweep->cross[first + a];
        for (size_t b = 0; b < a; b++) {
            scaled[b] = *block++ - vs_dot(scaled, scratch + b * width, b);
            row[b] = scaled[b] * scratch[b * width + b];
            pivot -= scaled[b] * row[b];
            cross[a] -= cross[b] * row[b];
        }
        if (inside ? !(pivot < 0) : !(pivot > least_pivot && pivot > space->pivot_floor[first + a]))
            return NAN;
        row[a] = 1 / pivot;
        q -= cross[a] * cross[a] * row[a];
    }
    return q;
}
