#include "prior/effective/walk.h"

#include <math.h>

#include "base/random.h"

/* A walk spreads so many swaps over the sizes, and makes a few more at each. */
enum { SWAPS = 100000, LEAST_SWAPS = 8, SWAPS_PER_POLL = 256 };

typedef struct {
    const vs_clan *clan;
    vs_random random;
    bool upwards;
    size_t size;
    bool *present;
    size_t *support; /* by term: its parents that are present */
    size_t *pins;    /* by term: its children that are present and cannot do without it */
    size_t *removable, removables;
    size_t *place; /* in that list, from 1; 0 if not there */

    /* A long double holds e^cost. Node i of `addable` is the sum of nodes 2i and 2i + 1, and node
     * count + term is the term's weight if it could be added. */
    long double *weight, *addable;

    double clock; /* the probability that the states so far stand for */
    double *entered, *by_orbit;
} walker;

static void refresh_removable(walker *self, size_t term)
{
    const bool removable = self->present[term] && self->pins[term] == 0;
    if (removable && self->place[term] == 0) {
        self->removable[self->removables] = term;
        self->place[term] = ++self->removables;
    } else if (!removable && self->place[term] > 0) {
        const size_t last = self->removable[--self->removables];
        self->removable[self->place[term] - 1] = last;
        self->place[last] = self->place[term];
        self->place[term] = 0;
    }
}

static void refresh_addable(walker *self, size_t term)
{
    const bool addable =
        !self->present[term] && self->support[term] >= vs_parents_needed(self->clan, term);
    size_t node = self->clan->count + term;
    if (addable == (self->addable[node] > 0))
        return;
    long double sum = self->addable[node] = addable ? self->weight[term] : 0;
    for (; node > 1; node /= 2)
        self->addable[node / 2] = sum += self->addable[node ^ 1];
}

/* A present term with no parent to spare pins those that it has. This counts or uncounts that. */
static void pin_parents(walker *self, size_t term, bool pins)
{
    const vs_lists parents = self->clan->parents;
    if (!self->present[term] || self->support[term] != vs_parents_needed(self->clan, term))
        return;
    for (size_t i = parents.first[term]; i < parents.first[term + 1]; i++) {
        const size_t parent = parents.items[i];
        if (self->present[parent]) {
            self->pins[parent] = pins ? self->pins[parent] + 1 : self->pins[parent] - 1;
            refresh_removable(self, parent);
        }
    }
}

static void toggle(walker *self, size_t term)
{
    const vs_lists children = self->clan->children;
    const bool enters = !self->present[term];
    for (size_t i = children.first[term]; i < children.first[term + 1]; i++)
        pin_parents(self, children.items[i], false);
    pin_parents(self, term, false);
    self->present[term] = enters;
    pin_parents(self, term, true);
    for (size_t i = children.first[term]; i < children.first[term + 1]; i++) {
        const size_t child = children.items[i];
        self->support[child] = enters ? self->support[child] + 1 : self->support[child] - 1;
        pin_parents(self, child, true);
        refresh_addable(self, child);
    }
    refresh_addable(self, term);
    refresh_removable(self, term);
    self->size = enters ? self->size + 1 : self->size - 1;
    if (enters)
        self->entered[term] = self->clock;
    else if (self->by_orbit)
        self->by_orbit[self->clan->orbit[term]] += self->clock - self->entered[term];
}

/* In proportion to weight. */
static size_t add_one(walker *self)
{
    long double target = vs_random_uniform(&self->random) * self->addable[1];
    size_t node = 1;
    while (node < self->clan->count) {
        node *= 2;
        if (target >= self->addable[node] && self->addable[node + 1] > 0)
            target -= self->addable[node++];
    }
    toggle(self, node - self->clan->count);
    return node - self->clan->count;
}

static size_t remove_one(walker *self)
{
    const size_t term = self->removable[vs_random_below(&self->random, self->removables)];
    toggle(self, term);
    return term;
}

/* The weights cancel from the Metropolis-Hastings ratio, and the choices of removal remain. */
static void swap(walker *self)
{
    const double before = (double)self->removables;
    if (self->size == 0)
        return;
    const size_t removed = remove_one(self), added = add_one(self);
    if ((double)self->removables > before &&
        vs_random_uniform(&self->random) * (double)self->removables > before) {
        toggle(self, added);
        toggle(self, removed);
    }
}

typedef struct {
    long double addable;
    double removable;
} means;

/* Moves to the size, settles there, and averages over `swaps` states that stand for `probability`.
 */
static vs_status stay(walker *self, size_t size, size_t swaps, double probability, means *seen)
{
    if (self->size != size)
        (self->size < size ? add_one : remove_one)(self);
    *seen = (means){0};
    for (size_t i = 0; i < swaps + swaps / 4; i++) {
        if (i % SWAPS_PER_POLL == 0)
            VS_TRY(vs_poll(self->clan->job));
        swap(self);
        if (i < swaps / 4)
            continue;
        seen->addable += self->addable[1];
        seen->removable += (double)self->removables;
        self->clock += probability / (double)swaps;
    }
    seen->addable /= (long double)swaps;
    seen->removable /= (double)swaps;
    return VS_OK;
}

static vs_status start(const vs_clan *clan, size_t replicate, uint64_t stream, walker *self)
{
    vs_job *job = clan->job;
    const size_t count = clan->count;
    size_t *counts = VS_NEW(job, size_t, 4 * count);
    *self = (walker){.clan = clan,
                     .random = vs_random_stream(replicate, stream),
                     .upwards = replicate % 2 == 0,
                     .present = VS_NEW(job, bool, count),
                     .weight = VS_NEW(job, long double, 3 * count),
                     .entered = VS_NEW(job, double, count)};
    VS_TRY(vs_job_status(job));
    self->support = counts;
    self->pins = counts + count;
    self->removable = counts + 2 * count;
    self->place = counts + 3 * count;
    self->addable = self->weight + count;
    for (size_t term = 0; term < count; term++) {
        self->weight[term] = expl(-clan->cost[term]);
        refresh_addable(self, term);
    }
    for (size_t term = 0; !self->upwards && term < count; term++) {
        toggle(self, term);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

static void finish(walker *self)
{
    vs_free(self->clan->job, self->support);
    vs_free(self->clan->job, self->present);
    vs_free(self->clan->job, self->weight);
    vs_free(self->clan->job, self->entered);
}

/* Legal sets are commonest at either end, so that is where most priors end up. */
static size_t swaps_at(size_t size, size_t count)
{
    const double from_end = (double)(1 + (size < count - size ? size : count - size));
    return LEAST_SWAPS + (size_t)(SWAPS / (4 * log((double)count) * from_end)) + SWAPS / 2 / count;
}

vs_status vs_walk_for_sizes(const vs_clan *clan, size_t replicate, const vs_factor *factor)
{
    const size_t count = clan->count;
    means *seen = VS_NEW(clan->job, means, count + 1);
    walker self;
    VS_TRY(start(clan, replicate, 0, &self));
    for (size_t i = 0; i <= count; i++) {
        const size_t size = self.upwards ? i : count - i;
        VS_TRY(stay(&self, size, swaps_at(size, count), 0, &seen[size]));
    }
    /* The weight of the whole clan is known. The walk's drift from it is taken off each step in
     * proportion to that step's variance. */
    double drift = 0, variance = 0;
    for (size_t k = 0; k < count; k++) {
        drift += (double)logl(seen[k].addable / seen[k + 1].removable) + clan->cost[k];
        variance += 1 / (double)swaps_at(k, count);
    }
    factor->inside[0] = 0;
    for (size_t k = 0; k < factor->degree; k++)
        factor->inside[k + 1] = factor->inside[k] +
                                (double)logl(seen[k].addable / seen[k + 1].removable) -
                                drift / (double)swaps_at(k, count) / variance;
    finish(&self);
    vs_free(clan->job, seen);
    return VS_OK;
}

vs_status vs_walk_for_inclusion(const vs_clan *clan, size_t replicate, const vs_factor *factor,
                                double *by_orbit)
{
    const double log_total = vs_log_total(factor);
    walker self;
    VS_TRY(start(clan, replicate, 1, &self));
    self.by_orbit = by_orbit;
    for (size_t i = 0; i <= clan->count; i++) {
        const size_t size = self.upwards ? i : clan->count - i;
        const double probability =
            size <= factor->degree ? exp(factor->inside[size] + factor->outside[size] - log_total)
                                   : 0;
        const size_t swaps = LEAST_SWAPS + SWAPS / 4 / clan->count + (size_t)(SWAPS * probability);
        means seen;
        VS_TRY(stay(&self, size, swaps, probability, &seen));
    }
    for (size_t term = 0; term < clan->count; term++)
        by_orbit[clan->orbit[term]] += self.present[term] ? self.clock - self.entered[term] : 0;
    finish(&self);
    return VS_OK;
}
