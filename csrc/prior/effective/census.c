#include "prior/effective/census.h"

#include <string.h>

#include "math/matrix.h"
#include "math/special.h"
#include "prior/effective/childless.h"

/* Steps are of about a nanosecond. With more choices in a row, there would be far too many. */
enum { MAX_STEPS = 200000000, STEPS_PER_POLL = 1 << 20, MAX_DEPTH = 64 };
enum { STEPS_PER_CHOICE = 30 };

/* Under a prior by order, draws are quick and so the census gives up sooner. The steps for each
 * term leave room for all pairs of any number of variables. */
enum { MAX_STEPS_BY_ORDER = 30000000, STEPS_PER_TERM_BY_ORDER = 500 };
enum { MAX_STEPS_IF_ROUGH = 1000000 };

/* Choices of parents are grouped by their *state* (prior/effective/childless.h).
 *
 * Twins that no decision has told apart share a *cell*. Swaps within cells change no decision made
 * so far, which is why one choice can stand for all that they turn it into. */
struct vs_census {
    vs_connected_terms *set;
    vs_childless childless;
    size_t *parents; /* the terms that have children, and then set->count */

    uint32_t *state;
    size_t *place;      /* by term: where the state counts it while it is allowed */
    ptrdiff_t *lacking; /* by term: the parents that it still needs */
    bool *decided;
    size_t *cell;  /* by root */
    size_t cells;  /* numbered so far */
    size_t *stack; /* what the choices in progress need to undo themselves */

    vs_dictionary states;
    size_t room;
    double *log_weights; /* by state: of the choices that give it */
    size_t steps;
    size_t next_poll;
    size_t max_steps;
    bool gave_up;

    /* The second enumeration alone has these. */
    double *by_orbit;
    double *outcomes; /* by state: the log of its mass, then each class's inclusion probability */
    double *sums;     /* by depth: the mass below, then that times each class's probability */
};

/* False once the job is cancelled, or the first enumeration has taken too long. */
static bool goes_on(vs_census *self)
{
    if (self->steps >= self->next_poll) {
        self->next_poll = self->steps + STEPS_PER_POLL;
        self->gave_up |= vs_poll(self->set->job) != VS_OK;
        self->gave_up |= !self->by_orbit && self->steps > self->max_steps;
    }
    return !self->gave_up;
}

/* Files a complete choice under its state or, in the second enumeration, fills its sums. */
static void record(vs_census *self, double log_weight, double *sums)
{
    vs_job *job = self->set->job;
    const size_t known = self->states.count;
    const vs_text text = {(const char *)self->state, self->childless.length * sizeof *self->state};
    size_t number = 0;
    self->steps += STEPS_PER_CHOICE + 2 * text.length;
    if (known == self->room) {
        self->room = 2 * known + 16;
        self->log_weights = vs_grow(job, self->log_weights, known, self->room, sizeof(double));
    }
    if (!self->log_weights || vs_intern(job, &self->states, text, &number) != VS_OK) {
        self->gave_up = true;
    } else if (self->by_orbit) {
        const double *outcome = self->outcomes + number * self->childless.width;
        sums[0] = exp(log_weight + outcome[0]);
        for (size_t c = 1; c < self->childless.width; c++)
            sums[c] = sums[0] * outcome[c];
    } else if (number == known) {
        self->log_weights[number] = log_weight;
        self->steps += vs_state_steps(&self->childless, self->state);
    } else {
        self->log_weights[number] = vs_log_add(self->log_weights[number], log_weight);
    }
}

static void put_in(vs_census *self, size_t term)
{
    const vs_lists children = self->set->children;
    self->decided[term] = true;
    self->state[0]++;
    self->state[vs_chosen_parents_place(&self->childless, self->set->order[term])]++;
    for (size_t i = children.first[term]; i < children.first[term + 1]; i++) {
        const size_t child = children.items[i];
        self->lacking[child]--;
        self->state[self->place[child]] += self->lacking[child] == 0;
    }
    self->steps += 3 * vs_list_length(children, term);
}

/* `sums` covers the choices made while the term was in, and so while it allowed what it did. */
static void take_out(vs_census *self, size_t term, const double *sums)
{
    const vs_lists children = self->set->children;
    const size_t *orbit = self->set->orbit;
    self->state[0]--;
    self->state[vs_chosen_parents_place(&self->childless, self->set->order[term])]--;
    if (self->by_orbit)
        self->by_orbit[orbit[term]] += sums[0];
    for (size_t i = children.first[term]; i < children.first[term + 1]; i++) {
        const size_t child = children.items[i];
        const size_t class = self->childless.class[child];
        const bool barred = self->lacking[child] == 0;
        self->lacking[child]++;
        self->state[self->place[child]] -= barred;
        if (self->by_orbit && barred && class > 0)
            self->by_orbit[orbit[child]] += sums[class];
    }
}

/* The next twin in the root's cell, round the ring; the root itself if it is alone. */
static size_t cellmate(vs_census *self, size_t root)
{
    size_t twin = self->set->next_twin[root];
    while (self->cell[twin] != self->cell[root]) {
        twin = self->set->next_twin[twin];
        self->steps++;
    }
    return twin;
}

/* A term, and the root that it has from some cell. */
typedef struct {
    size_t term;
    size_t root;
} cell_term;

/* Terms that differ in one root, which ranges over a cell. The arrays are on the census's stack. */
typedef struct {
    size_t *old_cells; /* of the first term's roots */
    cell_term *members;
    size_t count;
    size_t cell;
} choice;

/* Gives each of the term's roots a cell of its own, but for one that keeps its cellmates. */
static choice open_choice(vs_census *self, size_t term, size_t *stack)
{
    const size_t count = vs_list_length(self->set->roots, term);
    const size_t *roots = self->set->roots.items + self->set->roots.first[term];
    size_t kept = count - 1;
    while (kept > 0 && cellmate(self, roots[kept]) == roots[kept])
        kept--;
    choice made = {.members = (cell_term *)(stack + count), .cell = self->cell[roots[kept]]};
    made.old_cells = stack;
    for (size_t i = 0; i < count; i++) {
        made.old_cells[i] = self->cell[roots[i]];
        if (i != kept)
            self->cell[roots[i]] = ++self->cells;
    }
    size_t root = roots[kept];
    do {
        const size_t member =
            made.count == 0 ? term : vs_with_root_replaced(self->set, term, roots[kept], root);
        made.members[made.count++] = (cell_term){member, root};
        root = cellmate(self, root);
    } while (root != roots[kept]);
    self->steps += STEPS_PER_CHOICE * made.count;
    return made;
}

static void close_choice(vs_census *self, size_t term, const choice *made)
{
    const vs_lists roots = self->set->roots;
    for (size_t i = 0; i < made->count; i++) {
        self->decided[made->members[i].term] = false;
        self->cell[made->members[i].root] = made->cell;
    }
    for (size_t i = 0; i < vs_list_length(roots, term); i++)
        self->cell[roots.items[roots.first[term] + i]] = made->old_cells[i];
}

/* Skips the parents that are decided or not allowed. */
static const size_t *next_open_parent(vs_census *self, const size_t *next)
{
    while (*next < self->set->count && (self->decided[*next] || self->lacking[*next] > 0)) {
        next++;
        self->steps++;
    }
    return next;
}

/* Enumerates the choices for the parents from `next` on. */
static void descend(vs_census *self, const size_t *next, size_t depth, size_t *stack,
                    double log_weight)
{
    double *sums = self->sums + depth * self->childless.width;
    double *below = sums + self->childless.width;
    next = next_open_parent(self, next);
    if (*next == self->set->count || self->state[0] == self->childless.top) {
        record(self, log_weight, sums);
        return;
    }
    self->gave_up |= depth == MAX_DEPTH;
    if (!goes_on(self))
        return;
    const choice made = open_choice(self, *next, stack);
    const size_t cell_of_rest = ++self->cells;
    self->gave_up |= vs_job_status(self->set->job) != VS_OK;
    for (size_t i = 0; !self->gave_up && i < made.count; i++)
        put_in(self, made.members[i].term);
    memset(sums, 0, self->childless.width * sizeof *sums);

    /* From all of the members in, down to none. `log_ways` is log choose(made.count, in). */
    size_t *free_stack = (size_t *)(made.members + made.count);
    double log_ways = 0;
    for (size_t in = made.count; goes_on(self); in--) {
        if (self->state[0] <= self->childless.top) {
            const double cost = (double)in * self->set->cost[*next];
            descend(self, next + 1, depth + 1, free_stack, log_weight + log_ways - cost);
            for (size_t c = 0; self->by_orbit && c < self->childless.width; c++)
                sums[c] += below[c];
        }
        if (in == 0)
            break;
        take_out(self, made.members[in - 1].term, sums);
        self->cell[made.members[in - 1].root] = cell_of_rest;
        log_ways = in == 1 ? 0 : log_ways + log((double)in / (double)(made.count - in + 1));
    }
    if (!self->gave_up)
        close_choice(self, *next, &made);
}

/* Sets the census to the choice of no parents. */
static void list_parents(vs_census *self)
{
    const vs_connected_terms *set = self->set;
    size_t *next_parent = self->parents;
    for (size_t term = 0; term < set->count; term++) {
        self->place[term] = self->childless.class[term];
        if (self->place[term] == 0) {
            self->place[term] = vs_allowed_parents_place(&self->childless, set->order[term]);
            *next_parent++ = term;
        }
        self->lacking[term] = (ptrdiff_t)vs_parents_needed(set, term);
        self->state[self->place[term]] += self->lacking[term] == 0;
    }
    *next_parent = set->count;
}

static vs_status start(vs_connected_terms *set, size_t top, vs_census *self)
{
    vs_job *job = set->job;
    const size_t count = set->count;
    *self = (vs_census){.set = set,
                        .max_steps = MAX_STEPS,
                        .parents = VS_NEW(job, size_t, count + 1),
                        .place = VS_NEW(job, size_t, count),
                        .lacking = VS_NEW(job, ptrdiff_t, count),
                        .decided = VS_NEW(job, bool, count),
                        .cell = VS_NEW(job, size_t, count),
                        .stack = VS_NEW(job, size_t, 2 * count + set->roots.first[count])};
    if (set->by_order)
        self->max_steps = MAX_STEPS_BY_ORDER + STEPS_PER_TERM_BY_ORDER * count;
    if (set->rough)
        self->max_steps = MAX_STEPS_IF_ROUGH;
    VS_TRY(vs_classify_childless(set, top, &self->childless));
    self->state = VS_NEW(job, uint32_t, self->childless.length + 2);
    self->sums = VS_NEW(job, double, (vs_least(count, MAX_DEPTH) + 2) * self->childless.width);
    VS_TRY(vs_job_status(job));
    list_parents(self);
    return VS_OK;
}

vs_status vs_take_census(vs_connected_terms *set, const vs_factor *factor, vs_census **census)
{
    vs_census *self = VS_NEW(set->job, vs_census, 1);
    VS_TRY(vs_job_status(set->job));
    VS_TRY(start(set, factor->degree, self));
    descend(self, self->parents, 0, self->stack, 0);
    *census = self->gave_up ? NULL : self;
    for (size_t k = 0; k <= factor->degree; k++)
        factor->inside[k] = -INFINITY;
    for (size_t number = 0; !self->gave_up && number < self->states.count; number++)
        VS_TRY(vs_add_state(&self->childless, vs_text_at(&self->states, number),
                            self->log_weights[number], factor));
    return vs_job_status(set->job);
}

vs_status vs_census_inclusion(vs_census *census, const vs_factor *factor, double *by_orbit)
{
    const vs_connected_terms *set = census->set;
    const size_t width = census->childless.width;
    const double log_total = vs_log_total(factor);
    census->by_orbit = by_orbit;
    census->outcomes = VS_NEW(set->job, double, census->states.count *width);
    VS_TRY(vs_job_status(set->job));
    for (size_t number = 0; number < census->states.count; number++) {
        const vs_text state = vs_text_at(&census->states, number);
        double *outcome = census->outcomes + number * width;
        VS_TRY(vs_state_outcome(&census->childless, state, factor, outcome));
        outcome[0] -= log_total;
    }
    descend(census, census->parents, 0, census->stack, 0);

    /* A root without children is allowed by every choice. */
    for (size_t root = 0; root < set->count && set->order[root] == 0; root++)
        if (census->childless.class[root] > 0)
            by_orbit[set->orbit[root]] += census->sums[census->childless.class[root]];
    vs_free(set->job, census->outcomes);
    return vs_job_status(set->job);
}
