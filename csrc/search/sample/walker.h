/* A model that knows the weights of all its neighbours, the models one flip away. One for each
 * worker: a chain borrows it for a round, and nothing that it computes depends on earlier loans. */
#ifndef VS_SEARCH_SAMPLE_WALKER_H
#define VS_SEARCH_SAMPLE_WALKER_H

#include "search/sample/lineage.h"
#include "search/sample/scorer.h"

/* The terms that a walker looks at. The arrays are by place, and padded. */
typedef struct {
    vs_subset subset;
    size_t stride;
    double *inside; /* 1 or 0 */
    /* What a flip adds to the log weight besides its Bayes factor; -infinity if it is not allowed.
     */
    double *flip_prior;
    double *exit_rate; /* of the tempered sampler */
    double *log_boost; /* what the choice of these terms adds to the log odds of each */
} vs_scan;

typedef struct {
    const vs_space *space;
    vs_state state;
    vs_lineage lineage; /* only where heredity binds */
    vs_scorer scorer;
    size_t flips; /* so far */

    vs_scan *scan; /* one of these two */
    vs_scan wide;  /* all terms, each at the place of its own number */
    vs_scan narrow;

    /* By term, and padded. */
    bool *banned;      /* from being added; only while looking for modes */
    double *own_prior; /* the part of flip_prior that owes nothing to other terms */
    double *inside;    /* these two are the wide scan's */
    double *flip_prior;

    /* By place in the scan. */
    double *log_weight;        /* of each neighbour, after vs_walker_look */
    double *chance;            /* of the term being in, given the others */
    double *rates;             /* running sums of the rates of flips, lane by lane */
    double *former_log_weight; /* these three, for the model before */
    double *former_chance;
    double *former_rates;
    double *clocks;      /* of the tempered sampler, when z is large; else NULL */
    bool clocks_started; /* since the walker was last placed */
    bool has_looked;     /* likewise, through the family's neighbours, which then follow it */
    double **held;       /* by size, then place: the time with it in, while narrowed; or NULL */
    size_t first_held; /* the sizes in `held` that are in use, up to but not including `end_held` */
    size_t end_held;
    double scored; /* models so far */
} vs_walker;

vs_status vs_walker_start(const vs_space *space, vs_walker *walker);

/* Moves to any model, and scores it. */
vs_status vs_walker_place(vs_walker *walker, vs_model model);

/* Looks at the terms of `narrow.subset` alone, which the caller has filled, or at all again. While
 * narrowed, the walker may flip no others, and must not be placed. */
vs_status vs_walker_narrow(vs_walker *walker);
vs_status vs_walker_widen(vs_walker *walker);

static inline bool vs_walker_is_narrowed(const vs_walker *walker)
{
    return walker->scan == &walker->narrow;
}

/* The row of `held` for a size; NULL when the job has failed. */
static inline double *vs_walker_row(vs_walker *walker, size_t size)
{
    walker->first_held = vs_least(walker->first_held, size);
    if (size >= walker->end_held)
        walker->end_held = size + 1;
    if (!walker->held[size])
        walker->held[size] = VS_NEW(walker->space->job, double, walker->space->stride);
    return walker->held[size];
}

/* Flips a term, and leaves the weight for the caller to set. */
vs_status vs_walker_flip(vs_walker *walker, size_t term);

/* Moves to a neighbour whose weight is known. Unless narrowed, a term's place is its number. */
static inline vs_status vs_walker_step(vs_walker *walker, size_t place)
{
    walker->state.log_weight = walker->log_weight[place];
    return vs_walker_flip(walker, walker->scan->subset.terms[place]);
}

static inline void vs_swap_arrays(double **a, double **b)
{
    double *const first = *a;
    *a = *b;
    *b = first;
}

static inline void vs_walker_swap_with_former(vs_walker *walker)
{
    vs_swap_arrays(&walker->log_weight, &walker->former_log_weight);
    vs_swap_arrays(&walker->chance, &walker->former_chance);
    vs_swap_arrays(&walker->rates, &walker->former_rates);
}

/* The log weight that a change would lead to, by the quickest way there is. */
vs_status vs_walker_weigh(vs_walker *walker, vs_change change, double *log_weight);

/* Makes a change that leads to a model of the given weight. */
vs_status vs_walker_change(vs_walker *walker, vs_change change, double log_weight);

/* Whether adding the term would take a fetch (family/neighbours.h). */
static inline bool vs_walker_lacks(vs_walker *walker, size_t term)
{
    const vs_space *space = walker->space;
    return space->costs.fetch > 0 && space->neighbours->lacks(walker->scorer.scratch, term);
}

/* If the first of the terms takes a fetch, lets the next few share it. */
vs_status vs_walker_expect(vs_walker *walker, const size_t *terms, size_t count);

/* Frees most of the walker's memory. It cannot be used again. */
void vs_walker_finish(vs_walker *walker);

void vs_walker_ban(vs_walker *walker, size_t term, bool banned);

/* Brings flip_prior up to date with heredity. Looking does so too. */
void vs_walker_update_priors(vs_walker *walker);

/* Fills log_weight. */
vs_status vs_walker_look(vs_walker *walker);

/* As family/neighbours.h has it; NaN if the family has no neighbours. */
vs_status vs_walker_f_statistic(vs_walker *walker, size_t term, double *f);

/* Looks, and draws a term to add, in proportion to the weight that the model would then have.
 * `log_total` gets the sum of those weights. If there is no such term, `term` stays as it was. */
VS_DECLARE_PER_ISA(vs_status, vs_walker_draw_entrant,
                   (vs_walker * walker, vs_random *random, size_t *term, double *log_total));

static inline double vs_walker_log_posterior(const vs_walker *walker)
{
    return vs_log_posterior(walker->space, walker->state.model, walker->state.log_weight);
}

/* What flipping a term would add to the log posterior, after vs_walker_look. */
static inline double vs_walker_gain(const vs_walker *walker, size_t term)
{
    const vs_model *model = &walker->state.model;
    const double *log_prior = walker->space->log_prior + model->size;
    return walker->log_weight[term] - walker->state.log_weight +
           (log_prior[walker->state.present[term] ? -1 : 1] - *log_prior);
}

#endif
