/* Bayes factors of models one by one. Outside a sampler each is fitted by QR and integrated over g.
 * A sampler has the cross products and the table, which serve wherever they are accurate enough. */
#include <math.h>

#include "family/gaussian/scratch.h"
#include "math/cholesky.h"
#include "model/dilution.h"

/* A pivot has an error of about 1e-16 over the least before it, and a log Bayes factor up to n
 * times 1e-16 over the least of all. */
static bool is_clear(const vs_gaussian *self, size_t column, double pivot, double least_before)
{
    const double least = fmin(fmax(1e-10 * (double)self->problem->n, 1e-7), 1e-6);
    return pivot > least && pivot * least_before > 1e-12 && pivot > self->gram->pivot_floor[column];
}

static vs_status list_columns(vs_gaussian *self, vs_model model, size_t *count)
{
    *count = vs_model_width(self->problem, model);
    if (*count >= self->room) {
        self->room = *count + *count / 2 + 16;
        vs_free(self->job, self->columns);
        vs_free(self->job, self->triangle);
        self->columns = VS_NEW(self->job, size_t, self->room);
        self->triangle = VS_NEW(self->job, double, self->room + vs_cholesky_start(self->room));
        VS_TRY(vs_job_status(self->job));
    }
    vs_list_columns(self->problem, model, self->columns);
    return VS_OK;
}

/* Q and the rank of the k listed columns by Cholesky's method, passing over those with small
 * pivots. Q is NaN if it cannot be trusted. */
static vs_fit_summary fit_cross_products(const vs_gaussian *self, size_t k)
{
    const vs_gram *gram = self->gram;
    const size_t *columns = self->columns;
    double *products = self->triangle;
    double *triangle = products + k + 1;
    double least_pivot = 1;
    size_t rank = 0;
    double log_determinant = 0;
    for (size_t a = 0; a < k; a++) {
        for (size_t b = 0; b < a; b++)
            products[b] = vs_gram_product(gram, columns[a], columns[b]);
        const double pivot = vs_cholesky_row(triangle, a, products, 1);
        const bool is_independent = is_clear(self, columns[a], pivot, least_pivot);
        if (!is_independent && !self->problem->may_overlap)
            return (vs_fit_summary){.q = NAN};
        vs_cholesky_close_row(triangle, a, is_independent ? 1 / pivot : 0);
        rank += is_independent;
        if (vs_is_diluted(self->problem))
            log_determinant += log(pivot);
        if (is_independent && pivot < least_pivot)
            least_pivot = pivot;
    }

    /* The response comes last, and its pivot is Q. */
    for (size_t b = 0; b < k; b++)
        products[b] = gram->response[columns[b]];
    const double q = vs_cholesky_row(triangle, k, products, 1);
    return (vs_fit_summary){q > vs_doubtful_q(self->problem, 1 / least_pivot) ? q : NAN, rank,
                            log_determinant};
}

static vs_status fit_accurately(vs_gaussian *self, vs_model model, vs_fit_summary *fit)
{
    VS_TRY(vs_fit_model(&self->fit, model.terms, model.size));
    *fit = self->fit.singular ? VS_NO_MASS
                              : (vs_fit_summary){.q = self->fit.q, .rank = self->fit.rank};
    if (vs_is_diluted(self->problem))
        fit->log_determinant = vs_log_determinant(&self->fit);
    return VS_OK;
}

static bool holds_copies(const vs_gaussian *self, size_t k)
{
    const double *original = self->gram->original;
    if (!original || self->problem->may_overlap)
        return false;
    for (size_t a = 1; a < k; a++)
        for (size_t b = 0; b < a; b++)
            if (original[self->columns[a]] == original[self->columns[b]])
                return true;
    return false;
}

static vs_status fit_quickly(vs_gaussian *self, vs_model model, vs_fit_summary *fit)
{
    size_t k = 0;
    VS_TRY(list_columns(self, model, &k));
    *fit = VS_NO_MASS;
    if (holds_copies(self, k))
        return VS_OK;
    *fit = fit_cross_products(self, k);
    if (!isnan(fit->q) && fit->rank < k)
        VS_TRY(vs_confirm_aliased(&self->aliases, model, VS_NO_TERM, k - fit->rank, fit));
    return isnan(fit->q) ? fit_accurately(self, model, fit) : VS_OK;
}

static vs_status score(vs_gaussian *self, vs_model model, double *log_bf)
{
    vs_fit_summary fit;
    if (!self->gram) {
        VS_TRY(fit_accurately(self, model, &fit));
        *log_bf = vs_log_bayes_factor(self->prior, fit.rank, 0, fit.q);
        return VS_OK;
    }
    VS_TRY(fit_quickly(self, model, &fit));
    const vs_bf_row *row = vs_bf_table_row(&self->table, fit.rank);
    if (!row)
        return vs_job_status(self->job);
    *log_bf = vs_bf_table_at(&self->table, row, fit.q);
    return VS_OK;
}

vs_status vs_gaussian_log_determinant(void *scratch, vs_model model, double *log_determinant)
{
    vs_fit_summary fit;
    VS_TRY(fit_quickly(scratch, model, &fit));
    *log_determinant = fit.log_determinant;
    return VS_OK;
}

vs_status vs_gaussian_log_bf(void *scratch, const vs_model *models, size_t count, double *log_bf)
{
    vs_gaussian *self = scratch;
    for (size_t i = 0; i < count; i++) {
        VS_TRY(score(self, models[i], &log_bf[i]));
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}
