#include "family/glm/adequacy.h"

#include <math.h>

#include "family/glm/scratch.h"

/* Sums over the rows, each divided by the larger of its variance and 1. */
typedef struct {
    double rows;
    double squares;         /* of the residuals */
    double expected;        /* what the family expects of those */
    double skew;            /* their regression on the residuals themselves */
    double excess_variance; /* of squares - skew */
} residual_sums;

/* A residual r of variance v has third moment v s, where s is 1 for Poisson and 1 - 2p for the
 * binomial. Then r^2 - s r has mean v and variance 2 v^2 (1 - 1 / trials), however small v is. */
static residual_sums sum_residuals(const vs_evaluation *at, vs_counted_rows counted)
{
    residual_sums sums = {0};
    for (size_t i = 0; i < counted.count; i++) {
        const double frequency = counted.frequencies ? counted.frequencies[i] : 1;
        const double residual = at->residual[i] / frequency;
        const double variance = at->curvature[i] / frequency;
        double trials = INFINITY;
        double skewness = 1;
        if (counted.kind == VS_BINOMIAL) {
            trials = at->rows->weight[i] / frequency;
            skewness = 1 - 2 * (at->rows->y[i] - at->residual[i]) / at->rows->weight[i];
        }
        if (trials < 2)
            continue;

        const double scale = fmax(variance, 1);
        const double share = variance / scale;
        sums.rows += frequency;
        sums.squares += frequency * residual * residual / scale;
        sums.expected += frequency * share;
        sums.skew += frequency * skewness * residual / scale;
        sums.excess_variance += frequency * 2 * share * share * (1 - 1 / trials);
    }
    return sums;
}

static void test_dispersion(const vs_glm *self, vs_counted_rows counted, vs_adequacy *adequacy)
{
    const residual_sums sums = sum_residuals(&self->solver.at, counted);
    const double degrees = sums.rows - (double)self->careful.iterate.count;
    if (degrees < 1 || !(sums.excess_variance > 0))
        return;
    const double expected = sums.expected * degrees / sums.rows;
    adequacy->dispersion = sums.squares / expected;
    adequacy->z = (sums.squares - sums.skew - expected) / sqrt(sums.excess_variance);
}

vs_status vs_check_adequacy(vs_job *job, const vs_problem *problem, vs_model model,
                            vs_counted_rows counted, vs_adequacy *adequacy)
{
    void *scratch = NULL;
    VS_TRY(problem->family->start(job, problem, NULL, &scratch));
    vs_glm *self = scratch;
    vs_glm_fit fit;
    VS_TRY(vs_glm_fit_model(self, model, (vs_model){0}, true, &fit));
    self->solver.tolerance = VS_ESTIMATE_TOLERANCE;
    VS_TRY(vs_fit_carefully(&self->solver, &self->iterates[0], &self->careful));

    const bool is_separated = self->careful.iterate.is_separated || self->data->null.penalty;
    *adequacy = (vs_adequacy){.is_separated = is_separated, .dispersion = 1};
    if (counted.kind == VS_BINOMIAL || counted.kind == VS_POISSON) {
        VS_TRY(VS_DISPATCH(job->isa, vs_survey)(&self->solver, &self->careful.iterate));
        test_dispersion(self, counted, adequacy);
    }
    return VS_OK;
}
