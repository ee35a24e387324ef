#include "family/glm/newton.h"

#include <math.h>
#include <string.h>

#include "family/glm/products.h"
#include "math/cholesky.h"

enum { MOST_STEPS = 60, MOST_RETREATS = 40, MOST_MOVES_IN_A_STEP = 100, WORK_PER_POLL = 1 << 20 };

/* A direction that would move the predictor this far, for so little gain, leads to infinity. The
 * fit stops following it. Twice the loss is then within about twice that gain of its limit. */
static const double FAR_MOVE = 1e-2;
static const double NO_GAIN = 1e-9;
static const double NO_THOROUGH_GAIN = 1e-15;

/* So many Newton steps along such a direction leave its rows no residual to speak of. */
static const double STEPS_TO_LIMIT = 30;

/* Nor does it follow a score that may be mere rounding: this share of its column's magnitude,
 * in proportion to the residuals, whose size the loss shows. */
static const double SCORE_ROUNDING = 5e-15;

/* A row on its way to infinity moves about 1 at each step, and may hide what others would gain. */
static const double SETTLED_REACH = 0.1;

static const double LONGEST_DISPERSION_STEP = 1.5;

/* Over so short a step the loss must fall, whatever its rounding says. */
static const double SURE_REACH = 1e-3;

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static void add_penalty(const double *penalty, vs_iterate *iterate)
{
    const double *coefficients = iterate->coefficients;
    for (size_t i = 0; i < iterate->count; i++)
        for (size_t j = 0; j <= i; j++) {
            const double precision = *penalty++ * (i == j ? 0.5 : 1);
            iterate->loss += precision * coefficients[i] * coefficients[j];
            iterate->score[i] -= precision * coefficients[j];
            iterate->score[j] -= precision * coefficients[i];
        }
}

/* Finds the loss and the scores. */
static vs_status evaluate(vs_solver *solver, vs_iterate *iterate)
{
    vs_evaluation *at = &solver->at;
    const size_t rows = at->rows->count;
    const vs_column_list fitted = {iterate->columns, iterate->count};
    const vs_column_list watched = {iterate->columns, iterate->watched};
    VS_PER_ISA(vs_combine_columns)
    (fitted, iterate->coefficients, solver->offset, rows, at->predictor);
    at->dispersion = iterate->dispersion;
    VS_TRY(at->rows->likelihood->evaluate(at));

    iterate->loss = at->loss;
    iterate->dispersion_score = at->dispersion_score;
    iterate->dispersion_information = at->dispersion_information;
    VS_PER_ISA(vs_column_products)(watched, at->residual, rows, iterate->score);
    if (solver->penalty)
        add_penalty(solver->penalty, iterate);

    solver->work += rows * (iterate->watched + 16);
    if (solver->work < WORK_PER_POLL)
        return VS_OK;
    solver->work = 0;
    return vs_poll(at->job);
}

/* Finds the information where the likelihood was last evaluated. */
static vs_status inform(vs_solver *solver, vs_iterate *iterate)
{
    vs_evaluation *at = &solver->at;
    const vs_likelihood *likelihood = at->rows->likelihood;
    const size_t rows = at->rows->count;
    const vs_column_list watched = {iterate->columns, iterate->watched};
    iterate->drift = 0;
    iterate->factored = 0;
    memset(iterate->information, 0, vs_cholesky_start(iterate->watched) * sizeof(double));
    if (solver->penalty)
        memcpy(iterate->information, solver->penalty,
               vs_cholesky_start(iterate->count) * sizeof(double));
    if (likelihood->has_dispersion)
        VS_PER_ISA(vs_column_products)(watched, at->coupling, rows, iterate->coupling);
    if (likelihood->add_information)
        return likelihood->add_information(at, watched, iterate->information);
    return VS_PER_ISA(vs_add_weighted_gram)(at->job, watched, at->curvature, rows,
                                            iterate->information);
}

vs_status VS_PER_ISA(vs_survey)(vs_solver *solver, vs_iterate *iterate)
{
    VS_TRY(evaluate(solver, iterate));
    return inform(solver, iterate);
}

double VS_PER_ISA(vs_factorise)(vs_iterate *iterate)
{
    double least_share = 1;
    for (size_t i = iterate->factored; i < iterate->count; i++) {
        const double *row = iterate->information + vs_cholesky_start(i);
        for (size_t j = 0; j < i; j++)
            iterate->work[j] = row[j];
        const double diagonal = larger(row[i], VS_NO_INFORMATION);
        const double pivot = vs_cholesky_row(iterate->factor, i, iterate->work, row[i]);
        if (!(pivot >= least_share * diagonal) && diagonal > VS_NO_INFORMATION)
            least_share = larger(pivot / diagonal, 0);
        const double raised = larger(pivot, VS_LEAST_PIVOT_SHARE * diagonal);
        vs_cholesky_close_row(iterate->factor, i, 1 / raised);
    }
    iterate->factored = iterate->count;
    return least_share;
}

/* With the information as L D L', these solve L x = b, and L' x = b in place. */
static void solve_lower(const vs_iterate *iterate, const double *b, double *x)
{
    const double *row = iterate->factor;
    for (size_t i = 0; i < iterate->count; i++) {
        double value = b[i];
        for (size_t j = 0; j < i; j++)
            value -= row[j] * x[j];
        x[i] = value;
        row += i + 1;
    }
}

static void solve_upper(const vs_iterate *iterate, double *x)
{
    for (size_t i = iterate->count; i-- > 1;) {
        const double *row = iterate->factor + vs_cholesky_start(i);
        const double value = x[i];
        for (size_t j = 0; j < i; j++)
            x[j] -= row[j] * value;
    }
}

static inline double reciprocal_pivot(const vs_iterate *iterate, size_t i)
{
    return iterate->factor[vs_cholesky_start(i) + i];
}

/* What a step promises. */
typedef struct {
    double gain;       /* in twice the loss: Newton's decrement, squared */
    double reach;      /* a bound on its change to any row's predictor */
    bool is_cut_short; /* so that it is not Newton's own */
} forecast;

/* The loss need not be convex in the dispersion, which stays at or above 0. */
static forecast plan_dispersion(vs_iterate *iterate, double score, double information)
{
    const double least_information = fabs(score) / LONGEST_DISPERSION_STEP + VS_NO_INFORMATION;
    const double used = larger(information, least_information);
    const double step = larger(score / used, -iterate->dispersion);
    iterate->dispersion_step = step;
    return (forecast){.gain = step * (2 * score - used * step),
                      .reach = 2 * fabs(step),
                      .is_cut_short = used > information && step != 0};
}

/* The same along the profile of the loss. Takes the step's effect out of `scores`, which are solved
 * by L. */
static forecast plan_coupled_dispersion(vs_iterate *iterate, double *scores)
{
    double *coupling = iterate->work + iterate->room;
    solve_lower(iterate, iterate->coupling, coupling);
    double score = iterate->dispersion_score;
    double information = iterate->dispersion_information;
    for (size_t i = 0; i < iterate->count; i++) {
        const double multiplier = coupling[i] * reciprocal_pivot(iterate, i);
        score -= multiplier * scores[i];
        information -= multiplier * coupling[i];
    }

    forecast plan = plan_dispersion(iterate, score, information);
    for (size_t i = 0; i < iterate->count; i++) {
        const double left = scores[i] - coupling[i] * iterate->dispersion_step;
        plan.gain += (scores[i] * scores[i] - left * left) * reciprocal_pivot(iterate, i);
        scores[i] = left;
    }
    return plan;
}

/* Where a direction's information has all but vanished, Newton's step along it is absurd. No move
 * is longer than this, which still lets coefficients grow geometrically. */
static double longest_move(const vs_iterate *iterate)
{
    double largest = 0;
    for (size_t j = 0; j < iterate->count; j++)
        largest = larger(fabs(iterate->coefficients[j]) * iterate->extent[j], largest);
    return 16 + 2 * largest;
}

static bool is_rounding(const vs_iterate *iterate, size_t i, double score)
{
    const double residuals = (iterate->loss < 1 ? iterate->loss : 1) + iterate->loss / 8;
    const double scale = larger(residuals * iterate->magnitude[i], iterate->extent[i]);
    return fabs(score) < SCORE_ROUNDING * scale;
}

static bool leads_to_infinity(const vs_solver *solver, const vs_iterate *iterate, size_t i,
                              double score)
{
    const double step = score * reciprocal_pivot(iterate, i);
    const double no_gain = solver->is_thorough ? NO_THOROUGH_GAIN : NO_GAIN;
    return fabs(step) * iterate->extent[i] > FAR_MOVE &&
           (step * score < no_gain || is_rounding(iterate, i, score));
}

/* Adds the coefficients' step to a plan, given their scores solved by L. */
static forecast plan_coefficients(const vs_solver *solver, vs_iterate *iterate,
                                  const double *scores, forecast plan)
{
    const double longest = longest_move(iterate);
    iterate->is_separated = false;
    for (size_t i = 0; i < iterate->count; i++) {
        double step = scores[i] * reciprocal_pivot(iterate, i);
        const double move = fabs(step) * iterate->extent[i];
        if (leads_to_infinity(solver, iterate, i, scores[i])) {
            iterate->is_separated = true;
            step = 0;
        } else if (move > longest) {
            plan.is_cut_short = true;
            step *= longest / move;
        }
        iterate->step[i] = step;
        plan.gain += step * scores[i];
    }
    solve_upper(iterate, iterate->step);
    for (size_t j = 0; j < iterate->count; j++)
        plan.reach += fabs(iterate->step[j]) * iterate->extent[j];
    return plan;
}

static forecast plan_step(const vs_solver *solver, vs_iterate *iterate)
{
    double *scores = iterate->work;
    solve_lower(iterate, iterate->score, scores);
    iterate->dispersion_step = 0;
    if (!solver->at.rows->likelihood->has_dispersion || solver->holds_dispersion)
        return plan_coefficients(solver, iterate, scores, (forecast){0});

    const forecast joint =
        plan_coefficients(solver, iterate, scores, plan_coupled_dispersion(iterate, scores));
    if (!joint.is_cut_short)
        return joint;

    /* A joint step that was cut short may lead uphill. Two separate ones cannot. */
    solve_lower(iterate, iterate->score, scores);
    const forecast alone =
        plan_dispersion(iterate, iterate->dispersion_score, iterate->dispersion_information);
    return plan_coefficients(solver, iterate, scores, alone);
}

static bool has_converged(const vs_solver *solver, const vs_iterate *iterate, forecast plan)
{
    const double distance = iterate->drift + plan.reach;
    return plan.reach < SETTLED_REACH && distance < 1 && plan.gain * distance <= solver->tolerance;
}

/* Whether a few steps on the old information should converge, for less than new information costs.
 * The drift is a bound, and the typical row moves far less. */
static bool can_reuse_information(const vs_solver *solver, const vs_iterate *iterate, forecast plan)
{
    const double contraction = 0.01 * iterate->drift * iterate->drift;
    double gain = plan.gain * contraction;
    for (size_t columns = 16; columns < iterate->watched; columns += 12)
        gain *= contraction;
    return iterate->drift + plan.reach < 1 && gain * iterate->drift <= solver->tolerance;
}

/* Takes the step, or as much of it as lowers the loss. If none does, the iterate stays. */
static vs_status take_step(vs_solver *solver, vs_iterate *iterate, forecast plan, bool *moved)
{
    double *origin = iterate->work + 2 * iterate->room;
    for (size_t j = 0; j < iterate->count; j++)
        origin[j] = iterate->coefficients[j];
    const double dispersion = iterate->dispersion;
    const double loss = iterate->loss;

    const double farthest = MOST_MOVES_IN_A_STEP * longest_move(iterate);
    double share = plan.reach > farthest ? farthest / plan.reach : 1;
    for (size_t retreats = 0; retreats <= MOST_RETREATS; retreats++) {
        *moved = retreats < MOST_RETREATS;
        share = *moved ? share : 0;
        for (size_t j = 0; j < iterate->count; j++)
            iterate->coefficients[j] = origin[j] + share * iterate->step[j];
        iterate->dispersion = dispersion + share * iterate->dispersion_step;
        VS_TRY(evaluate(solver, iterate));

        const double rounding = 1e-13 * loss + 1e-11;
        const bool has_fallen = iterate->loss <= loss - 1e-3 * share * plan.gain + rounding;
        const bool is_sure = share * plan.reach < SURE_REACH && iterate->loss < INFINITY;
        if (has_fallen || is_sure)
            break;
        share *= 0.3;
    }
    iterate->drift += share * plan.reach;
    return VS_OK;
}

vs_status VS_PER_ISA(vs_maximise)(vs_solver *solver, vs_iterate *iterate,
                                  vs_newton_outcome *outcome)
{
    bool is_evaluated = false; /* whether the solver's evaluation is this iterate's */
    *outcome = VS_STALLED;
    for (size_t steps = 0; steps < MOST_STEPS && iterate->loss < INFINITY;) {
        if (VS_PER_ISA(vs_factorise)(iterate) < VS_LEAST_PIVOT_SHARE && !solver->penalty) {
            *outcome = VS_ILL_CONDITIONED;
            return VS_OK;
        }
        const forecast plan = plan_step(solver, iterate);
        iterate->least_loss = iterate->loss - plan.gain / 2;
        if (has_converged(solver, iterate, plan)) {
            *outcome = VS_CONVERGED;
            return VS_OK;
        }
        if (iterate->loss < NO_GAIN && plan.reach >= SETTLED_REACH) {
            vs_stop_at_limit(iterate);
            *outcome = VS_CONVERGED;
            return VS_OK;
        }
        if (is_evaluated && iterate->drift > 0 && !can_reuse_information(solver, iterate, plan)) {
            VS_TRY(inform(solver, iterate));
            continue;
        }

        VS_TRY(take_step(solver, iterate, plan, &is_evaluated));
        if (!is_evaluated)
            break;
        steps++;
        if (iterate->drift > 0.3)
            VS_TRY(inform(solver, iterate));
    }
    return VS_OK;
}

vs_status VS_PER_ISA(vs_confirm_separation)(vs_solver *solver, vs_iterate *iterate,
                                            bool *is_confirmed)
{
    double *scores = iterate->work;
    vs_iterate limit = *iterate;
    limit.watched = iterate->count;
    limit.coefficients = iterate->work + iterate->room;
    limit.score = iterate->work + 2 * iterate->room;

    solve_lower(iterate, iterate->score, scores);
    for (size_t i = 0; i < iterate->count; i++) {
        const double step = STEPS_TO_LIMIT * scores[i] * reciprocal_pivot(iterate, i);
        limit.coefficients[i] = leads_to_infinity(solver, iterate, i, scores[i]) ? step : 0;
    }
    solve_upper(iterate, limit.coefficients);
    for (size_t j = 0; j < iterate->count; j++)
        limit.coefficients[j] += iterate->coefficients[j] + iterate->step[j];
    limit.dispersion += iterate->dispersion_step;
    VS_TRY(evaluate(solver, &limit));

    solve_lower(iterate, limit.score, limit.score);
    *is_confirmed = fabs(limit.loss - iterate->least_loss) < solver->tolerance;
    for (size_t i = 0; i < iterate->count; i++)
        if (leads_to_infinity(solver, iterate, i, scores[i]))
            *is_confirmed &= is_rounding(iterate, i, limit.score[i]);
    return VS_OK;
}
