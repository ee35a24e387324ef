#include "data/summary/factor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/threads.h"
#include "math/dense.h"
#include "math/elementwise.h"
#include "math/householder.h"
#include "math/triangle.h"

/* A pivot at a time would read the whole factor for each. So a round takes the CANDIDATES of the
 * largest pivots, chooses up to PANEL among them, and updates the other variables by products. */
enum { CANDIDATES = 128, PANEL = 64, CHUNK = 256, FIRST_CAPACITY = 328 };

/* Each variable carries PROBES random signs through the elimination. Their mean square estimates
 * its amplification, which would otherwise cost as much as the factor. */
enum { PROBES = 32 };

/* Multiplications that may be spent on checking entries that the factor did not read. */
static const double CHECKING_WORK = 3e8;
enum { CHECKED_TOGETHER = 32 };

/* Errors of SD s move a pivot by about s times its amplification, and bias it by s^2 times that and
 * the trace of the basis's inverse. These margins over the two were found on real genotypes: with
 * much less, the basis comes so near to singular that it makes up signals. */
static const double ERROR_MARGIN = 8;
static const double BIAS_MARGIN = 30;

/* A pivot that is this many times its noise below 0 is truly negative. */
static const double NEGATIVE_MARGIN = 2;

/* A round ends when its best candidate falls below this share of the best other variable. */
static const double LEAST_PIVOT_SHARE = 0.2;

typedef struct {
    double merit;
    size_t place;
} ranked;

typedef struct {
    vs_job *job;
    const vs_symmetric *matrix;
    vs_factor_rule rule;
    vs_factor *factor;
    vs_matrix probes; /* PROBES x order */
    ranked *ranking;
    /* The round's candidates, in the order of the ranking. */
    vs_matrix columns; /* of the factor */
    vs_matrix left;    /* their correlations, less what the basis explains */
    vs_matrix candidate_probes;
    /* Its new members of the basis, which follow the old ones in place. */
    size_t joining;
    vs_matrix triangle;    /* their corner of the factor */
    vs_matrix multipliers; /* their probes, over the roots of their pivots */
} elimination;

static double amplification_of(const double *probes)
{
    return fmax(1, vs_dot(probes, probes, PROBES) / PROBES);
}

static void update_noise(const elimination *self)
{
    const double error = self->rule.entry_error;
    const double noise = error * (ERROR_MARGIN + BIAS_MARGIN * error * self->factor->inverse_trace);
    self->factor->noise = fmax(noise, self->rule.least_noise);
}

/* 0 for a variable that must not join the basis. */
static double merit_of(const elimination *self, size_t place, double pivot, double amplification)
{
    if (!(pivot > self->factor->noise * amplification))
        return 0;
    const double *priority = self->rule.priority;
    return priority ? pivot * priority[self->factor->variable[place]] : pivot;
}

static int by_falling_merit(const void *first, const void *second)
{
    const ranked *a = first;
    const ranked *b = second;
    if (a->merit != b->merit)
        return a->merit < b->merit ? 1 : -1;
    return a->place < b->place ? -1 : 1;
}

/* Returns how many variables could join the basis. */
static size_t rank_variables(const elimination *self)
{
    const vs_factor *factor = self->factor;
    size_t count = 0;
    for (size_t place = factor->r.rows; place < factor->r.columns; place++) {
        const double merit =
            merit_of(self, place, factor->pivot[place], factor->amplification[place]);
        if (merit > 0)
            self->ranking[count++] = (ranked){merit, place};
    }
    qsort(self->ranking, count, sizeof *self->ranking, by_falling_merit);
    return count;
}

static void gather_candidates(elimination *self, size_t count)
{
    const vs_factor *factor = self->factor;
    self->columns = vs_packed(self->columns.data, factor->r.rows, count);
    self->left = vs_packed(self->left.data, count, count);
    for (size_t j = 0; j < count; j++) {
        const size_t place = self->ranking[j].place;
        memcpy(vs_at(self->columns, 0, j), vs_at(factor->r, 0, place),
               factor->r.rows * sizeof(double));
        memcpy(vs_at(self->candidate_probes, 0, j), vs_at(self->probes, 0, place),
               PROBES * sizeof(double));
        for (size_t i = 0; i < count; i++)
            *vs_at(self->left, i, j) = vs_correlation_at(
                self->matrix, factor->variable[self->ranking[i].place], factor->variable[place]);
    }
    VS_DISPATCH(self->job->isa, vs_add_cross_product)(-1, self->columns, self->columns, self->left);
    for (size_t j = 0; j < count; j++)
        *vs_at(self->left, j, j) = factor->pivot[self->ranking[j].place];
}

/* Its `place` is among the candidates. */
static ranked best_candidate(const elimination *self)
{
    ranked best = {0};
    for (size_t j = 0; j < self->left.columns; j++) {
        const double merit = merit_of(self, self->ranking[j].place, *vs_at(self->left, j, j),
                                      amplification_of(vs_at(self->candidate_probes, 0, j)));
        if (merit > best.merit)
            best = (ranked){merit, j};
    }
    return best;
}

/* Takes candidate `chosen` out of the others. `row` gets their new row of the factor. */
static void eliminate_candidate(elimination *self, size_t chosen, double *row)
{
    const size_t count = self->left.columns;
    const double pivot = *vs_at(self->left, chosen, chosen);
    const double root = sqrt(pivot);
    const double *probes = vs_at(self->candidate_probes, 0, chosen);
    self->factor->inverse_trace += amplification_of(probes) / pivot;
    update_noise(self);

    const vs_matrix multipliers = vs_column(self->multipliers, self->joining);
    for (size_t i = 0; i < PROBES; i++)
        multipliers.data[i] = probes[i] / root;
    for (size_t j = 0; j < count; j++)
        row[j] = *vs_at(self->left, j, chosen) / root;
    const vs_matrix across = vs_packed(row, 1, count);
    VS_DISPATCH(self->job->isa, vs_add_product)(-1, vs_packed(row, count, 1), across, self->left);
    VS_DISPATCH(self->job->isa, vs_add_product)
    (-1, multipliers, across, vs_part(self->candidate_probes, 0, 0, PROBES, count));
    *vs_at(self->left, chosen, chosen) = 0;
}

/* Chooses the round's new members, and gives their `places`. `rows` is scratch. */
static void choose_panel(elimination *self, double least_merit, double *rows, size_t *places)
{
    const size_t most = vs_least(PANEL, self->rule.most_rank - self->factor->r.rows);
    for (self->joining = 0; self->joining < most; self->joining++) {
        const size_t step = self->joining;
        const ranked best = best_candidate(self);
        if (best.merit == 0 || (step > 0 && best.merit < least_merit))
            return;
        eliminate_candidate(self, best.place, rows + step * CANDIDATES);
        places[step] = self->ranking[best.place].place;
        for (size_t i = 0; i <= step; i++)
            *vs_at(self->triangle, i, step) = rows[i * CANDIDATES + best.place];
    }
}

static void swap_values(double *a, double *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

static void swap_places(const elimination *self, size_t a, size_t b)
{
    const vs_factor *factor = self->factor;
    const size_t variable = factor->variable[a];
    factor->variable[a] = factor->variable[b];
    factor->variable[b] = variable;
    swap_values(vs_at(factor->r, 0, a), vs_at(factor->r, 0, b), factor->r.rows);
    swap_values(vs_at(self->probes, 0, a), vs_at(self->probes, 0, b), PROBES);
    swap_values(factor->pivot + a, factor->pivot + b, 1);
    swap_values(factor->amplification + a, factor->amplification + b, 1);
}

static void move_into_basis(const elimination *self, size_t *places)
{
    const vs_matrix r = self->factor->r;
    for (size_t step = 0; step < self->joining; step++) {
        const size_t target = r.rows + step;
        swap_places(self, places[step], target);
        for (size_t later = step + 1; later < self->joining; later++)
            if (places[later] == target)
                places[later] = places[step];
        memcpy(vs_at(r, r.rows, target), vs_at(self->triangle, 0, step),
               (step + 1) * sizeof(double));
    }
}

/* Gives a chunk of the other variables their new rows of the factor. */
static vs_status update_chunk(void *data, size_t chunk, size_t worker)
{
    (void)worker;
    const elimination *self = data;
    const vs_factor *factor = self->factor;
    const vs_isa isa = self->job->isa;
    const size_t rank = factor->r.rows;
    const size_t joining = self->joining;
    const size_t first = rank + joining + chunk * CHUNK;
    const size_t count = vs_least(CHUNK, factor->r.columns - first);

    const vs_matrix rows = vs_part(factor->r, rank, first, joining, count);
    for (size_t i = 0; i < joining; i++)
        for (size_t j = 0; j < count; j++)
            *vs_at(rows, i, j) = vs_correlation_at(self->matrix, factor->variable[first + j],
                                                   factor->variable[rank + i]);
    const vs_matrix members = vs_transposed(vs_part(factor->r, 0, rank, rank, joining));
    VS_DISPATCH(isa, vs_add_product)(-1, members, vs_part(factor->r, 0, first, rank, count), rows);
    vs_solve_upper_transposed(isa, vs_part(self->triangle, 0, 0, joining, joining), rows);

    const vs_matrix probes = vs_part(self->probes, 0, first, PROBES, count);
    VS_DISPATCH(isa, vs_add_product)
    (-1, vs_part(self->multipliers, 0, 0, PROBES, joining), rows, probes);
    for (size_t j = 0; j < count; j++) {
        factor->pivot[first + j] -= vs_dot(vs_at(rows, 0, j), vs_at(rows, 0, j), joining);
        factor->amplification[first + j] = amplification_of(vs_at(probes, 0, j));
    }
    return vs_poll(self->job);
}

/* The rank is not known beforehand, and is often far below the order. */
static vs_status make_room(elimination *self)
{
    vs_matrix *r = &self->factor->r;
    const size_t capacity = (size_t)r->column_step;
    if (r->data && capacity >= vs_least(r->rows + PANEL, self->rule.most_rank))
        return VS_OK;
    const size_t wanted = r->data ? 2 * capacity : FIRST_CAPACITY;
    const size_t larger = vs_padded(vs_least(wanted, self->rule.most_rank + 1));
    double *values = vs_alloc(self->job, r->columns, larger * sizeof(double));
    vs_free(self->job, self->columns.data);
    self->columns.data =
        vs_alloc(self->job, self->candidate_probes.columns, larger * sizeof(double));
    VS_TRY(vs_job_status(self->job));
    for (size_t j = 0; r->data && j < r->columns; j++) {
        memcpy(values + j * larger, vs_at(*r, 0, j), r->rows * sizeof(double));
        VS_TRY(vs_poll(self->job));
    }
    vs_free(self->job, r->data);
    r->data = values;
    r->column_step = (ptrdiff_t)larger;
    return VS_OK;
}

static vs_summary_fault find_negative_pivot(const vs_factor *factor)
{
    vs_summary_fault fault = {.kind = VS_SUMMARY_SOUND};
    double worst = 1;
    for (size_t place = factor->r.rows; place < factor->r.columns; place++) {
        const double noise = factor->noise * factor->amplification[place];
        const double excess = -factor->pivot[place] / (NEGATIVE_MARGIN * noise);
        if (excess > worst) {
            worst = excess;
            fault = (vs_summary_fault){VS_SUMMARY_INDEFINITE, .column = factor->variable[place]};
        }
    }
    return fault;
}

/* `products` holds the factor's for some variables outside the basis, with all of those. In a
 * semidefinite matrix, what the basis leaves of an entry is bounded by the two pivots. */
static vs_summary_fault find_stray_entry(const elimination *self, vs_matrix products,
                                         const size_t *places)
{
    const vs_factor *factor = self->factor;
    for (size_t j = 0; j < products.columns; j++) {
        const size_t column = factor->variable[places[j]];
        const double allowed =
            NEGATIVE_MARGIN * NEGATIVE_MARGIN * vs_pivot_bound(factor, places[j]);
        for (size_t i = 0; i < products.rows; i++) {
            const size_t place = factor->r.rows + i;
            const size_t row = factor->variable[place];
            const double left =
                vs_correlation_at(self->matrix, row, column) - *vs_at(products, i, j);
            if (left * left > allowed * vs_pivot_bound(factor, place))
                return (vs_summary_fault){VS_SUMMARY_INDEFINITE, row, column};
        }
    }
    return (vs_summary_fault){.kind = VS_SUMMARY_SOUND};
}

/* The factor never reads an entry between two variables outside the basis. To check them all would
 * cost the square of the order times the rank, so a large matrix has evenly spaced columns checked.
 */
static vs_status check_unread_entries(elimination *self, vs_summary_fault *fault)
{
    const vs_matrix dependents = vs_factor_dependents(self->factor);
    const size_t rank = dependents.rows;
    const size_t count = dependents.columns;
    const size_t step = 1 + (size_t)((double)count * (double)count * (double)rank / CHECKING_WORK);
    double *values = VS_NEW(self->job, double, count *vs_least(CHECKED_TOGETHER, count));
    VS_TRY(vs_job_status(self->job));
    for (size_t next = 0; next < count && fault->kind == VS_SUMMARY_SOUND;) {
        size_t places[CHECKED_TOGETHER];
        vs_matrix batch = vs_packed(self->columns.data, rank, 0);
        for (; batch.columns < CHECKED_TOGETHER && next < count; next += step) {
            memcpy(vs_at(batch, 0, batch.columns), vs_at(dependents, 0, next),
                   rank * sizeof(double));
            places[batch.columns++] = rank + next;
        }
        const vs_matrix products = vs_packed(values, count, batch.columns);
        memset(values, 0, count * batch.columns * sizeof(double));
        VS_DISPATCH(self->job->isa, vs_add_cross_product)(1, dependents, batch, products);
        *fault = find_stray_entry(self, products, places);
        VS_TRY(vs_poll(self->job));
    }
    vs_free(self->job, values);
    return VS_OK;
}

static vs_status start(elimination *self)
{
    vs_job *job = self->job;
    const size_t order = self->matrix->order;
    const size_t candidates = vs_least(CANDIDATES, order);
    vs_factor *factor = self->factor;
    *factor = (vs_factor){.r = {.columns = order, .row_step = 1},
                          .variable = VS_NEW(job, size_t, order),
                          .pivot = VS_NEW(job, double, order),
                          .amplification = VS_NEW(job, double, order)};
    self->rule.most_rank = vs_least(self->rule.most_rank, order);
    self->probes = vs_new_matrix(job, PROBES, order);
    self->ranking = VS_NEW(job, ranked, order);
    self->left = vs_new_matrix(job, candidates, candidates);
    self->candidate_probes = vs_new_matrix(job, PROBES, candidates);
    self->triangle = vs_new_matrix(job, PANEL, PANEL);
    self->multipliers = vs_new_matrix(job, PROBES, PANEL);
    VS_TRY(vs_job_status(job));

    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_PIVOT_PROBE_STREAM);
    for (size_t j = 0; j < order; j++) {
        factor->variable[j] = j;
        factor->pivot[j] = self->matrix->scale[j] > 0 ? 1 : 0;
        factor->amplification[j] = 1;
        const uint64_t signs = vs_random_bits(&random);
        for (size_t i = 0; i < PROBES; i++)
            *vs_at(self->probes, i, j) = signs >> i & 1 ? 1 : -1;
    }
    update_noise(self);
    return make_room(self);
}

/* Adds at least one of the `eligible` variables, which are ranked, to the basis. */
static vs_status run_round(elimination *self, size_t eligible, double *scratch)
{
    vs_matrix *r = &self->factor->r;
    VS_TRY(make_room(self));
    gather_candidates(self, vs_least(CANDIDATES, eligible));
    const double best_outside = eligible > CANDIDATES ? self->ranking[CANDIDATES].merit : 0;
    size_t places[PANEL] = {0};
    choose_panel(self, LEAST_PIVOT_SHARE * best_outside, scratch, places);
    move_into_basis(self, places);
    const size_t others = r->columns - r->rows - self->joining;
    VS_TRY(vs_parallel(self->job, (others + CHUNK - 1) / CHUNK, update_chunk, self));
    r->rows += self->joining;
    return vs_poll(self->job);
}

vs_status vs_factor_correlations(vs_job *job, const vs_symmetric *matrix, vs_factor_rule rule,
                                 vs_factor *factor, vs_summary_fault *fault)
{
    elimination self = {.job = job, .matrix = matrix, .rule = rule, .factor = factor};
    double *scratch = vs_new_matrix(job, CANDIDATES, PANEL).data;
    VS_TRY(start(&self));
    *fault = (vs_summary_fault){.kind = VS_SUMMARY_SOUND};
    while (fault->kind == VS_SUMMARY_SOUND) {
        const size_t eligible = rank_variables(&self);
        if (eligible == 0)
            return check_unread_entries(&self, fault);
        if (factor->r.rows == self.rule.most_rank) {
            fault->kind = VS_SUMMARY_HIGH_RANK;
            break;
        }
        VS_TRY(run_round(&self, eligible, scratch));
        *fault = find_negative_pivot(factor);
    }
    return VS_OK;
}

void vs_free_factor(vs_job *job, vs_factor *factor)
{
    vs_free(job, factor->r.data);
    vs_free(job, factor->variable);
    vs_free(job, factor->pivot);
    vs_free(job, factor->amplification);
    *factor = (vs_factor){0};
}
