#include "prior/effective/effective.h"

#include <math.h>
#include <string.h>

#include "prior/effective/census.h"
#include "prior/effective/draws.h"
#include "prior/effective/groups.h"
#include "prior/effective/walk.h"

enum { REPLICATES = 8 };

/* How a connected set's polynomial is found. */
typedef struct {
    vs_census *census; /* NULL where walks or draws must serve */
    vs_walks walks;
} method;

typedef struct {
    vs_job *job;
    const vs_stated_prior *stated;
    vs_term_group *groups;
    method *methods;    /* by group */
    vs_product product; /* with a factor for each group */

    /* Only a prior by order that has no census needs these. */
    vs_order_sampler sampler;
    const double *root_inclusion; /* NULL unless it is known exactly */
} analysis;

/* The roots' own prior, as if they were alone, is where draws start. It is also their prior among
 * the other terms, unless those have costs or the size has a limit. */
static vs_status plan_draws(analysis *self, const vs_connected_terms *set, size_t top)
{
    size_t roots = 0;
    bool roots_stand_alone = top == set->count;
    for (size_t term = 0; term < set->count; term++)
        if (set->order[term] == 0)
            roots++;
        else if (set->cost[term] != 0)
            roots_stand_alone = false;

    size_t *zeros = VS_NEW(self->job, size_t, roots + 1);
    double *log_prior = VS_NEW(self->job, double, roots + 1);
    vs_effective_prior alone = {.size_pmf = VS_NEW(self->job, double, roots + 1),
                                .inclusion = VS_NEW(self->job, double, roots)};
    VS_TRY(vs_job_status(self->job));
    for (size_t k = 0; k <= roots; k++)
        log_prior[k] = k <= top ? set->by_order->log_first[k] : -INFINITY;
    const vs_stated_prior stated = {.heredity = {.terms = roots,
                                                 .first_parent = zeros,
                                                 .parents = zeros,
                                                 .first_child = zeros,
                                                 .order = zeros,
                                                 .orders = 1},
                                    .log_prior = log_prior,
                                    .cost = set->cost};
    VS_TRY(vs_find_effective_prior(self->job, &stated, &alone));

    self->sampler = (vs_order_sampler){set, top, roots, alone.size_pmf};
    self->root_inclusion = roots_stand_alone ? alone.inclusion : NULL;
    return VS_OK;
}

/* Finds the groups, and every polynomial that can be had exactly. */
static vs_status start(analysis *self, size_t top, bool *exact)
{
    vs_job *job = self->job;
    size_t count = 0;
    VS_TRY(vs_group_terms(job, self->stated, &self->groups, &count));
    size_t *sizes = VS_NEW(job, size_t, count);
    self->methods = VS_NEW(job, method, count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < count; i++)
        sizes[i] = self->groups[i].count;
    VS_TRY(vs_product_start(job, sizes, count, top, &self->product));
    memcpy(self->product.whole->outside, self->stated->log_prior, (top + 1) * sizeof(double));

    for (size_t i = 0; i < count; i++) {
        const vs_term_group *own = &self->groups[i];
        const vs_factor *factor = &self->product.factors[i];
        if (!own->set) {
            vs_set_binomial(factor, own->count, own->cost);
            continue;
        }
        VS_TRY(vs_take_census(own->set, factor, &self->methods[i].census));
        if (self->methods[i].census)
            continue;
        *exact = false;
        if (self->stated->by_order)
            VS_TRY(plan_draws(self, own->set, top));
        else
            VS_TRY(vs_plan_walks(own->set, &self->methods[i].walks));
    }
    return VS_OK;
}

/* Shares each orbit's sum of inclusion probabilities among its terms. `members` is zeros. */
static void share_orbits(const vs_term_group *own, const double *by_orbit, double *members,
                         double *inclusion)
{
    const size_t *orbit = own->set->orbit;
    for (size_t i = 0; i < own->count; i++)
        members[orbit[i]]++;
    for (size_t i = 0; i < own->count; i++)
        inclusion[own->terms[i]] = fmin(by_orbit[orbit[i]] / members[orbit[i]], 1);
}

static vs_status include_connected(const vs_term_group *own, const method *how,
                                   const vs_factor *factor, double *inclusion)
{
    vs_job *job = own->set->job;
    double *by_orbit = VS_NEW(job, double, 2 * own->count);
    VS_TRY(vs_job_status(job));
    VS_TRY(how->census ? vs_census_inclusion(how->census, factor, by_orbit)
                       : vs_walk_for_inclusion(&how->walks, factor, by_orbit));
    share_orbits(own, by_orbit, by_orbit + own->count, inclusion);
    vs_free(job, by_orbit);
    return VS_OK;
}

static vs_status run_draws(const analysis *self, size_t replicate, double *size_pmf,
                           double *inclusion)
{
    const vs_term_group *all = &self->groups[0];
    double *by_orbit = VS_NEW(self->job, double, 2 * all->count);
    VS_TRY(vs_job_status(self->job));
    VS_TRY(vs_draw_by_order(&self->sampler, replicate, size_pmf, by_orbit));
    share_orbits(all, by_orbit, by_orbit + all->count, inclusion);
    for (size_t root = 0; self->root_inclusion && root < self->sampler.roots; root++)
        inclusion[all->terms[root]] = self->root_inclusion[root];
    vs_free(self->job, by_orbit);
    return VS_OK;
}

/* Replicates agree on a term that none of them drew, but a negative cost may still make it
 * probable. This is the error if just one draw had held it. */
static double error_of_undrawn_terms(const analysis *self, const double *inclusion)
{
    const vs_term_group *all = &self->groups[0];
    const double draws = REPLICATES * (double)vs_draws_per_replicate(&self->sampler);
    double error = 0;
    for (size_t i = self->sampler.roots; i < all->count; i++)
        if (inclusion[all->terms[i]] == 0)
            error = fmax(error, 1 / (1 + draws * exp(all->set->cost[i])));
    return error;
}

static vs_status multiply_groups(const analysis *self, size_t replicate, double *size_pmf,
                                 double *inclusion)
{
    const vs_product *product = &self->product;
    for (size_t i = 0; i < product->count; i++)
        if (self->groups[i].set && !self->methods[i].census)
            VS_TRY(vs_walk_for_sizes(&self->methods[i].walks, replicate, &product->factors[i]));
    VS_TRY(vs_multiply_out(product));
    VS_TRY(vs_pass_down(product));
    const double log_total = vs_log_total(product->whole);
    for (size_t k = 0; k <= product->whole->degree; k++)
        size_pmf[k] = exp(product->whole->inside[k] + product->whole->outside[k] - log_total);
    if (self->stated->rough)
        return VS_OK;

    for (size_t i = 0; i < product->count; i++) {
        const vs_term_group *own = &self->groups[i];
        if (own->set) {
            VS_TRY(include_connected(own, &self->methods[i], &product->factors[i], inclusion));
            continue;
        }
        const double probability = vs_binomial_inclusion(&product->factors[i], own->count);
        for (size_t j = 0; j < own->count; j++)
            inclusion[own->terms[j]] = probability;
    }
    return VS_OK;
}

/* Averages independent estimates, with Welford's update for their spread. */
static vs_status run_replicates(const analysis *self, vs_effective_prior *effective)
{
    const size_t d = self->stated->heredity.terms;
    double *size_pmf = VS_NEW(self->job, double, d + 1);
    double *inclusion = VS_NEW(self->job, double, d);
    double *squares = VS_NEW(self->job, double, d);
    VS_TRY(vs_job_status(self->job));
    for (size_t replicate = 0; replicate < REPLICATES; replicate++) {
        VS_TRY(self->stated->by_order ? run_draws(self, replicate, size_pmf, inclusion)
                                      : multiply_groups(self, replicate, size_pmf, inclusion));
        for (size_t k = 0; k <= d; k++)
            effective->size_pmf[k] += size_pmf[k] / REPLICATES;
        for (size_t term = 0; term < d; term++) {
            const double deviation = inclusion[term] - effective->inclusion[term];
            effective->inclusion[term] += deviation / (double)(replicate + 1);
            squares[term] += deviation * (inclusion[term] - effective->inclusion[term]);
        }
    }
    for (size_t term = 0; term < d; term++) {
        const double variance_of_mean = squares[term] / REPLICATES / (REPLICATES - 1);
        effective->error = fmax(effective->error, sqrt(variance_of_mean));
    }
    if (self->stated->by_order)
        effective->error =
            fmax(effective->error, error_of_undrawn_terms(self, effective->inclusion));
    return VS_OK;
}

vs_status vs_find_effective_prior(vs_job *job, const vs_stated_prior *stated,
                                  vs_effective_prior *effective)
{
    size_t top = stated->heredity.terms;
    while (top > 0 && stated->log_prior[top] == -INFINITY)
        top--;
    memset(effective->size_pmf, 0, (stated->heredity.terms + 1) * sizeof(double));
    memset(effective->inclusion, 0, stated->heredity.terms * sizeof(double));
    effective->exact = true;
    effective->error = 0;
    if (top == 0) {
        effective->size_pmf[0] = 1;
        return VS_OK;
    }
    analysis self = {.job = job, .stated = stated};
    VS_TRY(start(&self, top, &effective->exact));
    if (!effective->exact && !stated->rough)
        return run_replicates(&self, effective);
    if (!effective->exact && stated->by_order)
        return run_draws(&self, 0, effective->size_pmf, effective->inclusion);
    return multiply_groups(&self, 0, effective->size_pmf, effective->inclusion);
}
