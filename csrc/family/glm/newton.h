/* Newton's method, for every likelihood of family/glm/likelihood.h.
 *
 * The work is in evaluating the likelihood and its information, so three things spare it. A model
 * starts from a smaller one's solution, which has *watched* the new columns: kept their score and
 * information without fitting them. Information is reused while the predictor has moved little. And
 * the last step is never taken, since the quadratic model says what it would gain.
 *
 * That is safe because the log of each row's curvature changes by no more than its predictor does.
 * So if the predictor stays within r < 1 of where the information was found, the predicted gain is
 * right to a share of about r. A fit has converged when that error is within the tolerance. */
#ifndef VS_FAMILY_GLM_NEWTON_H
#define VS_FAMILY_GLM_NEWTON_H

#include "family/glm/likelihood.h"

/* Coefficients, and the quadratic model of the loss about them. It starts as zeros, and its memory
 * belongs to the job. Triangles are packed by rows, as in math/cholesky.h. */
typedef struct {
    size_t count;   /* of the columns that are fitted */
    size_t watched; /* those and the ones after them */
    size_t room;
    const double **columns;
    double *extent; /* by column: its largest absolute value */
    double
        *magnitude; /* likewise, of the values that it was computed from; by default the extent */

    double *coefficients; /* 0 for those that are only watched */
    double dispersion;

    double loss;
    double *score;
    double *information;
    double drift; /* a bound on the predictor's change since the information was found */
    double dispersion_score;
    double dispersion_information;
    double *coupling; /* the information that each column shares with the dispersion */

    double *factor;  /* of the information */
    size_t factored; /* its rows so far */

    /* After vs_maximise. */
    double *step; /* the last one, which was not taken */
    double dispersion_step;
    double least_loss;
    bool is_separated; /* the loss is least only in the limit, along some direction */

    double *work;
} vs_iterate;

/* One for each thread. Memory belongs to the job. */
typedef struct {
    vs_evaluation at;
    const double *offset;  /* by row */
    const double *penalty; /* or NULL: the triangle of a normal prior's precision, about 0 */
    double tolerance;      /* on twice the loss */
    bool is_thorough;      /* follows a direction towards infinity until it gains mere rounding */
    bool holds_dispersion;
    size_t work; /* since the last poll */
} vs_solver;

/* The tolerance of a Bayes factor, and of coefficients. */
#define VS_SCORE_TOLERANCE 1e-7
#define VS_ESTIMATE_TOLERANCE 1e-17

/* A pivot below this share of its diagonal element has lost too many digits. */
#define VS_LEAST_PIVOT_SHARE 1e-12

/* A column with no more than this concerns only rows whose curvature has underflowed. */
#define VS_NO_INFORMATION 1e-200

typedef enum {
    VS_CONVERGED,
    VS_ILL_CONDITIONED, /* the iterate is valid, but the information needs other columns */
    VS_STALLED          /* no step lowers the loss, or the steps have run out */
} vs_newton_outcome;

vs_status vs_solver_start(vs_job *job, const vs_rows *rows, vs_solver *solver);

/* Makes room for so many watched columns. The iterate's contents may be lost. */
vs_status vs_iterate_reserve(vs_job *job, vs_iterate *iterate, size_t watched);

/* Watches one more of the rows' standardised columns. */
static inline void vs_watch_column(vs_iterate *iterate, const vs_rows *rows, size_t column)
{
    const size_t place = iterate->watched++;
    iterate->columns[place] = vs_at(rows->columns.values, 0, column);
    iterate->extent[place] = rows->columns.extent[column];
    iterate->coefficients[place] = 0;
}

/* Starts `child` where `parent` is. It forgets the first `skipped` of the columns that the parent
 * only watches, and fits the next `added`. */
void vs_branch_iterate(const vs_iterate *parent, size_t skipped, size_t added, vs_iterate *child);

/* Ends a fit whose loss is as near its limit as is worth going, with no last step. */
void vs_stop_at_limit(vs_iterate *iterate);

/* Finds the quadratic model afresh, at the iterate's coefficients and dispersion. */
VS_DECLARE_PER_ISA(vs_status, vs_survey, (vs_solver * solver, vs_iterate *iterate));

/* Completes the factor, and returns the least share of a new pivot in its diagonal element. A pivot
 * is raised to VS_LEAST_PIVOT_SHARE of that. Columns with no information do not count. */
VS_DECLARE_PER_ISA(double, vs_factorise, (vs_iterate * iterate));

/* Minimises the loss, from an iterate that holds its quadratic model. */
VS_DECLARE_PER_ISA(vs_status, vs_maximise,
                   (vs_solver * solver, vs_iterate *iterate, vs_newton_outcome *outcome));

/* Whether the directions that a converged iterate gave up really have nothing more to gain. A row
 * with an extreme value can make one look so, until that row's curvature has vanished. The iterate
 * stays as it is, but the solver's evaluation does not. */
VS_DECLARE_PER_ISA(vs_status, vs_confirm_separation,
                   (vs_solver * solver, vs_iterate *iterate, bool *is_confirmed));

#endif
