#include "search/sample/joint.h"

#include <stdlib.h>

#include "search/sample/highest.h"

/* Rough nanoseconds for scoring the moves of each kind from one model. */
static const double BUDGET = 2e8;

enum { TYPICAL_MOVE = 4 };

typedef struct {
    double promise;
    size_t index; /* of an identity, or a term */
} candidate;

typedef struct {
    vs_walker *walker;
    vs_model moved; /* the walker's terms, and then those that the move in hand adds */
    bool *present;  /* by term, in that */
    candidate *candidates;
    size_t affordable; /* moves of each kind */
    vs_model_set *reached;
} trial;

/* Scoring a large model takes a factorisation, and its cross products if they are not at hand. */
static size_t affordable_moves(const vs_walker *walker)
{
    const vs_space *space = walker->space;
    const double k = (double)(walker->state.columns + TYPICAL_MOVE);
    const double product = space->costs.fetch > 0 ? (double)space->problem->z.rows / 8 : 1;
    const double cost = space->problem->family->model_nanoseconds + k * k * (k / 6 + product) / 2;
    return (size_t)(BUDGET / cost);
}

static int most_promising_first(const void *a, const void *b)
{
    const candidate *left = a;
    const candidate *right = b;
    if (left->promise != right->promise)
        return left->promise > right->promise ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

/* Returns how many of the candidates to try, and puts those first. */
static size_t shortlist(const trial *self, size_t count)
{
    if (count > self->affordable)
        qsort(self->candidates, count, sizeof *self->candidates, most_promising_first);
    return vs_least(count, self->affordable);
}

static void include(trial *self, size_t term)
{
    if (self->present[term])
        return;
    self->present[term] = true;
    self->moved.terms[self->moved.size++] = term;
}

/* Under weak heredity the first parent will do. */
static void include_missing_parents(trial *self)
{
    const vs_heredity *heredity = &self->walker->space->problem->heredity;
    for (size_t i = self->walker->state.model.size; i < self->moved.size; i++) {
        const size_t term = self->moved.terms[i];
        const size_t *parent = heredity->parents + heredity->first_parent[term];
        while (!vs_parents_allow(heredity, term, self->present))
            include(self, *parent++);
    }
}

static vs_status try_move(trial *self, vs_model terms)
{
    vs_walker *walker = self->walker;
    const size_t size = walker->state.model.size;
    for (size_t i = 0; i < terms.size; i++)
        include(self, terms.terms[i]);
    include_missing_parents(self);

    const vs_change change = {self->moved.terms + size, self->moved.size - size};
    double log_weight = -INFINITY;
    if (change.count > 1)
        VS_TRY(vs_score_changes(&walker->scorer, &walker->state, 1, &change, &log_weight));
    VS_TRY(vs_keep_highest(walker->space, self->moved, log_weight, VS_MOST_JOINT_MOVES,
                           self->reached));
    while (self->moved.size > size)
        self->present[self->moved.terms[--self->moved.size]] = false;
    return vs_poll(walker->space->job);
}

static vs_status try_identities(trial *self, const vs_model_set *identities)
{
    for (size_t i = 0; i < identities->count; i++)
        self->candidates[i] = (candidate){-identities->weights[i], i};
    const size_t count = shortlist(self, identities->count);
    for (size_t i = 0; i < count && vs_now() < self->walker->space->deadline; i++)
        VS_TRY(try_move(self, identities->models[self->candidates[i].index]));
    return VS_OK;
}

/* One look with heredity lifted says what each term would add without its parents. */
static vs_status rate_without_parents(trial *self, size_t count)
{
    vs_walker *walker = self->walker;
    const vs_space *space = walker->space;
    double *flip_prior = VS_NEW(space->job, double, space->stride);
    VS_TRY(vs_job_status(space->job));
    for (size_t term = 0; term < space->stride; term++)
        flip_prior[term] = -INFINITY;
    for (size_t i = 0; i < count; i++)
        flip_prior[self->candidates[i].index] = 0;
    const vs_neighbourhood around = {
        .model = walker->state.model, .present = walker->state.present, .flip_prior = flip_prior};
    bool complete = false;
    VS_TRY(space->neighbours->look(walker->scorer.scratch, &around, walker->log_weight, &complete));
    for (size_t i = 0; i < count; i++) {
        const double log_weight = walker->log_weight[self->candidates[i].index];
        self->candidates[i].promise = isnan(log_weight) ? -INFINITY : log_weight;
    }
    vs_free(space->job, flip_prior);
    return VS_OK;
}

/* Under weak heredity each parent may lead to a mode of its own. */
static vs_status try_orphan(trial *self, size_t term)
{
    const vs_heredity *heredity = &self->walker->space->problem->heredity;
    const size_t first = heredity->first_parent[term];
    const size_t end = heredity->weak ? heredity->first_parent[term + 1] : first + 1;
    for (size_t i = first; i < end; i++)
        VS_TRY(try_move(self, (vs_model){(size_t[]){term, heredity->parents[i]}, 2}));
    return VS_OK;
}

/* Each term is scored with its parents if the budget allows, since a product of columns that are
 * far from centred shows nothing without them. */
static vs_status try_orphans(trial *self)
{
    const vs_space *space = self->walker->space;
    size_t count = 0;
    for (size_t term = 0; term < space->terms; term++)
        if (space->can_enter[term] &&
            !vs_parents_allow(&space->problem->heredity, term, self->present))
            self->candidates[count++] = (candidate){0, term};
    if (count > self->affordable && space->neighbours)
        VS_TRY(rate_without_parents(self, count));
    count = shortlist(self, count);
    for (size_t i = 0; i < count && vs_now() < space->deadline; i++)
        VS_TRY(try_orphan(self, self->candidates[i].index));
    return VS_OK;
}

vs_status vs_try_joint_moves(vs_walker *walker, const vs_model_set *identities, vs_model base,
                             vs_model_set *reached)
{
    const vs_space *space = walker->space;
    vs_job *job = space->job;
    VS_TRY(vs_walker_place(walker, base));
    trial self = {.walker = walker,
                  .moved = {.terms = VS_NEW(job, size_t, space->terms)},
                  .present = VS_NEW(job, bool, space->terms),
                  .candidates = VS_NEW(job, candidate, space->terms + identities->count),
                  .affordable = affordable_moves(walker),
                  .reached = reached};
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < base.size; i++)
        include(&self, base.terms[i]);
    VS_TRY(try_identities(&self, identities));
    VS_TRY(try_orphans(&self));
    vs_free(job, self.moved.terms);
    vs_free(job, self.present);
    vs_free(job, self.candidates);
    return VS_OK;
}
