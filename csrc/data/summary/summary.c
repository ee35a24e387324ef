#include "data/summary/summary.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "math/householder.h"
#include "math/linear.h"

/* The error of a correlation that was computed in doubles. */
static const double ARITHMETIC_ERROR = 8 * DBL_EPSILON;

/* The decimals that short numbers are taken to have (vs_judge_rounding). */
enum { CORRELATION_DECIMALS = 3, Z_DECIMALS = 2 };

/* Errors that no digits show, as after arithmetic in floats, are allowed for in steps. */
static const double ERROR_STEP = 1000;

/* A direction is kept only if errors move its score by less than its SD over this. */
static const double SCORE_MARGIN = 3;

/* A panel of m rows cannot be trusted on a direction whose variance is below this over m: it rests
 * on a few of its rows. */
static const double PANEL_RESOLUTION = 16;

/* All the signals together are taken to explain this many times what the strongest variable does.
 */
static const double PANEL_SIGNALS = 3;

typedef struct {
    vs_symmetric matrix;
    const double *scores; /* data/summary/scores.h */
    size_t n;
    bool trusts_signs;
    double panel_noise; /* the least variance that the panel resolves, or 0 */
    vs_rounding entry_error;
    vs_rounding score_error;
} summary;

static double largest_magnitude(const double *values, size_t count)
{
    double largest = 0;
    for (size_t j = 0; j < count; j++)
        largest = fmax(largest, fabs(values[j]));
    return largest;
}

static vs_status attempt(vs_job *job, const summary *given, double entry_error, double score_error,
                         vs_root *root)
{
    const size_t order = given->matrix.order;
    const double strongest = largest_magnitude(given->scores, order);
    const double error = SCORE_MARGIN * hypot(score_error, entry_error * strongest);
    vs_factor_rule rule = {.entry_error = entry_error,
                           .least_noise = error * error + given->panel_noise,
                           .most_rank = given->n - 1};
    const bool is_exact =
        entry_error <= ARITHMETIC_ERROR && score_error == 0 && given->panel_noise == 0;
    root->entry_error = is_exact ? 0 : entry_error;
    root->verdict.count = 0;

    /* The basis keeps its correlations as they are given, so the strong variables belong in it. */
    double *priority = is_exact ? NULL : VS_NEW(job, double, order);
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; priority && j < order; j++)
        priority[j] = pow(1 + given->scores[j] * given->scores[j], 2);
    rule.priority = priority;

    vs_free_factor(job, &root->factor);
    VS_TRY(vs_factor_correlations(job, &given->matrix, rule, &root->factor, &root->fault));
    if (root->fault.kind != VS_SUMMARY_SOUND)
        return VS_OK;
    VS_TRY(vs_judge_scores(job, &root->factor, given->scores, (double)given->n, given->trusts_signs,
                           root->response, &root->verdict));
    root->fault.kind = root->verdict.kind;
    return VS_OK;
}

static bool is_settled(const vs_root *root)
{
    return root->fault.kind == VS_SUMMARY_SOUND || root->fault.kind == VS_SUMMARY_FLIPPED;
}

/* Allows the least error under which the summary is possible. */
static vs_status factorise(vs_job *job, const summary *given, vs_root *root)
{
    const double most_error = vs_decimal_error(CORRELATION_DECIMALS);
    const double score_error = given->score_error.likely;
    double error = fmax(given->entry_error.likely, ARITHMETIC_ERROR);
    VS_TRY(attempt(job, given, error, score_error, root));
    while (!is_settled(root) && error < most_error) {
        error = fmin(error * ERROR_STEP, most_error);
        VS_TRY(attempt(job, given, error, score_error, root));
    }
    const double coarse_entries = given->entry_error.most;
    const double coarse_scores = given->score_error.most;
    if (!is_settled(root) && (coarse_entries > error || coarse_scores > score_error))
        VS_TRY(attempt(job, given, fmax(coarse_entries, error), coarse_scores, root));
    return VS_OK;
}

/* Brings the response to length 1. If errors make the basis explain more than all of it, the last
 * coordinates give way, since they are the least sure. */
static void finish_response(vs_root *root, size_t n)
{
    const size_t rank = root->factor.r.rows;
    double left = 1;
    for (size_t i = 0; i < rank; i++) {
        const double size = fmin(fabs(root->response[i]) / sqrt((double)n), sqrt(left));
        root->response[i] = copysign(size, root->response[i]);
        left = fmax(left - size * size, 0);
    }
    root->response[rank] = sqrt(left);
    root->rows = vs_least(rank + 1, n - 1);
    root->n = n;
}

static vs_status find_root(vs_job *job, const summary *given, vs_root *root)
{
    root->response = VS_NEW(job, double, given->matrix.order + 1);
    VS_TRY(vs_job_status(job));
    VS_TRY(factorise(job, given, root));
    if (root->fault.kind != VS_SUMMARY_SOUND)
        return VS_OK;
    finish_response(root, given->n);
    root->rounding = DBL_EPSILON * DBL_EPSILON * (1 + root->factor.inverse_trace);
    root->q_floor = 4 * fmax(root->entry_error, ARITHMETIC_ERROR);
    return VS_OK;
}

/* Also allocates the root's lengths and the `scores`. */
static vs_status inspect(vs_job *job, summary *given, double **scores, vs_root *root)
{
    *root = (vs_root){.length = VS_NEW(job, double, given->matrix.order + 1)};
    given->scores = *scores = VS_NEW(job, double, given->matrix.order);
    return vs_inspect_symmetric(job, &given->matrix, &given->entry_error.likely, &root->fault);
}

/* From the scores of `worth` rows back to z-scores of n. One that no z-score gives is left. */
static void predict_z_scores(vs_score_verdict *verdict, double worth, double n)
{
    for (size_t i = 0; i < verdict->count; i++) {
        double *predicted = &verdict->suspects[i].predicted;
        if (*predicted * *predicted < worth)
            *predicted *= sqrt((n - 2) / (worth - *predicted * *predicted));
    }
}

static double correlation_of_z(double z, size_t n)
{
    return z / hypot(z, sqrt((double)n - 2));
}

/* Given the effects, a variable's correlation with the response errs with a variance of about 1 /
 * n. A panel of m rows mispredicts it with a further R^2 (1 / m + 1 / n), and in the same
 * directions. So the study is worth fewer rows. */
static size_t rows_worth(vs_z_scores study, size_t order)
{
    if (study.panel == 0)
        return study.n;
    const double strongest = correlation_of_z(largest_magnitude(study.z, order), study.n);
    const double r2 = fmin(PANEL_SIGNALS * strongest * strongest, 1);
    const double n = (double)study.n;
    return (size_t)fmax(round(n / (1 + r2 * (1 + n / (double)study.panel))), 3);
}

vs_status vs_root_of_z_scores(vs_job *job, vs_symmetric correlation, vs_z_scores study,
                              vs_root *root)
{
    const size_t n = rows_worth(study, correlation.order);
    summary given = {.matrix = correlation, .n = n, .trusts_signs = study.trusts_signs};
    if (study.panel > 0)
        given.panel_noise = PANEL_RESOLUTION / (double)vs_least(study.panel, study.n);
    double *scores = NULL;
    VS_TRY(inspect(job, &given, &scores, root));
    if (root->fault.kind != VS_SUMMARY_SOUND)
        return VS_OK;
    const size_t order = correlation.order;
    for (size_t j = 0; j < order; j++)
        scores[j] = sqrt((double)n) * correlation_of_z(study.z[j], study.n);
    for (size_t j = 0; j <= order; j++)
        root->length[j] = sqrt((double)n - 1);
    const double asymmetry = given.entry_error.likely;
    given.entry_error = vs_judge_matrix_rounding(&given.matrix, CORRELATION_DECIMALS);
    given.entry_error.likely = fmax(given.entry_error.likely, asymmetry);
    given.score_error = vs_judge_rounding(study.z, order, Z_DECIMALS);
    VS_TRY(find_root(job, &given, root));
    predict_z_scores(&root->verdict, (double)n, (double)study.n);
    return VS_OK;
}

vs_status vs_root_of_cross_products(vs_job *job, vs_symmetric xtx, const double *xty, double yty,
                                    size_t n, vs_root *root)
{
    summary given = {.matrix = xtx, .n = n, .trusts_signs = true};
    double *scores = NULL;
    VS_TRY(inspect(job, &given, &scores, root));
    if (root->fault.kind != VS_SUMMARY_SOUND)
        return VS_OK;
    for (size_t j = 0; j < xtx.order; j++) {
        scores[j] = sqrt((double)n) * (xty[j] * given.matrix.scale[j] / sqrt(yty));
        root->length[j] = given.matrix.length[j];
    }
    root->length[xtx.order] = sqrt(yty);
    return find_root(job, &given, root);
}

vs_status vs_write_root(vs_job *job, const vs_root *root, vs_matrix values)
{
    const vs_matrix r = root->factor.r;
    for (size_t place = 0; place < r.columns; place++) {
        const size_t j = root->factor.variable[place];
        for (size_t i = 0; i < values.rows; i++)
            *vs_at(values, i, j) = i < r.rows ? *vs_at(r, i, place) * root->length[j] : 0;
        VS_TRY(vs_poll(job));
    }
    for (size_t i = 0; i < values.rows; i++)
        *vs_at(values, i, r.columns) = root->response[i] * root->length[r.columns];
    return VS_OK;
}

/* With V = U'U, the variables' part of the root is the inverse of U'. */
vs_status vs_root_of_estimates(vs_job *job, vs_symmetric covariance, const double *estimates,
                               double df, vs_matrix values, vs_summary_fault *fault)
{
    const size_t order = covariance.order;
    double asymmetry = 0;
    VS_TRY(vs_inspect_symmetric(job, &covariance, &asymmetry, fault));
    if (fault->kind != VS_SUMMARY_SOUND)
        return VS_OK;
    const vs_factor_rule rule = {.entry_error = ARITHMETIC_ERROR, .most_rank = order};
    vs_factor factor;
    VS_TRY(vs_factor_correlations(job, &covariance, rule, &factor, fault));
    if (fault->kind == VS_SUMMARY_SOUND && factor.r.rows < order)
        *fault = (vs_summary_fault){VS_SUMMARY_SINGULAR, .column = factor.variable[factor.r.rows]};
    if (fault->kind != VS_SUMMARY_SOUND)
        return VS_OK;

    const vs_matrix triangle = vs_packed(VS_NEW(job, double, order *order), order, order);
    const vs_matrix solved = vs_packed(VS_NEW(job, double, order *(order + 1)), order, order + 1);
    VS_TRY(vs_job_status(job));
    for (size_t place = 0; place < order; place++) {
        const size_t j = factor.variable[place];
        memcpy(vs_at(triangle, 0, place), vs_at(factor.r, 0, place), order * sizeof(double));
        *vs_at(solved, place, j) = covariance.scale[j];
        *vs_at(solved, place, order) = estimates[j] * covariance.scale[j];
    }
    VS_TRY(vs_solve_triangle(job, triangle, true, solved));
    for (size_t j = 0; j <= order; j++) {
        memcpy(vs_at(values, 0, j), vs_at(solved, 0, j), order * sizeof(double));
        *vs_at(values, order, j) = j == order ? sqrt(df) : 0;
    }
    return VS_OK;
}
