#include "prior/effective/walk.h"

#include "base/random.h"
#include "math/matrix.h"
#include "math/special.h"

/* A walk spreads so many swaps over the sizes, and makes a few more at each. */
enum { SWAPS = 100000, ROUGH_SWAPS = 4000, LEAST_SWAPS = 8, SWAPS_PER_POLL = 256 };

/* Roots are held while all strata have no more sizes than this, and if their costs are so far from
 * the roots' mean. */
enum { MAX_SIZES = 40000 };
static const double UNUSUAL_COST = 0.5;

typedef struct {
    const vs_connected_terms *set;
    vs_random random;
    bool upwards;
    size_t size;

    /* The stratum has just one set of its least size, and one of its greatest. */
    size_t low;
    size_t high;
    double low_cost;
    double high_cost;

    bool *present;
    size_t *support;   /* by term: its parents that are present */
    size_t *pins;      /* by term: its children that are present and cannot do without it */
    size_t *removable; /* the terms that are present and not pinned */
    size_t removables;
    size_t *place; /* in that list, from 1; 0 if not there */

    /* A long double holds e^cost. Node i of `addable` is the sum of nodes 2i and 2i + 1, and node
     * count + term is the term's weight if it could be added. */
    long double *weight;
    long double *addable;

    double clock;     /* the probability that the states so far stand for */
    double *entered;  /* by term: the clock when it last did */
    double *by_orbit; /* or NULL */
} walker;

static void refresh_removable(walker *self, size_t term)
{
    const bool removable = self->present[term] && self->pins[term] == 0;
    if (removable && self->place[term] == 0) {
        self->removable[self->removables] = term;
        self->removables++;
        self->place[term] = self->removables;
    } else if (!removable && self->place[term] > 0) {
        const size_t last = self->removable[--self->removables];
        self->removable[self->place[term] - 1] = last;
        self->place[last] = self->place[term];
        self->place[term] = 0;
    }
}

static void refresh_addable(walker *self, size_t term)
{
    const bool addable = !self->present[term] && self->weight[term] > 0 &&
                         self->support[term] >= vs_parents_needed(self->set, term);
    size_t node = self->set->count + term;
    if (addable == (self->addable[node] > 0))
        return;
    long double sum = addable ? self->weight[term] : 0;
    self->addable[node] = sum;
    for (; node > 1; node /= 2) {
        sum += self->addable[node ^ 1];
        self->addable[node / 2] = sum;
    }
}

/* A present term with no parent to spare pins those that it has. This counts or uncounts that. */
static void pin_parents(walker *self, size_t term, bool pins)
{
    const vs_lists parents = self->set->parents;
    if (!self->present[term] || self->support[term] != vs_parents_needed(self->set, term))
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
    const vs_lists children = self->set->children;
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
        self->by_orbit[self->set->orbit[term]] += self->clock - self->entered[term];
}

/* In proportion to weight. */
static size_t add_one(walker *self)
{
    long double target = vs_random_uniform(&self->random) * self->addable[1];
    size_t node = 1;
    while (node < self->set->count) {
        node *= 2;
        if (target >= self->addable[node] && self->addable[node + 1] > 0) {
            target -= self->addable[node];
            node++;
        }
    }
    const size_t term = node - self->set->count;
    toggle(self, term);
    return term;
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
    if (self->size == self->low)
        return;
    const size_t removed = remove_one(self);
    const size_t added = add_one(self);
    const double after = (double)self->removables;
    if (after > before && vs_random_uniform(&self->random) * after > before) {
        toggle(self, added);
        toggle(self, removed);
    }
}

/* Over the states of one size: the weight that could be added, and the number of terms that could
 * be removed. */
typedef struct {
    long double addable;
    double removable;
} means;

/* Moves to the size, settles there, and averages over `swaps` states that stand for `probability`.
 */
static vs_status stay(walker *self, size_t size, size_t swaps, double probability, means *seen)
{
    if (self->size < size)
        add_one(self);
    else if (self->size > size)
        remove_one(self);

    const size_t burn_in = swaps / 4;
    *seen = (means){0};
    for (size_t i = 0; i < burn_in + swaps; i++) {
        if (i % SWAPS_PER_POLL == 0)
            VS_TRY(vs_poll(self->set->job));
        swap(self);
        if (i < burn_in)
            continue;
        seen->addable += self->addable[1];
        seen->removable += (double)self->removables;
        self->clock += probability / (double)swaps;
    }
    seen->addable /= (long double)swaps;
    seen->removable /= (double)swaps;
    return VS_OK;
}

static size_t stratum_count(const vs_walks *walks)
{
    return (size_t)1 << walks->held;
}

/* Bit i of the stratum says whether held root i is in. It is then pinned, and otherwise weightless.
 */
static void hold_roots(walker *self, const vs_walks *walks, size_t stratum)
{
    for (size_t i = 0; i < walks->held; i++) {
        const size_t root = walks->roots[i];
        self->weight[root] = 0;
        if (stratum >> i & 1) {
            self->pins[root]++;
            self->low_cost += self->set->cost[root];
            toggle(self, root);
        }
    }
    self->low = self->size;
}

/* Fills the stratum to find its far end, and empties it again for a walk upwards. */
static vs_status find_ends(walker *self)
{
    const vs_connected_terms *set = self->set;
    self->high_cost = self->low_cost;
    for (size_t term = 0; term < set->count; term++) {
        refresh_addable(self, term);
        if (self->addable[set->count + term] > 0) {
            self->high_cost += set->cost[term];
            toggle(self, term);
        }
        VS_TRY(vs_poll(set->job));
    }
    self->high = self->size;
    while (self->upwards && self->size > self->low) {
        remove_one(self);
        VS_TRY(vs_poll(set->job));
    }
    return VS_OK;
}

typedef enum { FOR_SIZES, FOR_INCLUSION, PURPOSES } walk_purpose;

static vs_status start(const vs_walks *walks, size_t stratum, walk_purpose purpose, walker *self)
{
    const vs_connected_terms *set = walks->set;
    const size_t count = set->count;
    const size_t number = (walks->replicate * stratum_count(walks) + stratum) * PURPOSES + purpose;
    size_t *counts = VS_NEW(set->job, size_t, 4 * count);
    *self = (walker){.set = set,
                     .random = vs_random_stream(VS_FIXED_SEED, VS_FIRST_PRIOR_WALK_STREAM + number),
                     .upwards = walks->replicate % 2 == 0,
                     .present = VS_NEW(set->job, bool, count),
                     .weight = VS_NEW(set->job, long double, 3 * count),
                     .entered = VS_NEW(set->job, double, count)};
    VS_TRY(vs_job_status(set->job));
    self->support = counts;
    self->pins = counts + count;
    self->removable = counts + 2 * count;
    self->place = counts + 3 * count;
    self->addable = self->weight + count;
    for (size_t term = 0; term < count; term++)
        self->weight[term] = expl(-set->cost[term]);
    hold_roots(self, walks, stratum);
    return find_ends(self);
}

static void finish(walker *self)
{
    vs_free(self->set->job, self->support);
    vs_free(self->set->job, self->present);
    vs_free(self->set->job, self->weight);
    vs_free(self->set->job, self->entered);
}

static size_t size_at_step(const walker *self, size_t step)
{
    return self->upwards ? self->low + step : self->high - step;
}

/* Legal sets are commonest at either end, so that is where most priors end up. */
static size_t swaps_at(const vs_walks *walks, const walker *self, size_t size)
{
    const double sizes = (double)(self->high - self->low + 2);
    const double from_end = (double)(1 + vs_least(size - self->low, self->high - size));
    const double share = 1 / (4 * log(sizes) * from_end) + 1 / (2 * sizes);
    const double swaps = walks->set->rough ? ROUGH_SWAPS : SWAPS;
    return LEAST_SWAPS + (size_t)(swaps * share) / stratum_count(walks);
}

static vs_status measure_stratum(const vs_walks *walks, size_t stratum, means *seen, double *inside)
{
    walker self;
    VS_TRY(start(walks, stratum, FOR_SIZES, &self));
    for (size_t step = 0; step <= self.high - self.low; step++) {
        const size_t size = size_at_step(&self, step);
        VS_TRY(stay(&self, size, swaps_at(walks, &self, size), 0, &seen[size]));
    }
    for (size_t k = 0; k <= walks->set->count; k++)
        inside[k] = k == self.low ? -self.low_cost : -INFINITY;
    double variance = 0;
    for (size_t k = self.low; k < self.high; k++) {
        inside[k + 1] = inside[k] + (double)logl(seen[k].addable / seen[k + 1].removable);
        variance += 1 / (double)swaps_at(walks, &self, k);
    }
    /* The far end's weight is known. The drift from it is taken off each step in proportion to that
     * step's variance. */
    const double drift = inside[self.high] + self.high_cost;
    double so_far = 0;
    for (size_t k = self.low; k < self.high; k++) {
        so_far += 1 / (double)swaps_at(walks, &self, k);
        inside[k + 1] -= drift * so_far / variance;
    }
    finish(&self);
    return VS_OK;
}

vs_status vs_walk_for_sizes(vs_walks *walks, size_t replicate, const vs_factor *factor)
{
    const size_t sizes = walks->set->count + 1;
    means *seen = VS_NEW(walks->set->job, means, sizes);
    VS_TRY(vs_job_status(walks->set->job));
    walks->replicate = replicate;
    for (size_t stratum = 0; stratum < stratum_count(walks); stratum++) {
        double *inside = walks->insides + stratum * sizes;
        VS_TRY(measure_stratum(walks, stratum, seen, inside));
        for (size_t k = 0; k <= factor->degree; k++)
            factor->inside[k] = stratum == 0 ? inside[k] : vs_log_add(factor->inside[k], inside[k]);
    }
    vs_free(walks->set->job, seen);
    return VS_OK;
}

vs_status vs_walk_for_inclusion(const vs_walks *walks, const vs_factor *factor, double *by_orbit)
{
    const vs_connected_terms *set = walks->set;
    const double log_total = vs_log_total(factor);
    const size_t passing = LEAST_SWAPS + SWAPS / 4 / set->count / stratum_count(walks);
    for (size_t stratum = 0; stratum < stratum_count(walks); stratum++) {
        const double *inside = walks->insides + stratum * (set->count + 1);
        walker self;
        VS_TRY(start(walks, stratum, FOR_INCLUSION, &self));
        self.by_orbit = by_orbit;
        for (size_t step = 0; step <= self.high - self.low; step++) {
            const size_t size = size_at_step(&self, step);
            const double probability =
                size <= factor->degree ? exp(inside[size] + factor->outside[size] - log_total) : 0;
            means seen;
            VS_TRY(stay(&self, size, passing + (size_t)(SWAPS * probability), probability, &seen));
        }
        for (size_t term = 0; term < set->count; term++)
            if (self.present[term])
                by_orbit[set->orbit[term]] += self.clock - self.entered[term];
        finish(&self);
    }
    return VS_OK;
}

static bool is_free_root(const vs_walks *walks, size_t term)
{
    bool is_free = vs_is_root(walks->set, term);
    for (size_t i = 0; i < walks->held; i++)
        is_free = is_free && walks->roots[i] != term;
    return is_free;
}

/* Of the roots not yet held; SIZE_MAX if none stands out. */
static size_t most_unusual_root(const vs_walks *walks)
{
    const vs_connected_terms *set = walks->set;
    double sum = 0;
    double roots = 0;
    for (size_t term = 0; term < set->count; term++)
        if (is_free_root(walks, term)) {
            roots++;
            sum += set->cost[term];
        }

    double farthest = UNUSUAL_COST;
    size_t found = SIZE_MAX;
    for (size_t term = 0; term < set->count; term++) {
        const double distance = fabs(set->cost[term] - sum / roots);
        if (is_free_root(walks, term) && distance > farthest) {
            farthest = distance;
            found = term;
        }
    }
    return found;
}

vs_status vs_plan_walks(const vs_connected_terms *set, vs_walks *walks)
{
    *walks = (vs_walks){.set = set};
    while (walks->held < VS_MAX_HELD_ROOTS && 2 * stratum_count(walks) * set->count <= MAX_SIZES) {
        const size_t root = most_unusual_root(walks);
        if (root == SIZE_MAX)
            break;
        walks->roots[walks->held++] = root;
    }
    walks->insides = VS_NEW(set->job, double, (set->count + 1) * stratum_count(walks));
    return vs_job_status(set->job);
}
