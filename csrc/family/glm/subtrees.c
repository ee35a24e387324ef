/* The exact search. A stub's smallest model is fitted from the null model, and each of its others
 * from the one with a term less, so no score depends on what a thread did before.
 *
 * No model has a higher likelihood than one that holds it, and every Bayes factor rises with the
 * deviance. So the largest model below a node bounds them all. */
#include "base/hash.h"
#include "family/glm/scratch.h"
#include "family/one_by_one.h"

enum { MEMOS = 1 << 12 };

/* From the null model, a fit takes about this many times as long as from a warm start. */
static const double COLD_START = 2.5;

double vs_glm_fit_seconds(const vs_glm_data *data, size_t columns)
{
    const double k = (double)(data->rows.columns.k0 + columns);
    const double by_row = data->rows.likelihood->relative_cost * (1.2 + 0.12 * k + 0.012 * k * k);
    return 1e-9 * (150 + 4 * k * k + 0.05 * k * k * k + by_row * (double)data->rows.count);
}

static double stub_seconds(const vs_problem *problem, const vs_node *stub)
{
    const vs_glm_data *data = problem->family->data;
    const double typical = vs_glm_fit_seconds(data, stub->columns + stub->free_columns / 2);
    const double first = vs_glm_fit_seconds(data, stub->columns + stub->free_columns);
    return COLD_START * first + typical * (exp2((double)stub->free_terms) - 1);
}

/* Only an exclusion changes the largest model, and half of all nodes follow one. */
static double bound_seconds(const vs_problem *problem, const vs_node *node)
{
    const size_t columns = node->columns + node->free_columns;
    if (columns >= problem->z.rows)
        return 0;
    return COLD_START / 2 * vs_glm_fit_seconds(problem->family->data, columns);
}

typedef struct {
    uint64_t key;
    double deviance;
} memo;

typedef struct vs_glm_bounding {
    size_t *terms;
    double *by_columns;
    memo memos[MEMOS]; /* planning and searching meet the same models many times */
} bounding;

static vs_status start_bounding(vs_glm *self)
{
    if (self->bounding)
        return VS_OK;
    bounding *work = VS_NEW(self->job, bounding, 1);
    VS_TRY(vs_job_status(self->job));
    work->terms = VS_NEW(self->job, size_t, self->problem->terms);
    work->by_columns = VS_NEW(self->job, double, self->problem->z.columns);
    VS_TRY(vs_job_status(self->job));
    self->bounding = work;
    return VS_OK;
}

/* Of the node's included terms and its first so many free ones. */
static vs_status deviance_of(vs_glm *self, const vs_tree *tree, const vs_node *node,
                             size_t free_terms, double *deviance)
{
    VS_TRY(start_bounding(self));
    const vs_model model = {self->bounding->terms, node->size + free_terms};
    for (size_t i = 0; i < model.size; i++)
        model.terms[i] = i < node->size ? tree->included[i] : node->free.terms[i - node->size];
    vs_sort_terms(model.terms, model.size, model.terms);

    const uint64_t key = vs_hash_list(VS_EMPTY_HASH, model.terms, model.size);
    memo *known = &self->bounding->memos[key % MEMOS];
    if (known->key != key) {
        vs_glm_fit fit;
        VS_TRY(vs_glm_fit_model(self, model, (vs_model){0}, true, &fit));
        *known = (memo){key, fit.deviance};
    }
    *deviance = known->deviance;
    return VS_OK;
}

static double own_log_bf(void *scratch, const vs_tree *tree, const vs_node *node)
{
    double deviance = 0;
    if (deviance_of(scratch, tree, node, 0, &deviance) != VS_OK)
        return -INFINITY;
    return vs_glm_log_bf_of(scratch, node->columns, deviance);
}

/* With as many columns as rows, the largest model would only show that no loss is below 0. */
static vs_status bound(void *scratch, const vs_tree *tree, const vs_node *node,
                       vs_subtree_bounds *bounds)
{
    vs_glm *self = scratch;
    double deviance = 2 * self->data->null.least_loss;
    VS_TRY(start_bounding(self));
    if (node->columns + node->free_columns < self->problem->z.rows)
        VS_TRY(deviance_of(self, tree, node, node->free_terms, &deviance));

    const bool has_wide_terms = node->free_columns > node->free_terms;
    double *by_columns = has_wide_terms ? self->bounding->by_columns : bounds->log_largest;
    for (size_t c = 0; c <= node->free_columns; c++)
        by_columns[c] = vs_glm_log_bf_of(self, node->columns + c, deviance);
    if (has_wide_terms)
        vs_bound_by_terms(node, bounds, by_columns, bounds->log_largest);
    bounds->has_sum = false;
    return vs_job_status(self->job);
}

/* A walk over a stub's models. */
typedef struct {
    vs_glm *glm;
    const vs_node *stub;
    size_t *terms; /* of the model in hand, if its rank must be checked; otherwise NULL */
    double *log_bf;
} stub_walk;

static bool has_dependent_columns(const vs_problem *problem, const vs_node *stub)
{
    for (size_t position = 1; position <= stub->free_columns; position++)
        if (stub->free.pivots[position] <= problem->min_pivot[stub->free.columns[position]])
            return true;
    return false;
}

/* Whether the model in hand keeps its mass when it gains a term, which must then give it this rank.
 * If it does not, no model that holds it has any. */
static vs_status admits(const stub_walk *walk, size_t size, size_t term, size_t rank,
                        bool *has_mass)
{
    vs_glm *glm = walk->glm;
    *has_mass = size < glm->problem->max_terms && rank <= glm->problem->max_columns;
    if (!*has_mass || !walk->terms)
        return VS_OK;
    walk->terms[size] = term;
    VS_TRY(vs_fit_model(&glm->rank, walk->terms, size + 1));
    *has_mass = glm->rank.rank == rank;
    return VS_OK;
}

/* Scores the models that add any of the first `left` free terms to a leaf, which has `added` of the
 * others. Its iterate watches those terms, the last first. The search puts the weakest terms first,
 * so most fits start close to their solution. */
static vs_status score_descendants(const stub_walk *walk, size_t leaf, size_t added, size_t left)
{
    vs_glm *glm = walk->glm;
    const vs_iterate *parent = &glm->iterates[added];
    vs_iterate *child = &glm->iterates[added + 1];
    VS_TRY(vs_iterate_reserve(glm->job, child, parent->watched));
    const size_t parent_rank = parent->count - vs_null_count(&glm->data->rows);

    size_t skipped = 0;
    for (size_t bit = left; bit-- > 0;) {
        const size_t term = walk->stub->free.terms[bit];
        const size_t width = vs_term_width(glm->problem, term);
        const size_t larger_leaf = leaf | (size_t)1 << bit;
        bool has_mass = false;
        VS_TRY(admits(walk, walk->stub->size + added, term, parent_rank + width, &has_mass));
        if (has_mass) {
            double deviance = 0;
            vs_branch_iterate(parent, skipped, width, child);
            VS_TRY(vs_glm_deviance(glm, child, &deviance));
            walk->log_bf[larger_leaf] = vs_glm_log_bf_of(glm, parent_rank + width, deviance);
        }
        if (has_mass && bit > 0)
            VS_TRY(score_descendants(walk, larger_leaf, added + 1, bit));
        skipped += width;
    }
    return VS_OK;
}

static vs_status score_leaves(void *scratch, const vs_tree *tree, const vs_node *stub,
                              double *log_bf)
{
    vs_glm *self = scratch;
    size_t free_terms[VS_MAX_STUB_TERMS];
    for (size_t i = 0; i < stub->free_terms; i++)
        free_terms[i] = stub->free.terms[stub->free_terms - 1 - i];
    for (size_t leaf = 0; leaf < (size_t)1 << stub->free_terms; leaf++)
        log_bf[leaf] = -INFINITY;

    vs_glm_fit fit;
    const vs_model smallest = {tree->included, stub->size};
    VS_TRY(vs_glm_fit_model(self, smallest, (vs_model){free_terms, stub->free_terms}, true, &fit));
    log_bf[0] = vs_glm_log_bf_of(self, fit.rank, fit.deviance);

    stub_walk walk = {.glm = self, .stub = stub, .log_bf = log_bf};
    if (has_dependent_columns(self->problem, stub)) {
        VS_TRY(start_bounding(self));
        walk.terms = self->bounding->terms;
        for (size_t i = 0; i < stub->size; i++)
            walk.terms[i] = tree->included[i];
    }
    VS_TRY(score_descendants(&walk, 0, 0, stub->free_terms));
    return vs_job_status(self->job);
}

const vs_subtrees vs_glm_subtrees = {.largest_stub = 8,
                                     .stub_seconds = stub_seconds,
                                     .tally = vs_tally_one_by_one,
                                     .average = vs_average_one_by_one,
                                     .score_leaves = score_leaves,
                                     .own_log_bf = own_log_bf,
                                     .bound = bound,
                                     .bound_seconds = bound_seconds};
