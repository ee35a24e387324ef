/* A row of levels a and b has the variance 1 / W(a) + v' S^-1 v, where v is the indicator of b less
 * the shares that the second factor's levels have in a (data/absorb/system.h). */
#include "data/absorb/new_rows.h"

#include <math.h>
#include <string.h>

#include "data/absorb/system.h"
#include "math/linear.h"

/* Without a factor of S each row takes a solve, of some hundred passes over the cells. */
static const double MOST_ROWS_TIMES_CELLS = 1e9;

enum { POLL_ROWS = 256 };

size_t vs_hide_unconnected(const vs_cells *cells, vs_row_levels *rows)
{
    size_t first_unconnected = rows->rows;
    for (size_t i = 0; i < rows->rows; i++) {
        if (rows->first[i] == VS_NO_LEVEL || rows->second[i] == VS_NO_LEVEL) {
            rows->first[i] = VS_NO_LEVEL;
        } else if (!vs_are_connected(cells, rows->first[i], rows->second[i])) {
            rows->first[i] = VS_NO_LEVEL;
            first_unconnected = vs_least(first_unconnected, i);
        }
    }
    return first_unconnected;
}

void vs_subtract_effects(const vs_row_levels *rows, const double *effects, vs_matrix column,
                         double *within)
{
    const double *second = effects + rows->first_levels;
    for (size_t i = 0; i < rows->rows; i++) {
        if (rows->first[i] == VS_NO_LEVEL)
            within[i] = NAN;
        else
            within[i] = *vs_at(column, i, 0) - (effects[rows->first[i]] + second[rows->second[i]]);
    }
}

typedef struct {
    vs_level_system system;
    double *solution; /* and then the system's scratch space */

    /* Where the rows are many. */
    vs_matrix inverse;   /* of S, with zeros for the roots */
    double *shares_form; /* by level of the first factor: the form of its shares; 0 until known */
} forms;

static vs_status invert_system(forms *self)
{
    vs_job *job = self->system.job;
    const vs_cells *cells = self->system.cells;
    const size_t order = cells->second_levels;
    self->inverse = vs_packed(vs_alloc(job, order, order * sizeof(double)), order, order);
    self->shares_form = VS_NEW(job, double, cells->first_levels);
    VS_TRY(vs_job_status(job));
    for (size_t level = 0; level < order; level++)
        *vs_at(self->inverse, level, level) = cells->root[level] != level;
    VS_TRY(vs_solve_triangle(job, self->system.factor, true, self->inverse));
    return vs_solve_triangle(job, self->system.factor, false, self->inverse);
}

static double form_by_inverse(const forms *self, size_t first, size_t second)
{
    const vs_cells *cells = self->system.cells;
    if (self->shares_form[first] == 0) {
        double sum = 0;
        for (size_t i = cells->start[first]; i < cells->start[first + 1]; i++) {
            const double *column = vs_at(self->inverse, 0, cells->second[i]);
            sum += cells->weight[i] * vs_mean_in_level(cells, first, column);
        }
        self->shares_form[first] = sum / cells->first_weight[first];
    }
    const double *column = vs_at(self->inverse, 0, second);
    return column[second] - 2 * vs_mean_in_level(cells, first, column) + self->shares_form[first];
}

static vs_status form_by_solving(const forms *self, size_t first, size_t second, double *form)
{
    const vs_cells *cells = self->system.cells;
    double *x = memset(self->solution, 0, cells->second_levels * sizeof *x);
    x[second] = 1;
    for (size_t i = cells->start[first]; i < cells->start[first + 1]; i++)
        x[cells->second[i]] -= cells->weight[i] / cells->first_weight[first];
    VS_TRY(vs_solve_levels(&self->system, x, x + cells->second_levels));
    *form = x[second] - vs_mean_in_level(cells, first, x);
    return VS_OK;
}

static vs_status start_forms(vs_job *job, const vs_cells *cells, size_t rows, forms *self)
{
    *self =
        (forms){.solution = VS_NEW(job, double, cells->second_levels + vs_level_scratch(cells))};
    VS_TRY(vs_job_status(job));
    VS_TRY(vs_start_level_system(job, cells, &self->system));
    if (self->system.factor.data)
        return rows > cells->second_levels / 8 ? invert_system(self) : VS_OK;

    const double most_rows =
        floor(MOST_ROWS_TIMES_CELLS / (double)cells->start[cells->first_levels]);
    if ((double)rows > most_rows)
        return vs_fail(job,
                       "with two absorbed factors of over %d levels each, the limit for intervals "
                       "and scores on this fit is %zu rows at a time; interval = \"none\" has none",
                       VS_MOST_FACTORISED_LEVELS, (size_t)most_rows);
    return VS_OK;
}

vs_status vs_level_variances(vs_job *job, const vs_cells *cells, const vs_row_levels *rows,
                             double *variances)
{
    forms self;
    VS_TRY(start_forms(job, cells, rows->rows, &self));
    for (size_t i = 0; i < rows->rows; i++) {
        const size_t first = rows->first[i];
        variances[i] = NAN;
        if (first == VS_NO_LEVEL)
            continue;
        double form = 0;
        if (self.inverse.data)
            form = form_by_inverse(&self, first, rows->second[i]);
        else
            VS_TRY(form_by_solving(&self, first, rows->second[i], &form));
        variances[i] = fmax(1 / cells->first_weight[first] + form - 1 / cells->total_weight, 0);
        if (i % POLL_ROWS == 0)
            VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
