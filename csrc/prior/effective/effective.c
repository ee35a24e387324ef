#include "prior/effective/effective.h"

#include <math.h>
#include <string.h>

#include "prior/effective/census.h"
#include "prior/effective/draws.h"
#include "prior/effective/walk.h"
#include "prior/model/sizes.h"

enum { REPLICATES = 8 };

typedef struct {
    const size_t *terms;
    size_t count;
    vs_clan *clan;     /* NULL for free terms */
    vs_census *census; /* NULL where walks or draws must serve */
    vs_walks walks;
} group;

typedef struct {
    vs_job *job;
    const vs_stated_prior *stated;
    group *groups;
    vs_product product; /* with a factor for each group */
    size_t *place;      /* of each term in its group */

    /* Only a prior by order that has no census needs these. */
    vs_order_sampler sampler;
    const double *root_inclusion; /* NULL unless it is known exactly */
} analysis;

static double cost_of(const vs_stated_prior *stated, size_t term)
{
    return stated->cost ? stated->cost[term] : 0;
}

/* Union-find, with links counted from 1; 0 marks a term that heredity has not touched. */
static size_t head_of(size_t *link, size_t term)
{
    link[term] = link[term] > 0 ? link[term] : term + 1;
    while (link[term] != term + 1)
        term = (link[term] = link[link[term] - 1]) - 1;
    return term;
}

/* The group of each term, by number. `link` is left nonzero for those in clans. */
static vs_status number_groups(vs_job *job, const vs_stated_prior *stated, size_t *link,
                               size_t *number, size_t *count)
{
    const vs_heredity *heredity = &stated->heredity;
    for (size_t term = 0; term < heredity->terms; term++)
        for (size_t i = heredity->first_parent[term]; i < heredity->first_parent[term + 1]; i++) {
            const size_t own = head_of(link, term), other = head_of(link, heredity->parents[i]);
            link[own] = other + 1;
        }
    vs_dictionary labels = {0};
    for (size_t term = 0; term < heredity->terms; term++) {
        const double label[] = {link[term] > 0 ? (double)head_of(link, term) : -1,
                                link[term] > 0 ? 0 : cost_of(stated, term)};
        VS_TRY(
            vs_intern(job, &labels, (vs_text){(const char *)label, sizeof label}, &number[term]));
        VS_TRY(vs_poll_at_size(job, term));
    }
    *count = labels.count;
    return VS_OK;
}

/* Lists the terms of each group, lower orders first. */
static vs_status list_members(vs_job *job, const vs_heredity *heredity, const size_t *number,
                              size_t groups, vs_lists *members)
{
    const size_t d = heredity->terms;
    size_t *one_each = VS_NEW(job, size_t, d + 1);
    size_t *terms = VS_NEW(job, size_t, d);
    size_t *filled = VS_NEW(job, size_t, groups);
    VS_TRY(vs_job_status(job));
    for (size_t term = 0; term <= d; term++)
        one_each[term] = term;
    vs_lists orders;
    VS_TRY(
        vs_invert_lists(job, (vs_lists){one_each, heredity->order}, d, heredity->orders, &orders));
    VS_TRY(vs_invert_lists(job, (vs_lists){one_each, number}, d, groups, members));
    for (size_t i = 0; i < d; i++) {
        const size_t own = number[orders.items[i]];
        terms[members->first[own] + filled[own]++] = orders.items[i];
    }
    members->items = terms;
    return VS_OK;
}

static vs_status make_clan(const analysis *self, group *own)
{
    const vs_heredity *heredity = &self->stated->heredity;
    const vs_lists parents = {heredity->first_parent, heredity->parents};
    size_t *order = VS_NEW(self->job, size_t, own->count);
    size_t *first = VS_NEW(self->job, size_t, own->count + 1);
    double *cost = VS_NEW(self->job, double, own->count);
    own->clan = VS_NEW(self->job, vs_clan, 1);
    VS_TRY(vs_job_status(self->job));
    for (size_t i = 0; i < own->count; i++) {
        self->place[own->terms[i]] = i;
        first[i + 1] = first[i] + vs_list_length(parents, own->terms[i]);
        order[i] = heredity->order[own->terms[i]];
        cost[i] = cost_of(self->stated, own->terms[i]);
    }
    size_t *items = VS_NEW(self->job, size_t, first[own->count]);
    VS_TRY(vs_job_status(self->job));
    for (size_t i = 0; i < own->count; i++)
        for (size_t j = 0; j < first[i + 1] - first[i]; j++)
            items[first[i] + j] = self->place[parents.items[parents.first[own->terms[i]] + j]];
    *own->clan = (vs_clan){.job = self->job,
                           .count = own->count,
                           .weak = heredity->weak,
                           .rough = self->stated->rough,
                           .cost = cost,
                           .order = order,
                           .parents = {first, items},
                           .by_order = self->stated->by_order};
    return vs_study_clan(own->clan);
}

/* The roots' own prior, as if they were alone, is where draws start. It is also their prior among
 * the other terms, unless those have costs or the size has a limit. */
static vs_status plan_draws(analysis *self, const vs_clan *clan, size_t top)
{
    size_t roots = 0;
    bool roots_stand_alone = top == clan->count;
    for (size_t term = 0; term < clan->count; term++)
        if (clan->order[term] == 0)
            roots++;
        else if (clan->cost[term] != 0)
            roots_stand_alone = false;

    size_t *zeros = VS_NEW(self->job, size_t, roots + 1);
    double *log_prior = VS_NEW(self->job, double, roots + 1);
    vs_effective_prior alone = {.size_pmf = VS_NEW(self->job, double, roots + 1),
                                .inclusion = VS_NEW(self->job, double, roots)};
    VS_TRY(vs_job_status(self->job));
    for (size_t k = 0; k <= roots; k++)
        log_prior[k] = k <= top ? clan->by_order->log_first[k] : -INFINITY;
    const vs_stated_prior stated = {.heredity = {.terms = roots,
                                                 .first_parent = zeros,
                                                 .parents = zeros,
                                                 .order = zeros,
                                                 .orders = 1},
                                    .log_prior = log_prior,
                                    .cost = clan->cost};
    VS_TRY(vs_find_effective_prior(self->job, &stated, &alone));

    self->sampler = (vs_order_sampler){clan, top, roots, alone.size_pmf};
    self->root_inclusion = roots_stand_alone ? alone.inclusion : NULL;
    return VS_OK;
}

/* Finds the groups, and every polynomial that can be had exactly. */
static vs_status start(analysis *self, size_t top, bool *exact)
{
    vs_job *job = self->job;
    const vs_heredity *heredity = &self->stated->heredity;
    const bool is_by_order = self->stated->by_order != NULL;
    size_t *link = VS_NEW(job, size_t, heredity->terms);
    size_t *number = VS_NEW(job, size_t, heredity->terms);
    VS_TRY(vs_job_status(job));
    size_t count = 1;
    if (!is_by_order)
        VS_TRY(number_groups(job, self->stated, link, number, &count));
    vs_lists members;
    VS_TRY(list_members(job, heredity, number, count, &members));
    size_t *sizes = VS_NEW(job, size_t, count);
    self->groups = VS_NEW(job, group, count);
    self->place = VS_NEW(job, size_t, self->stated->heredity.terms);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < count; i++)
        sizes[i] = vs_list_length(members, i);
    VS_TRY(vs_product_start(job, sizes, count, top, &self->product));
    memcpy(self->product.whole->outside, self->stated->log_prior, (top + 1) * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        group *own = &self->groups[i];
        const vs_factor *factor = &self->product.factors[i];
        *own = (group){.terms = members.items + members.first[i], .count = sizes[i]};
        if (!is_by_order && link[own->terms[0]] == 0) {
            vs_set_binomial(factor, own->count, cost_of(self->stated, own->terms[0]));
            continue;
        }
        VS_TRY(make_clan(self, own));
        VS_TRY(vs_take_census(own->clan, factor, &own->census));
        if (!own->census) {
            *exact = false;
            VS_TRY(is_by_order ? plan_draws(self, own->clan, top)
                               : vs_plan_walks(own->clan, &own->walks));
        }
    }
    return VS_OK;
}

/* Shares each orbit's sum of inclusion probabilities among its terms. `members` is zeros. */
static void share_orbits(const group *own, const double *by_orbit, double *members,
                         double *inclusion)
{
    const size_t *orbit = own->clan->orbit;
    for (size_t i = 0; i < own->count; i++)
        members[orbit[i]]++;
    for (size_t i = 0; i < own->count; i++)
        inclusion[own->terms[i]] = fmin(by_orbit[orbit[i]] / members[orbit[i]], 1);
}

static vs_status include_clan(const group *own, const vs_factor *factor, double *inclusion)
{
    vs_job *job = own->clan->job;
    double *by_orbit = VS_NEW(job, double, 2 * own->count);
    VS_TRY(vs_job_status(job));
    VS_TRY(own->census ? vs_census_inclusion(own->census, factor, by_orbit)
                       : vs_walk_for_inclusion(&own->walks, factor, by_orbit));
    share_orbits(own, by_orbit, by_orbit + own->count, inclusion);
    vs_free(job, by_orbit);
    return VS_OK;
}

static vs_status run_draws(const analysis *self, size_t replicate, double *size_pmf,
                           double *inclusion)
{
    const group *all = &self->groups[0];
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
    const group *all = &self->groups[0];
    const double draws = REPLICATES * (double)vs_draws_per_replicate(&self->sampler);
    double error = 0;
    for (size_t i = self->sampler.roots; i < all->count; i++)
        if (inclusion[all->terms[i]] == 0)
            error = fmax(error, 1 / (1 + draws * exp(all->clan->cost[i])));
    return error;
}

static vs_status run(const analysis *self, size_t replicate, double *size_pmf, double *inclusion)
{
    const vs_product *product = &self->product;
    for (size_t i = 0; i < product->count; i++)
        if (self->groups[i].clan && !self->groups[i].census)
            VS_TRY(vs_walk_for_sizes(&self->groups[i].walks, replicate, &product->factors[i]));
    VS_TRY(vs_multiply_out(product));
    VS_TRY(vs_pass_down(product));
    const double log_total = vs_log_total(product->whole);
    for (size_t k = 0; k <= product->whole->degree; k++)
        size_pmf[k] = exp(product->whole->inside[k] + product->whole->outside[k] - log_total);
    if (self->stated->rough)
        return VS_OK;

    for (size_t i = 0; i < product->count; i++) {
        const group *own = &self->groups[i];
        if (own->clan) {
            VS_TRY(include_clan(own, &product->factors[i], inclusion));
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
    double *size_pmf = VS_NEW(self->job, double, 3 * d + 1);
    VS_TRY(vs_job_status(self->job));
    double *inclusion = size_pmf + d + 1, *squares = inclusion + d;
    for (size_t replicate = 0; replicate < REPLICATES; replicate++) {
        VS_TRY(self->stated->by_order ? run_draws(self, replicate, size_pmf, inclusion)
                                      : run(self, replicate, size_pmf, inclusion));
        for (size_t k = 0; k <= d; k++)
            effective->size_pmf[k] += size_pmf[k] / REPLICATES;
        for (size_t term = 0; term < d; term++) {
            const double deviation = inclusion[term] - effective->inclusion[term];
            effective->inclusion[term] += deviation / (double)(replicate + 1);
            squares[term] += deviation * (inclusion[term] - effective->inclusion[term]);
        }
    }
    for (size_t term = 0; term < d; term++)
        effective->error =
            fmax(effective->error, sqrt(squares[term] / REPLICATES / (REPLICATES - 1)));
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
    return run(&self, 0, effective->size_pmf, effective->inclusion);
}
