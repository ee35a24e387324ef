/* Cox's partial likelihood, with Efron's rule for ties.
 *
 * A row's *risk* is its weight times e^predictor. Efron's rule gives tied events their mean risk,
 * and then treats them as if they came one after another. So each event's denominator is a running
 * sum down the rows (family/cox/risk_sets.h), and each row's cumulative hazard is one up them.
 *
 * The information is a sum of the risk sets' covariances. As in Welford's method, each row adds its
 * squared distance from the mean of those before it, so it is a Gram matrix and nothing cancels. */
#include "family/cox/risk_sets.h"
#include "family/cox/scan.h"
#include "family/glm/products.h"

/* Within this range of predictors, the product of so many denominators is a finite number. */
static const double TAME_PREDICTOR = 120;
enum { DENOMINATORS_PER_LOG = 4 };

/* Arrays are by row. */
typedef struct {
    const double *kept; /* the share of the last row's sums that a row's sums keep */
    double *rescaled;   /* what `kept` is when the predictors are not tame */
    double *risk;
    double *mean_risk; /* over ties */
    double *per_denominator;
    double *hazard;     /* cumulative, before any mean over ties */
    double *between;    /* the weights of the distances from the earlier rows' means */
    double *tie_weight; /* a row's share of its ties' risk */

    double *distances;            /* for each column; and with ties, those within them */
    const double **distance_list; /* likewise */
    size_t room;                  /* in columns */
} scratch;

static vs_status start(vs_evaluation *at)
{
    const size_t rows = at->rows->count;
    const vs_risk_sets *sets = at->rows->own;
    vs_job *job = at->job;
    scratch *self = VS_NEW(job, scratch, 1);
    VS_TRY(vs_job_status(job));
    *self = (scratch){.rescaled = VS_NEW(job, double, rows + 1),
                      .risk = VS_NEW(job, double, rows),
                      .per_denominator = VS_NEW(job, double, rows),
                      .hazard = VS_NEW(job, double, rows),
                      .between = VS_NEW(job, double, rows)};
    self->mean_risk = sets->has_ties ? VS_NEW(job, double, rows) : self->risk;
    self->tie_weight = sets->has_ties ? VS_NEW(job, double, rows) : NULL;
    VS_TRY(vs_job_status(job));
    at->own = self;
    return VS_OK;
}

/* `to` gets each row's mean of `from` over its ties, or with `factors` the sum of their products.
 */
VS_INLINE void pool_ties(const vs_rows *rows, const double *from, const double *factors, double *to)
{
    const vs_risk_sets sets = *(const vs_risk_sets *)rows->own;
    const size_t count = rows->count;
    vs_vec carry = {0};
    for (size_t i = 0; i < count; i += VS_LANES) {
        const vs_vec term = factors ? vs_load(from + i) * vs_load(factors + i) : vs_load(from + i);
        const vs_vec sum = vs_scan_down(vs_load(sets.is_tied + i), term, &carry);
        vs_store(to + i, sum * vs_load(sets.tie_share + i));
    }
    for (size_t i = count; i > 0;) {
        i -= VS_LANES;
        vs_store(to + i, vs_scan_up(vs_load(sets.is_tied + i + 1), vs_load(to + i), &carry));
    }
}

static bool is_tame(const vs_evaluation *at)
{
    vs_vec extent = {0};
    for (size_t i = 0; i < at->rows->count; i += VS_LANES)
        extent = vs_max(extent, vs_abs(vs_load(at->predictor + i)));
    return !vs_any(extent > TAME_PREDICTOR);
}

/* Where a column all but orders the events, predictors have no bound. Each is then measured from
 * the highest in its risk set, and the running sums are rescaled as that rises. */
static void rescale(const vs_evaluation *at, scratch *self)
{
    const vs_rows *rows = at->rows;
    const vs_risk_sets *sets = rows->own;
    double *predictor = at->predictor;
    double highest = -INFINITY;
    size_t end = 0;
    for (size_t first = 0; first < rows->count; first = end) {
        const double before = sets->continues[first] > 0 ? highest : -INFINITY;
        highest = before;
        for (end = first; end == first || sets->is_tied[end] > 0; end++)
            if (rows->weight[end] > 0 && predictor[end] > highest)
                highest = predictor[end];
        for (size_t i = first; i < end; i++) {
            predictor[i] = rows->weight[i] > 0 ? predictor[i] - highest : 0;
            self->rescaled[i] = 1;
        }
        if (highest > before)
            self->rescaled[first] = before - highest > -700 ? exp(before - highest) : 0;
    }
}

/* Fills the denominators' reciprocals, and returns the loss. */
static double sum_denominators(const vs_evaluation *at, const scratch *self)
{
    const size_t rows = at->rows->count;
    const double *events = at->rows->y;
    vs_vec loss = {0};
    vs_vec carry = {0};
    for (size_t first = 0; first < rows; first += (size_t)DENOMINATORS_PER_LOG * VS_LANES) {
        vs_vec product = vs_splat(1);
        for (size_t v = 0; v < DENOMINATORS_PER_LOG; v++) {
            const size_t i = first + v * VS_LANES;
            const vs_vec event = vs_load(events + i);
            const vs_vec denominator =
                vs_scan_down(vs_load(self->kept + i), vs_load(self->mean_risk + i), &carry);
            vs_store(self->per_denominator + i, 1 / denominator);
            product *= vs_select(event > 0, denominator, vs_splat(1));
            loss -= event * vs_load(at->predictor + i);
        }
        loss += vs_log(product);
    }
    return vs_sum(loss);
}

/* A row's curvature is its expected number of events, and its residual the martingale one. */
static void sum_hazards(const vs_evaluation *at, const scratch *self)
{
    const vs_rows *rows = at->rows;
    const vs_risk_sets *sets = rows->own;
    const size_t count = rows->count;
    vs_vec carry = {0};
    for (size_t i = count; i > 0;) {
        i -= VS_LANES;
        const vs_vec jump = vs_load(rows->y + i) * vs_load(self->per_denominator + i);
        vs_store(self->hazard + i, vs_scan_up(vs_load(self->kept + i + 1), jump, &carry));
    }
    if (sets->has_ties)
        pool_ties(rows, self->hazard, NULL, at->curvature);
    const double *hazard = sets->has_ties ? at->curvature : self->hazard;
    for (size_t i = 0; i < count; i += VS_LANES) {
        const vs_vec expected = vs_load(self->risk + i) * vs_load(hazard + i);
        vs_store(at->curvature + i, expected);
        vs_store(at->residual + i, vs_load(rows->y + i) - expected);
    }
}

static vs_status evaluate(vs_evaluation *at)
{
    if (!at->own)
        VS_TRY(start(at));
    scratch *self = at->own;
    const vs_rows *rows = at->rows;
    const vs_risk_sets *sets = rows->own;
    self->kept = sets->continues;
    if (!is_tame(at)) {
        rescale(at, self);
        self->kept = self->rescaled;
    }

    const size_t count = rows->count;
    for (size_t i = 0; i < count; i += VS_LANES)
        vs_store(self->risk + i, vs_load(rows->weight + i) * vs_exp(vs_load(at->predictor + i)));
    if (sets->has_ties)
        pool_ties(rows, self->risk, NULL, self->mean_risk);
    at->loss = sum_denominators(at, self);
    sum_hazards(at, self);
    return VS_OK;
}

static vs_status reserve_distances(const vs_evaluation *at, scratch *self, size_t columns)
{
    if (columns <= self->room)
        return VS_OK;
    const vs_risk_sets *sets = at->rows->own;
    const size_t rows = at->rows->count;
    const size_t room = columns + columns / 4;
    const size_t lists = sets->has_ties ? 2 * room : room;
    vs_free(at->job, self->distances);
    vs_free(at->job, (void *)self->distance_list);
    self->distances = vs_alloc(at->job, lists, rows * sizeof(double));
    self->distance_list = VS_NEW(at->job, const double *, lists);
    VS_TRY(vs_job_status(at->job));
    self->room = room;
    for (size_t j = 0; j < lists; j++)
        self->distance_list[j] = self->distances + j * rows;
    return VS_OK;
}

static void weigh_distances(const vs_evaluation *at, const scratch *self)
{
    vs_vec before = vs_splat(1);
    for (size_t i = 0; i < at->rows->count; i += VS_LANES) {
        const vs_vec per_denominator = vs_load(self->per_denominator + i);
        const vs_vec mean_risk = vs_load(self->mean_risk + i);
        const vs_vec earlier_share =
            vs_load(self->kept + i) * per_denominator / vs_previous_rows(before, per_denominator);
        vs_store(self->between + i, mean_risk * vs_load(self->hazard + i) * earlier_share);
        before = per_denominator;
        if (self->tie_weight)
            vs_store(self->tie_weight + i, vs_load(self->risk + i) / (mean_risk + 1e-300));
    }
}

/* Each value less the mean of those before it, weighted by risk. The two columns may be one. */
static void find_distances(const scratch *self, size_t rows, const double *column,
                           double *distances)
{
    const double *kept = self->kept;
    const double *mean_risk = self->mean_risk;
    const double *per_denominator = self->per_denominator;
    vs_vec carry = {0};
    vs_vec before = {0};
    for (size_t i = 0; i < rows; i += VS_LANES) {
        const vs_vec value = vs_load(column + i);
        const vs_vec sum = vs_scan_down(vs_load(kept + i), vs_load(mean_risk + i) * value, &carry);
        const vs_vec mean = sum * vs_load(per_denominator + i);
        vs_store(distances + i, value - vs_previous_rows(before, mean));
        before = mean;
    }
}

/* Tied rows act as copies of their mean, and add their scatter about it. */
static vs_status add_information(vs_evaluation *at, vs_column_list columns, double *triangle)
{
    scratch *self = at->own;
    const size_t rows = at->rows->count;
    VS_TRY(reserve_distances(at, self, columns.count));
    weigh_distances(at, self);
    for (size_t j = 0; j < columns.count; j++) {
        const double *column = columns.values[j];
        double *distances = self->distances + j * rows;
        if (self->tie_weight) {
            double *within = distances + self->room * rows;
            pool_ties(at->rows, column, self->tie_weight, distances);
            for (size_t i = 0; i < rows; i += VS_LANES)
                vs_store(within + i, vs_load(column + i) - vs_load(distances + i));
            column = distances;
        }
        find_distances(self, rows, column, distances);
    }

    const vs_column_list between = {self->distance_list, columns.count};
    VS_TRY(VS_PER_ISA(vs_add_weighted_gram)(at->job, between, self->between, rows, triangle));
    if (!self->tie_weight)
        return VS_OK;
    const vs_column_list within = {self->distance_list + self->room, columns.count};
    return VS_PER_ISA(vs_add_weighted_gram)(at->job, within, at->curvature, rows, triangle);
}

const vs_likelihood *VS_PER_ISA(vs_cox_likelihood)(void)
{
    static const vs_likelihood COX = {.prepare = vs_prepare_risk_sets,
                                      .evaluate = evaluate,
                                      .add_information = add_information,
                                      .relative_cost = 3};
    return &COX;
}
