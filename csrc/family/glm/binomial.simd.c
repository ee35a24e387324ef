/* The binomial likelihood with the logit link.
 *
 * All is written in the odds of a row's less likely outcome, e^-|predictor|. They never overflow,
 * and a row that is fitted almost exactly, as under separation, keeps its relative accuracy. */
#include "base/vector.h"
#include "family/glm/likelihood.h"

/* A product of this many factors of at most 2 in each lane cannot overflow. */
enum { PRODUCT_ROWS = 512 * VS_LANES };

/* The loss of the rows from `first` to `end`. Single trials share one logarithm. */
VS_INLINE vs_vec evaluate_rows(const vs_evaluation *at, size_t first, size_t end,
                               bool has_single_trials)
{
    const double *predictors = at->predictor;
    const double *all_successes = at->rows->y;
    const double *all_trials = at->rows->weight;
    double *residual = at->residual;
    double *curvature = at->curvature;

    /* A loop of their own is quicker, since more of the exponentials then overlap. */
    double *all_odds = curvature;
    for (size_t i = first; i < end; i += VS_LANES)
        vs_store(all_odds + i, vs_exp(-vs_abs(vs_load(predictors + i))));

    vs_vec loss = {0};
    vs_vec product = vs_splat(1);
    for (size_t i = first; i < end; i += VS_LANES) {
        const vs_vec predictor = vs_load(predictors + i);
        const vs_vec successes = vs_load(all_successes + i);
        const vs_vec trials = vs_load(all_trials + i);
        const vs_mask favours_success = predictor > 0;
        const vs_vec distance = vs_abs(predictor);

        const vs_vec odds = vs_load(all_odds + i);
        const vs_vec likelier = 1 / (1 + odds);
        const vs_vec expected_surprises = trials * odds * likelier;
        const vs_vec surprises = vs_select(favours_success, trials - successes, successes);
        const vs_vec excess = surprises - expected_surprises;
        vs_store(residual + i, vs_select(favours_success, -excess, excess));
        vs_store(curvature + i, expected_surprises * likelier);

        loss += surprises * distance;
        if (has_single_trials)
            product += product * (trials * odds);
        else
            loss += trials * vs_log1p(odds);
    }
    return has_single_trials ? loss + vs_log(product) : loss;
}

static vs_status evaluate(vs_evaluation *at)
{
    const vs_rows *rows = at->rows;
    vs_vec loss = {0};
    for (size_t first = 0; first < rows->count; first += PRODUCT_ROWS) {
        const size_t end = vs_least(first + PRODUCT_ROWS, rows->count);
        if (rows->has_unit_weights)
            loss += evaluate_rows(at, first, end, true);
        else
            loss += evaluate_rows(at, first, end, false);
    }
    at->loss = vs_sum(loss);
    return VS_OK;
}

const vs_likelihood *VS_PER_ISA(vs_binomial_likelihood)(void)
{
    static const vs_likelihood BINOMIAL = {
        .evaluate = evaluate, .has_intercept = true, .relative_cost = 1};
    return &BINOMIAL;
}
