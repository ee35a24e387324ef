#include "family/glm/careful.h"

#include <math.h>
#include <string.h>

#include "family/glm/negative_binomial.h"
#include "family/glm/products.h"
#include "math/cholesky.h"

enum { MOST_ROUNDS = 300, MOST_IDLE_ROUNDS = 6 };

/* Of a column's magnitude. */
static const double COLUMN_ROUNDING = 1e-14;

/* What rounding may leave of twice the loss, where coefficients have run far out or it is huge. */
static const double ROUNDED_GAIN = 1e-5;
static const double ROUNDED_SHARE = 1e-13;

static const double NO_LOSS = 1e-8;

/* Of the terms that cancel in a predictor, which then keeps about three decimal places. */
static const double LARGEST_CANCELLATION = 1e13;

/* The negative binomial's likelihood is not concave in the dispersion. It can have a second maximum
 * where a model has coefficients enough to pass through the larger counts. */
enum { FEW_ROWS = 20, FEW_ROWS_PER_COEFFICIENT = 4 };
static const double HIGHEST_SCANNED_ALPHA = 10;
static const double SCAN_SPACING = 1;

static vs_status fail_to_converge(vs_job *job)
{
    return vs_fail(job, "the likelihood of one model could not be maximised; look for extreme "
                        "values, or nearly equal columns, among the predictors and the offset");
}

static vs_status copy_start(vs_job *job, size_t rows, const vs_iterate *start, vs_careful_fit *fit)
{
    const size_t count = start->count;
    if (count >= fit->room) {
        vs_free(job, fit->columns.data);
        vs_free(job, fit->transform.data);
        fit->room = count + count / 4 + 2;
        fit->columns.data = vs_alloc(job, fit->room, rows * sizeof(double));
        fit->transform.data = vs_alloc(job, 2 * fit->room + 1, fit->room * sizeof(double));
    }
    VS_TRY(vs_iterate_reserve(job, &fit->iterate, count));
    VS_TRY(vs_job_status(job));
    fit->columns = vs_packed(fit->columns.data, rows, count);
    fit->transform = vs_packed(fit->transform.data, count, count);
    memset(fit->transform.data, 0, count * count * sizeof(double));

    vs_iterate *iterate = &fit->iterate;
    iterate->count = count;
    iterate->watched = count;
    iterate->magnitude = fit->transform.data + 2 * count * count;
    iterate->dispersion = start->dispersion;
    for (size_t j = 0; j < count; j++) {
        iterate->columns[j] = start->columns[j];
        iterate->extent[j] = start->extent[j];
        iterate->coefficients[j] = start->coefficients[j];
        *vs_at(fit->transform, j, j) = 1;
        iterate->magnitude[j] = start->magnitude[j];
    }
    return VS_OK;
}

/* Elimination in the information, which the columns and their coefficients follow. */
typedef struct {
    vs_careful_fit *fit;
    vs_matrix information; /* square */
    double *least_pivot;   /* by column: below this, its pivot is rounding */
} elimination;

static void swap_values(double *a, double *b, size_t count, ptrdiff_t step)
{
    for (size_t i = 0; i < count; i++, a += step, b += step) {
        const double kept = *a;
        *a = *b;
        *b = kept;
    }
}

static void swap_columns(const elimination *self, size_t a, size_t b)
{
    const vs_careful_fit *fit = self->fit;
    const vs_matrix information = self->information;
    const size_t count = information.rows;
    swap_values(vs_at(fit->columns, 0, a), vs_at(fit->columns, 0, b), fit->columns.rows, 1);
    swap_values(vs_at(fit->transform, 0, a), vs_at(fit->transform, 0, b), count, 1);
    swap_values(vs_at(information, 0, a), vs_at(information, 0, b), count, 1);
    swap_values(vs_at(information, a, 0), vs_at(information, b, 0), count, information.column_step);
    swap_values(fit->iterate.coefficients + a, fit->iterate.coefficients + b, 1, 1);
    swap_values(fit->iterate.extent + a, fit->iterate.extent + b, 1, 1);
    swap_values(self->least_pivot + a, self->least_pivot + b, 1, 1);
}

/* The column from `first` on with the most information for its extent, or the count if none has
 * any. Taking that one first keeps every multiplier small. */
static size_t choose_pivot(const elimination *self, size_t first)
{
    const double *extent = self->fit->iterate.extent;
    size_t best = self->information.rows;
    double most = 0;
    for (size_t j = first; j < self->information.rows; j++) {
        const double pivot = *vs_at(self->information, j, j);
        if (pivot > self->least_pivot[j] && pivot / extent[j] / extent[j] > most) {
            most = pivot / extent[j] / extent[j];
            best = j;
        }
    }
    return best;
}

/* Projects the pivot's column out of a later one, and leaves the predictor as it is. A large
 * multiplier can only come of rounding in the information, and would swamp the column. */
static void eliminate(const elimination *self, vs_isa isa, size_t pivot, size_t later)
{
    const vs_careful_fit *fit = self->fit;
    const vs_matrix information = self->information;
    const double multiplier =
        -*vs_at(information, pivot, later) / *vs_at(information, pivot, pivot);
    if (fabs(multiplier) * fit->iterate.extent[pivot] > 2 * fit->iterate.extent[later])
        return;
    double *column = vs_at(fit->columns, 0, later);
    const vs_column_list pivot_column = {fit->iterate.columns + pivot, 1};
    VS_DISPATCH(isa, vs_combine_columns)
    (pivot_column, &multiplier, column, fit->columns.rows, column);
    fit->iterate.extent[later] = vs_extent_of(column, fit->columns.rows);
    fit->iterate.coefficients[pivot] -= multiplier * fit->iterate.coefficients[later];
    for (size_t i = 0; i < information.rows; i++) {
        *vs_at(fit->transform, i, later) += multiplier * *vs_at(fit->transform, i, pivot);
        if (i > pivot)
            *vs_at(information, i, later) += multiplier * *vs_at(information, i, pivot);
    }
}

/* Each is made afresh from the given columns, so that rounding errors do not pile up. */
static void remake_columns(vs_isa isa, const vs_iterate *given, vs_careful_fit *fit)
{
    vs_iterate *iterate = &fit->iterate;
    const vs_column_list sources = {given->columns, iterate->count};
    for (size_t j = 0; j < iterate->count; j++) {
        const double *multipliers = vs_at(fit->transform, 0, j);
        double *column = vs_at(fit->columns, 0, j);
        VS_DISPATCH(isa, vs_combine_columns)(sources, multipliers, NULL, fit->columns.rows, column);
        iterate->extent[j] = vs_extent_of(column, fit->columns.rows);
        iterate->magnitude[j] = 0;
        for (size_t i = 0; i < iterate->count; i++)
            iterate->magnitude[j] += fabs(multipliers[i]) * given->magnitude[i];
    }
}

static vs_status orthogonalise(vs_job *job, vs_careful_fit *fit)
{
    vs_iterate *iterate = &fit->iterate;
    const size_t count = iterate->count;
    const elimination self = {fit, vs_packed(fit->transform.data + count * count, count, count),
                              iterate->work};
    for (size_t j = 0; j < count; j++) {
        double *column = vs_at(fit->columns, 0, j);
        memmove(column, iterate->columns[j], fit->columns.rows * sizeof *column);
        iterate->columns[j] = column;
        const double *row = iterate->information + vs_cholesky_start(j);
        for (size_t i = 0; i <= j; i++) {
            *vs_at(self.information, i, j) = row[i];
            *vs_at(self.information, j, i) = row[i];
        }
        self.least_pivot[j] = VS_LEAST_PIVOT_SHARE * row[j] + VS_NO_INFORMATION;
    }

    for (size_t pivot = 0; pivot < count; pivot++) {
        const size_t chosen = choose_pivot(&self, pivot);
        if (chosen == count)
            break;
        swap_columns(&self, pivot, chosen);
        for (size_t later = pivot + 1; later < count; later++)
            eliminate(&self, job->isa, pivot, later);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

/* A column that concerns only separated rows still has rounding errors in the others, and the fit
 * would use those as a predictor. Where they are all that gives it information, they become 0. */
static vs_status clear_rounding(vs_solver *solver, vs_careful_fit *fit)
{
    const vs_iterate *iterate = &fit->iterate;
    const size_t rows = fit->columns.rows;
    const double total_curvature = vs_total_of(solver->at.curvature, rows);
    for (size_t j = 0; j < iterate->count; j++) {
        const double rounding = COLUMN_ROUNDING * iterate->magnitude[j];
        double *column = vs_at(fit->columns, 0, j);
        double information = 0;
        for (size_t i = 0; i < rows; i++)
            if (fabs(column[i]) < 1e3 * rounding)
                information += solver->at.curvature[i] * column[i] * column[i];
            else if (solver->at.curvature[i] > 1e-6 * total_curvature / (double)rows)
                information = INFINITY;
        for (size_t i = 0; information < total_curvature * rounding * rounding && i < rows; i++)
            column[i] = fabs(column[i]) < 1e3 * rounding ? 0 : column[i];
    }
    return vs_poll(solver->at.job);
}

/* Whether a fit that has stopped improving is as near its limit as rounding lets it come. */
static bool is_at_rounding(const vs_iterate *iterate)
{
    const double gain = 2 * fmin(iterate->loss - iterate->least_loss, iterate->loss);
    return gain <= ROUNDED_GAIN + ROUNDED_SHARE * iterate->loss;
}

/* Whether a direction was given up only because the predictor had no digits left to follow it. */
static bool has_lost_digits(const vs_iterate *iterate)
{
    if (!iterate->is_separated || iterate->loss < ROUNDED_GAIN)
        return false;
    for (size_t j = 0; j < iterate->count; j++)
        if (fabs(iterate->coefficients[j]) * iterate->magnitude[j] > LARGEST_CANCELLATION)
            return true;
    return false;
}

/* To the nearest maximum of the likelihood. */
static vs_status climb(vs_solver *solver, const vs_iterate *start, vs_careful_fit *fit)
{
    vs_job *job = solver->at.job;
    vs_iterate *iterate = &fit->iterate;
    size_t idle_rounds = 0;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        VS_TRY(VS_DISPATCH(job->isa, vs_survey)(solver, iterate));
        const double loss = iterate->loss;

        /* A pivot that is still small after two passes belongs to no row with any curvature, and
         * the solver may as well be given it raised. */
        if (idle_rounds >= 2)
            VS_DISPATCH(job->isa, vs_factorise)(iterate);
        vs_newton_outcome outcome = VS_STALLED;
        VS_TRY(VS_DISPATCH(job->isa, vs_maximise)(solver, iterate, &outcome));
        if (outcome == VS_CONVERGED)
            return has_lost_digits(iterate) ? fail_to_converge(job) : VS_OK;

        const bool is_idle = !(loss - iterate->loss > 1e-10 + ROUNDED_SHARE * loss);
        idle_rounds = is_idle ? idle_rounds + 1 : 0;
        const bool is_spent = outcome == VS_STALLED && iterate->loss < NO_LOSS;
        if (is_spent || (idle_rounds >= MOST_IDLE_ROUNDS && is_at_rounding(iterate))) {
            vs_stop_at_limit(iterate);
            return VS_OK;
        }
        VS_TRY(VS_DISPATCH(job->isa, vs_survey)(solver, iterate));
        VS_TRY(orthogonalise(job, fit));
        remake_columns(job->isa, start, fit);
        VS_TRY(clear_rounding(solver, fit));
    }
    return fail_to_converge(job);
}

static vs_status climb_at_dispersion(vs_solver *solver, const vs_iterate *start, double dispersion,
                                     vs_careful_fit *fit)
{
    fit->iterate.dispersion = dispersion;
    solver->holds_dispersion = true;
    const vs_status status = climb(solver, start, fit);
    solver->holds_dispersion = false;
    return status;
}

/* From one maximum to the highest. It walks down the profile of the dispersion, and climbs from
 * each point where that turns.
 *
 * The loss is the saturated model's, which rises with the dispersion, plus half the deviance, which
 * falls (negative_binomial.simd.c). So below the best dispersion, once the loss is twice the least,
 * half the deviance alone is above the least, and stays so. */
static vs_status climb_highest(vs_solver *solver, const vs_iterate *start, vs_careful_fit *fit)
{
    const vs_iterate *iterate = &fit->iterate;
    double least_loss = iterate->least_loss;
    double best = iterate->dispersion;
    const double highest = vs_dispersion_of(solver->at.rows, HIGHEST_SCANNED_ALPHA);
    bool wants_less = true;
    for (size_t point = (size_t)ceil(highest / SCAN_SPACING) + 1; point-- > 0;) {
        const double dispersion = SCAN_SPACING * (double)point;
        VS_TRY(climb_at_dispersion(solver, start, dispersion, fit));
        const bool is_hopeless = dispersion < best && iterate->least_loss > 2 * least_loss;
        const bool wants_more = iterate->dispersion_score > 0;
        if (wants_more ? wants_less : point == 0)
            VS_TRY(climb(solver, start, fit));
        if (iterate->least_loss < least_loss) {
            least_loss = iterate->least_loss;
            best = iterate->dispersion;
        }
        if (is_hopeless)
            break;
        wants_less = !wants_more;
    }
    VS_TRY(climb_at_dispersion(solver, start, best, fit));
    return climb(solver, start, fit);
}

static bool may_have_several_maxima(const vs_rows *rows, size_t coefficients)
{
    if (!rows->likelihood->has_dispersion)
        return false;
    const vs_count_table *table = rows->own;
    return table->positive_rows < FEW_ROWS + FEW_ROWS_PER_COEFFICIENT * coefficients;
}

vs_status vs_fit_carefully(vs_solver *solver, const vs_iterate *start, vs_careful_fit *fit)
{
    VS_TRY(copy_start(solver->at.job, solver->at.rows->count, start, fit));
    solver->is_thorough = true;
    VS_TRY(climb(solver, start, fit));
    if (may_have_several_maxima(solver->at.rows, start->count))
        VS_TRY(climb_highest(solver, start, fit));
    solver->is_thorough = false;
    return VS_OK;
}

void vs_careful_coefficients(const vs_careful_fit *fit, double *coefficients)
{
    const vs_iterate *iterate = &fit->iterate;
    for (size_t i = 0; i < iterate->count; i++) {
        coefficients[i] = 0;
        for (size_t j = 0; j < iterate->count; j++)
            coefficients[i] +=
                *vs_at(fit->transform, i, j) * (iterate->coefficients[j] + iterate->step[j]);
    }
}

vs_status vs_find_least_loss(vs_solver *solver, vs_iterate *iterate, vs_careful_fit *spare,
                             double *loss)
{
    vs_newton_outcome outcome = VS_STALLED;
    VS_TRY(VS_DISPATCH(solver->at.job->isa, vs_maximise)(solver, iterate, &outcome));
    *loss = iterate->least_loss;
    bool is_least = outcome == VS_CONVERGED;
    if (is_least && iterate->is_separated && iterate->loss > solver->tolerance)
        VS_TRY(VS_DISPATCH(solver->at.job->isa, vs_confirm_separation)(solver, iterate, &is_least));
    if (is_least && !may_have_several_maxima(solver->at.rows, iterate->count))
        return VS_OK;

    /* Larger models must not inherit a factor with a raised pivot. */
    iterate->factored = 0;
    VS_TRY(vs_fit_carefully(solver, iterate, spare));
    *loss = spare->iterate.least_loss;
    return VS_OK;
}

vs_status vs_settle(vs_solver *solver, vs_iterate *iterate)
{
    const vs_isa isa = solver->at.job->isa;
    for (size_t j = 0; j < iterate->count; j++) {
        iterate->coefficients[j] += iterate->step[j];
        iterate->step[j] = 0;
    }
    iterate->dispersion += iterate->dispersion_step;
    iterate->dispersion_step = 0;
    VS_TRY(VS_DISPATCH(isa, vs_survey)(solver, iterate));
    VS_DISPATCH(isa, vs_factorise)(iterate);
    return VS_OK;
}

vs_status vs_find_mode(vs_solver *solver, const double *penalty, vs_iterate *iterate)
{
    vs_job *job = solver->at.job;
    vs_newton_outcome outcome = VS_STALLED;
    solver->penalty = penalty;
    for (size_t round = 0; round < MOST_ROUNDS && outcome != VS_CONVERGED; round++) {
        VS_TRY(VS_DISPATCH(job->isa, vs_survey)(solver, iterate));
        VS_TRY(VS_DISPATCH(job->isa, vs_maximise)(solver, iterate, &outcome));
    }
    VS_TRY(outcome == VS_CONVERGED ? vs_settle(solver, iterate) : fail_to_converge(job));
    solver->penalty = NULL;
    return VS_OK;
}
