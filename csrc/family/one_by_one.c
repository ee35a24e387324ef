#include "family/one_by_one.h"

#include <math.h>
#include <string.h>

#include "family/average.h"
#include "family/family.h"
#include "model/dilution.h"

enum { PLAIN_STUB_TERMS = 4 };

/* Far below the rounding of any sum that such a model could be part of. */
static const double NEGLIGIBLE = 1e-25;

/* A stub's models are its *leaves*. Bit b of a leaf's number says whether it holds free term b. */
typedef struct {
    size_t *terms;  /* that the stub includes or leaves free, ascending */
    size_t *needs;  /* by place in `terms`: the bit that a leaf must have to hold it, or 0 */
    size_t count;   /* of those */
    double *log_bf; /* by leaf, less what its free terms cost by dilution */
    vs_model_fit fit;
    double cost[VS_MAX_STUB_TERMS + 1];
    vs_model batch[VS_MAX_LANES];

    vs_fitter fitter; /* this and the rest only in the second pass */
    vs_model_moments moments;
    double *covariance;
} kernel;

static vs_status start(vs_pass *pass)
{
    const size_t terms = pass->problem->terms;
    kernel *self = pass->kernel = VS_NEW(pass->job, kernel, 1);
    size_t *lists = VS_NEW(pass->job, size_t, (VS_MAX_LANES + 2) * terms);
    double *log_bf = VS_NEW(pass->job, double, (size_t)1 << VS_MAX_STUB_TERMS);
    VS_TRY(vs_job_status(pass->job));
    *self = (kernel){.terms = lists,
                     .needs = lists + terms,
                     .log_bf = log_bf,
                     .fit = {.job = pass->job, .problem = pass->problem}};
    for (size_t i = 0; i < VS_MAX_LANES; i++)
        self->batch[i].terms = lists + (i + 2) * terms;
    return VS_OK;
}

static size_t leaves_of(const vs_node *stub)
{
    return (size_t)1 << stub->free_terms;
}

static void list_terms(kernel *self, const vs_tree *tree, const vs_node *stub)
{
    self->count = stub->size + stub->free_terms;
    memcpy(self->terms, tree->included, stub->size * sizeof *self->terms);
    memcpy(self->terms + stub->size, stub->free.terms, stub->free_terms * sizeof *self->terms);
    vs_sort_terms(self->terms, self->count, self->terms);
    for (size_t i = 0; i < self->count; i++) {
        self->needs[i] = 0;
        for (size_t bit = 0; bit < stub->free_terms; bit++)
            if (stub->free.terms[bit] == self->terms[i])
                self->needs[i] = (size_t)1 << bit;
    }
}

static void list_leaf(const kernel *self, size_t leaf, vs_model *model)
{
    size_t size = 0;
    for (size_t i = 0; i < self->count; i++) {
        model->terms[size] = self->terms[i];
        size += (leaf & self->needs[i]) == self->needs[i]; /* kept, without a branch */
    }
    model->size = size;
}

static vs_status score_in_batches(const vs_pass *pass, const vs_node *stub)
{
    kernel *self = pass->kernel;
    size_t leaves[VS_MAX_LANES];
    size_t waiting = 0;
    for (size_t leaf = 0; leaf < leaves_of(stub); leaf++) {
        list_leaf(self, leaf, &self->batch[waiting]);
        if (self->batch[waiting].size <= pass->problem->max_terms)
            leaves[waiting++] = leaf;
        if (waiting < VS_MAX_LANES && leaf + 1 < leaves_of(stub))
            continue;
        double log_bf[VS_MAX_LANES];
        VS_TRY(pass->problem->family->log_bf(pass->scratch, self->batch, waiting, log_bf));
        for (size_t i = 0; i < waiting; i++)
            self->log_bf[leaves[i]] = log_bf[i];
        waiting = 0;
    }
    return VS_OK;
}

static vs_status dilute_leaves(const vs_pass *pass, const vs_node *stub)
{
    kernel *self = pass->kernel;
    double included_cost = 0;
    for (size_t leaf = 0; leaf < leaves_of(stub); leaf++) {
        double cost = 0;
        list_leaf(self, leaf, &self->batch[0]);
        VS_TRY(vs_dilution_cost(&self->fit, self->batch[0], &cost));
        if (leaf == 0)
            included_cost = cost;
        self->log_bf[leaf] -= cost < INFINITY ? cost - included_cost : INFINITY;
    }
    return VS_OK;
}

static vs_status score_stub(const vs_pass *pass, const vs_tree *tree, const vs_node *stub)
{
    kernel *self = pass->kernel;
    const vs_subtrees *subtrees = vs_subtrees_of(pass->problem->family);
    list_terms(self, tree, stub);
    vs_node_costs(tree, stub, stub->free_terms, self->cost);
    if (subtrees->score_leaves)
        VS_TRY(subtrees->score_leaves(pass->scratch, tree, stub, self->log_bf));
    else
        VS_TRY(score_in_batches(pass, stub));
    if (vs_is_diluted(pass->problem))
        VS_TRY(dilute_leaves(pass, stub));
    return vs_poll(pass->job);
}

/* Lists a leaf of the stub last scored, and gives its log weight. False if it has too many terms.
 */
static bool weigh_leaf(const vs_pass *pass, const vs_node *stub, size_t leaf, vs_model *model,
                       double *log_weight)
{
    const kernel *self = pass->kernel;
    *model = self->batch[0];
    list_leaf(self, leaf, model);
    if (model->size > pass->problem->max_terms)
        return false;
    *log_weight = self->log_bf[leaf] - self->cost[model->size - stub->size];
    for (size_t bit = 0; pass->problem->cost && bit < stub->free_terms; bit++)
        if (leaf >> bit & 1)
            *log_weight -= pass->problem->cost[stub->free.terms[bit]];
    return true;
}

vs_status vs_tally_one_by_one(vs_tally *tally, const vs_tree *tree, const vs_node *stub)
{
    if (!stub)
        return VS_OK;
    if (!tally->pass.kernel)
        VS_TRY(start(&tally->pass));
    VS_TRY(score_stub(&tally->pass, tree, stub));
    for (size_t leaf = 0; leaf < leaves_of(stub); leaf++) {
        vs_model model;
        double log_weight = 0;
        if (!weigh_leaf(&tally->pass, stub, leaf, &model, &log_weight))
            continue;
        vs_totals_add_model(tally->totals, model.terms, model.size, log_weight);
        VS_TRY(vs_best_offer(&tally->best, model.terms, model.size, log_weight));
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

vs_status vs_average_one_by_one(vs_averager *averager, const vs_tree *tree, const vs_node *stub)
{
    if (!stub)
        return VS_OK;
    if (!averager->pass.kernel)
        VS_TRY(start_averaging(&averager->pass));
    VS_TRY(score_stub(&averager->pass, tree, stub));
    for (size_t leaf = 0; leaf < leaves_of(stub); leaf++) {
        vs_model model;
        double log_weight = 0;
        if (!weigh_leaf(&averager->pass, stub, leaf, &model, &log_weight))
            continue;
        const double log_prior = tree->problem->log_prior[model.size];
        const double probability = exp(log_weight + log_prior - averager->log_evidence);
        if (probability > NEGLIGIBLE)
            VS_TRY(average_model(averager, model, probability));
    }
    return VS_OK;
}

static double stub_seconds(const vs_problem *problem, const vs_node *stub)
{
    return 1e-9 * problem->family->model_nanoseconds * exp2((double)stub->free_terms);
}

const vs_subtrees *vs_subtrees_of(const vs_family *family)
{
    static const vs_subtrees ONE_BY_ONE = {.largest_stub = PLAIN_STUB_TERMS,
                                           .stub_seconds = stub_seconds,
                                           .tally = vs_tally_one_by_one,
                                           .average = vs_average_one_by_one};
    return family->subtrees ? family->subtrees : &ONE_BY_ONE;
}
