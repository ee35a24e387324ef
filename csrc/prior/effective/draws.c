#include "prior/effective/draws.h"

#include <string.h>

#include "math/matrix.h"
#include "prior/model/costs.h"

/* A replicate takes so many steps, of about a nanosecond, unless that gives too few draws. */
enum { STEPS = 10000000, LEAST_DRAWS = 64, MOST_DRAWS = 4000 };
enum { STEPS_PER_TERM = 4, STEPS_PER_COSTLY_ROOT = 300 };

/* The model being drawn. */
typedef struct {
    const vs_connected_terms *set;
    vs_random random;
    size_t *terms;
    size_t size;
    size_t *support; /* by term: its parents in the model */

    /* The terms of an order that are allowed: allowed[order] of them, from pool[start[order]]. */
    size_t *pool;
    size_t *start;
    size_t *allowed;
} draw;

/* The weights of the draws so far, in units of e^log_unit. */
typedef struct {
    double log_unit;
    double total;
    double *by_size;
    double *by_orbit;
} tally;

static bool roots_have_costs(const vs_order_sampler *sampler)
{
    for (size_t root = 0; root < sampler->roots; root++)
        if (sampler->set->cost[root] != 0)
            return true;
    return false;
}

size_t vs_draws_per_replicate(const vs_order_sampler *sampler)
{
    const vs_connected_terms *set = sampler->set;
    size_t steps = set->parents.first[set->count] + STEPS_PER_TERM * set->count;
    if (roots_have_costs(sampler))
        steps += STEPS_PER_COSTLY_ROOT * sampler->roots;
    return vs_least(LEAST_DRAWS + STEPS / steps, MOST_DRAWS);
}

static void add_term(draw *self, size_t term)
{
    const vs_connected_terms *set = self->set;
    self->terms[self->size++] = term;
    for (size_t i = set->children.first[term]; i < set->children.first[term + 1]; i++) {
        const size_t child = set->children.items[i];
        self->support[child]++;
        if (self->support[child] == vs_parents_needed(set, child)) {
            const size_t order = set->order[child];
            self->pool[self->start[order] + self->allowed[order]] = child;
            self->allowed[order]++;
        }
    }
}

/* One step of a shuffle: adds one of the order's allowed terms, after the `taken` that are in. */
static void add_at_random(draw *self, size_t order, size_t taken)
{
    size_t *pool = self->pool + self->start[order];
    const size_t place = taken + vs_random_below(&self->random, self->allowed[order] - taken);
    const size_t term = pool[place];
    pool[place] = pool[taken];
    pool[taken] = term;
    add_term(self, term);
}

static vs_status add_roots(draw *self, size_t count, bool have_costs)
{
    if (!have_costs) {
        for (size_t taken = 0; taken < count; taken++)
            add_at_random(self, 0, taken);
        return VS_OK;
    }
    const vs_connected_terms *set = self->set;
    VS_TRY(vs_draw_costly_subset(set->job, &self->random, self->allowed[0], set->cost, count,
                                 self->pool));
    for (size_t taken = 0; taken < count; taken++)
        add_term(self, self->pool[taken]);
    return VS_OK;
}

/* Under Beta-Binomial (1, m), a set that has k terms gets another with chance (m - k) / (2m - k).
 */
static void add_higher_order(draw *self, size_t order)
{
    const size_t m = self->allowed[order];
    for (size_t k = 0; k < m; k++) {
        const bool gets_another = vs_random_below(&self->random, 2 * m - k) < m - k;
        if (!gets_another)
            return;
        add_at_random(self, order, k);
    }
}

static void clear(draw *self)
{
    const vs_connected_terms *set = self->set;
    while (self->size > 0) {
        const size_t term = self->terms[--self->size];
        for (size_t i = set->children.first[term]; i < set->children.first[term + 1]; i++)
            self->support[set->children.items[i]] = 0;
    }
    for (size_t order = 1; order < set->by_order->heredity.orders; order++)
        self->allowed[order] = 0;
}

static void rescale(const vs_order_sampler *sampler, tally *sums, double factor)
{
    sums->total *= factor;
    for (size_t k = 0; k <= sampler->top; k++)
        sums->by_size[k] *= factor;
    for (size_t orbit = 0; orbit < sampler->set->count; orbit++)
        sums->by_orbit[orbit] *= factor;
}

static void count_model(const vs_order_sampler *sampler, const draw *model, tally *sums)
{
    const vs_connected_terms *set = sampler->set;
    double log_weight = 0;
    for (size_t i = 0; i < model->size; i++)
        if (model->terms[i] >= sampler->roots)
            log_weight -= set->cost[model->terms[i]];
    if (log_weight > sums->log_unit) {
        rescale(sampler, sums, exp(sums->log_unit - log_weight));
        sums->log_unit = log_weight;
    }
    const double weight = exp(log_weight - sums->log_unit);
    sums->total += weight;
    sums->by_size[model->size] += weight;
    for (size_t i = 0; i < model->size; i++)
        sums->by_orbit[set->orbit[model->terms[i]]] += weight;
}

/* All the arrays are in one block, which starts at `terms`. */
static vs_status start(const vs_order_sampler *sampler, size_t replicate, draw *self)
{
    const vs_connected_terms *set = sampler->set;
    const size_t count = set->count;
    size_t *block = VS_NEW(set->job, size_t, 5 * count);
    VS_TRY(vs_job_status(set->job));
    *self =
        (draw){.set = set,
               .random = vs_random_stream(VS_FIXED_SEED, VS_FIRST_PRIOR_DRAW_STREAM + replicate),
               .terms = block,
               .support = block + count,
               .pool = block + 2 * count,
               .start = block + 3 * count,
               .allowed = block + 4 * count};
    for (size_t term = count; term-- > 0;) {
        self->pool[term] = term;
        self->start[set->order[term]] = term;
    }
    self->allowed[0] = sampler->roots;
    return VS_OK;
}

/* The least number of roots whose cumulative probability reaches `share`. */
static size_t root_quantile(const vs_order_sampler *sampler, double share)
{
    size_t quantile = 0;
    for (size_t k = 0; k <= sampler->roots && share > 0; k++)
        if (sampler->root_pmf[k] > 0) {
            quantile = k;
            share -= sampler->root_pmf[k];
        }
    return quantile;
}

vs_status vs_draw_by_order(const vs_order_sampler *sampler, size_t replicate, double *size_pmf,
                           double *by_orbit)
{
    const vs_connected_terms *set = sampler->set;
    const size_t draws = vs_draws_per_replicate(sampler);
    const bool have_costs = roots_have_costs(sampler);
    memset(size_pmf, 0, (sampler->top + 1) * sizeof *size_pmf);
    memset(by_orbit, 0, set->count * sizeof *by_orbit);
    tally sums = {.by_size = size_pmf, .by_orbit = by_orbit};
    draw model;
    VS_TRY(start(sampler, replicate, &model));
    for (size_t i = 0; i < draws; i++) {
        /* The number of roots is stratified: each draw has its own slice of their distribution. */
        const double share = ((double)i + vs_random_uniform(&model.random)) / (double)draws;
        VS_TRY(add_roots(&model, root_quantile(sampler, share), have_costs));
        for (size_t order = 1; order < set->by_order->heredity.orders; order++)
            add_higher_order(&model, order);
        if (model.size <= sampler->top)
            count_model(sampler, &model, &sums);
        clear(&model);
        VS_TRY(vs_poll(set->job));
    }
    rescale(sampler, &sums, 1 / sums.total);
    vs_free(set->job, model.terms);
    return VS_OK;
}
