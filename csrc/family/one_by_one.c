/* Subtrees for a family that has none of its own: every model is scored by log_bf, and in the
 * second pass fitted by `posterior`. */
#include <math.h>
#include <string.h>

#include "family/average.h"
#include "family/degrees.h"
#include "family/family.h"

enum { STUB_TERMS = 4, LEAVES = 1 << STUB_TERMS };

/* Far below the rounding of any sum that such a model could be part of. */
static const double NEGLIGIBLE = 1e-25;

typedef struct {
    vs_model models[LEAVES];
    double log_weight[LEAVES];
    size_t count;
    size_t *unsorted;

    vs_fitter fitter; /* this and the rest only in the second pass */
    vs_model_moments moments;
    double *covariance;
} kernel;

static vs_status start(vs_pass *pass)
{
    const size_t terms = pass->problem->terms;
    kernel *self = pass->kernel = VS_NEW(pass->job, kernel, 1);
    size_t *lists = VS_NEW(pass->job, size_t, (LEAVES + 1) * terms);
    VS_TRY(vs_job_status(pass->job));
    for (size_t leaf = 0; leaf < LEAVES; leaf++)
        self->models[leaf].terms = lists + leaf * terms;
    self->unsorted = lists + LEAVES * terms;
    return VS_OK;
}

/* Bit b of a leaf's number says whether it holds free term b. */
static void list_models(kernel *self, const vs_tree *tree, const vs_node *stub)
{
    double cost[STUB_TERMS + 1];
    vs_node_costs(tree, stub, stub->free_terms, cost);
    memcpy(self->unsorted, tree->included, stub->size * sizeof *self->unsorted);
    self->count = 0;
    for (size_t leaf = 0; leaf < (size_t)1 << stub->free_terms; leaf++) {
        size_t size = stub->size;
        double added_costs = 0;
        for (size_t bit = 0; bit < stub->free_terms; bit++)
            if (leaf >> bit & 1) {
                self->unsorted[size++] = stub->free.terms[bit];
                added_costs += vs_term_cost(tree->problem, stub->free.terms[bit]);
            }
        if (size > tree->problem->max_terms)
            continue;
        vs_sort_terms(self->unsorted, size, self->models[self->count].terms);
        self->models[self->count].size = size;
        self->log_weight[self->count++] = -(cost[size - stub->size] + added_costs);
    }
}

static vs_status weigh_models(vs_pass *pass, const vs_tree *tree, const vs_node *stub)
{
    kernel *self = pass->kernel;
    list_models(self, tree, stub);
    for (size_t first = 0; first < self->count; first += VS_MAX_LANES) {
        const size_t count = vs_least(VS_MAX_LANES, self->count - first);
        double log_bf[VS_MAX_LANES];
        VS_TRY(pass->problem->family->log_bf(pass->scratch, self->models + first, count, log_bf));
        for (size_t i = 0; i < count; i++)
            self->log_weight[first + i] += log_bf[i];
    }
    return vs_poll(pass->job);
}

static vs_status tally_stub(vs_tally *tally, const vs_tree *tree, const vs_node *stub)
{
    if (!stub)
        return VS_OK;
    if (!tally->pass.kernel)
        VS_TRY(start(&tally->pass));
    VS_TRY(weigh_models(&tally->pass, tree, stub));
    const kernel *self = tally->pass.kernel;
    for (size_t i = 0; i < self->count; i++) {
        const vs_model model = self->models[i];
        vs_totals_add_model(tally->totals, model.terms, model.size, self->log_weight[i]);
        VS_TRY(vs_best_offer(&tally->best, model.terms, model.size, self->log_weight[i]));
    }
    return VS_OK;
}

static vs_status start_averaging(vs_pass *pass)
{
    VS_TRY(start(pass));
    kernel *self = pass->kernel;
    const size_t side = pass->problem->z.columns;
    self->fitter = vs_new_fitter(pass->job, pass->problem);
    self->fitter.scratch = pass->scratch;
    self->covariance = VS_NEW(pass->job, double, side *(side + 1) / 2);
    return vs_model_moments_start(pass, &self->moments);
}

static vs_status average_model(const vs_averager *averager, vs_model model, double probability)
{
    kernel *self = averager->pass.kernel;
    vs_model_moments *moments = &self->moments;
    vs_member member;
    VS_TRY(vs_fit_passing_member(&self->fitter, model, &member));
    VS_TRY(vs_member_moments(averager->pass.job, &member, moments->offsets, self->covariance));

    moments->count = member.basis.rows;
    for (size_t j = 0; j < moments->count; j++) {
        moments->columns[j] = member.columns[j];
        moments->offsets[j] -= averager->reference[member.columns[j]];
    }
    moments->covariance = self->covariance;
    moments->step = 1;
    moments->variance = vs_member_error_variance(&member);
    return vs_average_model(averager, model, probability, moments);
}

static vs_status average_stub(vs_averager *averager, const vs_tree *tree, const vs_node *stub)
{
    if (!stub)
        return VS_OK;
    if (!averager->pass.kernel)
        VS_TRY(start_averaging(&averager->pass));
    VS_TRY(weigh_models(&averager->pass, tree, stub));
    const kernel *self = averager->pass.kernel;
    for (size_t i = 0; i < self->count; i++) {
        const double log_prior = tree->problem->log_prior[self->models[i].size];
        const double probability = exp(self->log_weight[i] + log_prior - averager->log_evidence);
        if (probability > NEGLIGIBLE)
            VS_TRY(average_model(averager, self->models[i], probability));
    }
    return VS_OK;
}

static double stub_seconds(const vs_problem *problem, const vs_node *stub)
{
    return 1e-9 * problem->family->model_nanoseconds * exp2((double)stub->free_terms);
}

const vs_subtrees *vs_subtrees_of(const vs_family *family)
{
    static const vs_subtrees ONE_BY_ONE = {.largest_stub = STUB_TERMS,
                                           .stub_seconds = stub_seconds,
                                           .tally = tally_stub,
                                           .average = average_stub};
    return family->subtrees ? family->subtrees : &ONE_BY_ONE;
}
