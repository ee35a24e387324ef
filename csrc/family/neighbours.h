/* What a family may offer the samplers: the weights of all the models one flip away from a model,
 * for much less than scoring each. Its scratch space follows that model from flip to flip.
 * Under dilution, a log Bayes factor here includes the model's log of det(R)^power. */
#ifndef VS_FAMILY_NEIGHBOURS_H
#define VS_FAMILY_NEIGHBOURS_H

#include "model/problem.h"

/* Some of the terms, the model's among them, each at a place of its own. */
typedef struct {
    size_t *terms; /* by place */
    size_t *place; /* by term; VS_NO_TERM for one that is left out */
    size_t count;
} vs_subset;

/* The model that is being followed. The arrays are by term, and padded for vectors. */
typedef struct {
    vs_model model; /* its terms are in no order */
    const bool *present;
    /* Each neighbour's log weight is its log Bayes factor, plus this, less `term_costs`. It is
     * -infinity where the neighbour is not wanted. */
    const double *flip_prior;
    double term_costs;
} vs_neighbourhood;

/* Rough nanoseconds, which are constants so that a seed fixes a run. */
typedef struct {
    double look;
    double fetch; /* to add a term whose data are not at hand; 0 if all always are */
    bool may_narrow;
} vs_neighbour_costs;

/* A fetch costs about the same for up to this many terms. */
enum { VS_FETCHED_TERMS = 8 };

/* The most terms that log_bf_after flips. */
enum { VS_MOST_FLIPPED = 8 };

typedef struct {
    /* Makes what the threads of one run share. */
    vs_status (*prepare)(vs_job *job, const vs_problem *problem, const void **shared,
                         vs_neighbour_costs *costs);

    /* Stops following, until the next call that is given a neighbourhood. What is computed after
     * that does not depend on what came before. */
    void (*forget)(void *scratch);

    /* Follows the model as it gains or loses a term. */
    vs_status (*flip)(void *scratch, size_t term, bool adds);

    /* Fills each term's log weight. Where `complete` is false some are NaN, for log_bf to score. */
    vs_status (*look)(void *scratch, const vs_neighbourhood *around, double *log_weight,
                      bool *complete);

    /* What a term explains beside the model's others, as an F statistic: -infinity if it would add
     * less than its full rank, and NaN if that is not known. Far quicker than a look. */
    vs_status (*f_statistic)(void *scratch, const vs_neighbourhood *around, size_t term, double *f);

    /* Optional. The log Bayes factor of the model with a few terms flipped, for much less than the
     * family's log_bf takes; NaN if it cannot be had so. */
    vs_status (*log_bf_after)(void *scratch, vs_model model, vs_model flipped, double *log_bf);

    /* Only where costs.may_narrow. Forgets, and then follows the model within a subset, at a cost
     * in proportion to its size. A look's `flip_prior` and `log_weight` are then by place, and no
     * term takes a fetch. The subset must not change until the next call; NULL means all terms. */
    vs_status (*narrow)(void *scratch, const vs_subset *subset);

    /* These two only where costs.fetch is above 0: whether adding a term would take a fetch, and
     * one fetch for the first few of several terms. */
    bool (*lacks)(void *scratch, size_t term);
    vs_status (*fetch)(void *scratch, const size_t *terms, size_t count);
} vs_neighbours;

#endif
