#include "data/absorb/system.h"

#include <string.h>

#include "math/householder.h"
#include "math/triangle.h"

enum { POLL_WORK = 1 << 18, FACTOR_STEP = 32 };

/* Conjugate gradients stop when the residual's square has fallen by this factor. In exact
 * arithmetic that takes at most one step for each level. */
static const double RESIDUAL_SHARE = 1e-20;
enum { STEPS_PER_LEVEL = 10 };

static vs_status fail_to_solve(vs_job *job)
{
    return vs_fail(job, "the two absorbed factors are joined too weakly, or by rows of too little "
                        "weight, to tell their effects apart");
}

static bool is_root(const vs_cells *cells, size_t level)
{
    return cells->root[level] == level;
}

/* Each pair of cells goes on either side of the diagonal, whichever its order gives. */
static vs_status add_pairs(const vs_level_system *system)
{
    const vs_cells *cells = system->cells;
    size_t work = 0;
    for (size_t level = 0; level < cells->first_levels; level++) {
        const size_t start = cells->start[level];
        for (size_t j = start + 1; j < cells->start[level + 1]; j++) {
            double *column = vs_at(system->factor, 0, cells->second[j]);
            const double share = cells->weight[j] / cells->first_weight[level];
            for (size_t i = start; i < j; i++)
                column[cells->second[i]] -= share * cells->weight[i];
            work += j - start;
        }
        if (work > POLL_WORK) {
            VS_TRY(vs_poll(system->job));
            work = 0;
        }
    }
    return VS_OK;
}

/* The diagonal comes from the rest of its row, so that nothing cancels. */
static void complete_upper_triangle(const vs_cells *cells, vs_matrix s)
{
    for (size_t j = 0; j < s.columns; j++)
        for (size_t i = 0; i < j; i++) {
            const double entry = *vs_at(s, i, j) + *vs_at(s, j, i);
            *vs_at(s, i, i) -= entry;
            *vs_at(s, j, j) -= entry;
            *vs_at(s, i, j) = is_root(cells, i) || is_root(cells, j) ? 0 : entry;
        }
    for (size_t j = 0; j < s.columns; j++)
        if (is_root(cells, j))
            *vs_at(s, j, j) = 1;
}

static vs_status factorise(vs_level_system *system)
{
    vs_job *job = system->job;
    const size_t order = system->cells->second_levels;
    system->factor = vs_packed(vs_alloc(job, order, order * sizeof(double)), order, order);
    VS_TRY(vs_job_status(job));
    VS_TRY(add_pairs(system));
    complete_upper_triangle(system->cells, system->factor);
    for (size_t done = 0; done < order; done += FACTOR_STEP) {
        const size_t end = vs_least(done + FACTOR_STEP, order);
        if (vs_cholesky(job->isa, vs_part(system->factor, 0, 0, order, end), done) < end)
            return fail_to_solve(job);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

static vs_status invert_diagonal(vs_level_system *system)
{
    const vs_cells *cells = system->cells;
    double *diagonal = system->inverse_diagonal = VS_NEW(system->job, double, cells->second_levels);
    VS_TRY(vs_job_status(system->job));
    for (size_t level = 0; level < cells->first_levels; level++)
        for (size_t i = cells->start[level]; i < cells->start[level + 1]; i++) {
            const double share = cells->weight[i] / cells->first_weight[level];
            diagonal[cells->second[i]] += cells->weight[i] * (1 - share);
        }
    for (size_t level = 0; level < cells->second_levels; level++) {
        if (!is_root(cells, level) && !(diagonal[level] > 0))
            return fail_to_solve(system->job);
        diagonal[level] = is_root(cells, level) ? 0 : 1 / diagonal[level];
    }
    return VS_OK;
}

vs_status vs_start_level_system(vs_job *job, const vs_cells *cells, vs_level_system *system)
{
    *system = (vs_level_system){.job = job, .cells = cells};
    if (cells->second_levels <= VS_MOST_FACTORISED_LEVELS)
        return factorise(system);
    return invert_diagonal(system);
}

/* product = S x */
static void multiply(const vs_cells *cells, const double *x, double *product)
{
    memset(product, 0, cells->second_levels * sizeof *product);
    for (size_t level = 0; level < cells->first_levels; level++) {
        if (cells->start[level + 1] - cells->start[level] == 1)
            continue;
        const double mean = vs_mean_in_level(cells, level, x);
        for (size_t i = cells->start[level]; i < cells->start[level + 1]; i++)
            product[cells->second[i]] += cells->weight[i] * (x[cells->second[i]] - mean);
    }
}

static double scaled_square(const vs_level_system *system, const double *residual)
{
    double square = 0;
    for (size_t i = 0; i < system->cells->second_levels; i++)
        square += residual[i] * system->inverse_diagonal[i] * residual[i];
    return square;
}

/* With Jacobi's preconditioner. */
static vs_status conjugate_gradients(const vs_level_system *system, double *x, double *scratch)
{
    const size_t order = system->cells->second_levels;
    double *residual = memcpy(scratch, x, order * sizeof *x);
    double *direction = memset(scratch + order, 0, order * sizeof *x);
    double *product = scratch + 2 * order;
    memset(x, 0, order * sizeof *x);

    double square = scaled_square(system, residual);
    double last_square = square;
    const double goal = RESIDUAL_SHARE * square;
    for (size_t step = 0; !(square <= goal); step++) {
        const double kept = square / last_square;
        for (size_t i = 0; i < order; i++)
            direction[i] = system->inverse_diagonal[i] * residual[i] + kept * direction[i];
        multiply(system->cells, direction, product);
        const double curvature = vs_dot(direction, product, order);
        if (step == STEPS_PER_LEVEL * order || !(curvature > 0))
            return fail_to_solve(system->job);

        const double distance = square / curvature;
        for (size_t i = 0; i < order; i++) {
            x[i] += distance * direction[i];
            residual[i] -= distance * product[i];
        }
        last_square = square;
        square = scaled_square(system, residual);
        VS_TRY(vs_poll(system->job));
    }
    return VS_OK;
}

vs_status vs_solve_levels(const vs_level_system *system, double *b, double *scratch)
{
    if (!system->factor.data)
        return conjugate_gradients(system, b, scratch);
    const size_t order = system->cells->second_levels;
    for (size_t level = 0; level < order; level++)
        if (is_root(system->cells, level))
            b[level] = 0;
    vs_solve_upper_transposed(system->job->isa, system->factor, vs_packed(b, order, 1));
    vs_solve_upper(system->job->isa, system->factor, vs_packed(b, order, 1));
    return vs_poll(system->job);
}
