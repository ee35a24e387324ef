/* Upper bounds on the Bayes factors below a node.
 *
 * No model below a node has a Q under that of its largest, which bounds each one. Where the design
 * is well conditioned a bound on their sum is far tighter: adding a set of columns lowers Q by at
 * most the sum of their squared products with the residual, over the least eigenvalue of Z'Z; and
 * log B, being convex in Q, lies under its chord. That bound is a product over terms, so its sum
 * over all sets of j terms is an elementary symmetric polynomial. */
#include "family/gaussian/scratch.h"
#include "prior/bf_lookup.h"

static const double LARGEST_EXPONENT = 650;

/* The bound on sums, for a model and the nodes that follow it by exclusions alone. */
typedef struct {
    bool usable;
    double *log_bf; /* by added terms, at the model's own Q */
    double *sums;   /* [m * stride + j]: over the sets of j among the m terms left */
} chord_bound;

typedef struct vs_bound_scratch {
    vs_bf_lanes *rows;   /* rows[c] serves c, c + 1, ... columns; unset until first used */
    chord_bound *chords; /* by size */
    double *by_columns, *products, *exponents;
} bound_scratch;

static vs_status start(vs_gaussian *self, size_t stride)
{
    self->bounding = VS_NEW(self->job, bound_scratch, 1);
    VS_TRY(vs_job_status(self->job));
    *self->bounding = (bound_scratch){.rows = VS_NEW(self->job, vs_bf_lanes, stride),
                                      .chords = VS_NEW(self->job, chord_bound, stride),
                                      .by_columns = VS_NEW(self->job, double, stride),
                                      .products = VS_NEW(self->job, double, stride),
                                      .exponents = VS_NEW(self->job, double, stride)};
    return vs_job_status(self->job);
}

static const vs_bf_lanes *rows_from(vs_gaussian *self, size_t columns)
{
    vs_bf_lanes *lanes = &self->bounding->rows[columns];
    if (lanes->row[VS_LANES - 1])
        return lanes;
    for (int lane = 0; lane < VS_LANES; lane++) {
        const vs_bf_row *row = vs_bf_table_row(&self->table, columns + (size_t)lane);
        if (!row)
            return NULL;
        vs_set_bf_lane(lanes, lane, row);
    }
    return lanes;
}

/* The largest log B at this Q, for each number of added terms. */
static vs_status log_bf_by_terms(vs_gaussian *self, const vs_node *node,
                                 const vs_subtree_bounds *bounds, double q, double *log_bf)
{
    const size_t columns = node->free_columns;
    const bool has_wide_terms = columns > node->free_terms;
    double *by_columns = has_wide_terms ? self->bounding->by_columns : log_bf;
    for (size_t c = 0; c <= columns; c += VS_LANES) {
        const vs_bf_lanes *lanes = rows_from(self, node->columns + c);
        if (!lanes)
            return vs_job_status(self->job);
        vs_store(by_columns + c, vs_bf_lookup(&self->table, lanes, vs_splat(q)));
    }
    if (has_wide_terms)
        vs_bound_by_terms(node, bounds, by_columns, log_bf);
    return VS_OK;
}

/* The product of each free column with the residual, by position; the residual's own is its Q. */
static void residual_products(const vs_node *node, double *products)
{
    for (size_t j = 0; j <= node->free_columns; j += VS_LANES) {
        vs_vec sum = {0};
        for (size_t i = j + 1; i <= node->free_columns; i++) {
            const double *row = node->free.rows + vs_row_start(i);
            sum += node->free.pivots[i] * row[0] * vs_load(row + j);
        }
        vs_store(products + j, sum);
    }
    products[0] += node->free.pivots[0];
    for (size_t i = 1; i <= node->free_columns; i++)
        products[i] += node->free.pivots[i] * node->free.rows[vs_row_start(i)];
}

/* The log of the factor by which each free term can raise a weight. False if they are too large. */
static bool term_exponents(const vs_gaussian *self, const vs_node *node, double slope,
                           double *exponents)
{
    const double *product = self->bounding->products + 1;
    double total = 0;
    for (size_t i = 0; i < node->free_terms; i++) {
        const size_t term = node->free.terms[i];
        double gain = 0;
        for (size_t width = vs_term_width(self->problem, term); width > 0; width--, product++)
            gain += *product * *product;
        exponents[i] = gain * slope - vs_term_cost(self->problem, term);
        total += fabs(exponents[i]) + M_LN2;
    }
    return total < LARGEST_EXPONENT;
}

static void symmetric_sums(double *exponents, size_t count, size_t stride, double *sums)
{
    for (size_t i = 0; i < count; i += VS_LANES)
        vs_store(exponents + i, vs_exp(vs_load(exponents + i)));
    sums[0] = 1;
    for (size_t m = 0; m < count; m++, sums += stride) {
        sums[stride] = 1;
        for (size_t j = 0; j <= m; j += VS_LANES)
            vs_store(sums + stride + j + 1,
                     vs_load(sums + j + 1) + exponents[m] * vs_load(sums + j));
    }
}

static void fill_sums(const chord_bound *chord, const vs_node *node, vs_subtree_bounds *bounds)
{
    bounds->has_sum = chord->usable;
    if (!chord->usable)
        return;
    const double *sums = chord->sums + node->free_terms * bounds->stride;
    for (size_t j = 0; j <= node->free_terms; j += VS_LANES) {
        const vs_vec sum = vs_max(vs_load(sums + j), vs_splat(1e-300));
        vs_store(bounds->log_sum + j, vs_load(chord->log_bf + j) + vs_log(sum));
    }
}

vs_status VS_PER_ISA(vs_gaussian_bound)(void *scratch, const vs_tree *tree, const vs_node *node,
                                        vs_subtree_bounds *bounds)
{
    (void)tree;
    vs_gaussian *self = scratch;
    if (!self->bounding)
        VS_TRY(start(self, bounds->stride));
    VS_TRY(log_bf_by_terms(self, node, bounds, node->free.pivots[0], bounds->log_largest));

    chord_bound *chord = &self->bounding->chords[node->size];
    if (node->new_model)
        chord->usable = false;
    fill_sums(chord, node, bounds);
    return VS_OK;
}

void VS_PER_ISA(vs_gaussian_sharpen)(void *scratch, const vs_node *node, vs_subtree_bounds *bounds)
{
    vs_gaussian *self = scratch;
    const bound_scratch *work = self->bounding;
    chord_bound *chord = &work->chords[node->size];
    if (!chord->sums) {
        chord->log_bf = VS_NEW(self->job, double, bounds->stride);
        chord->sums =
            vs_alloc(self->job, self->problem->terms + 1, bounds->stride * sizeof(double));
    }
    residual_products(node, work->products);
    const double own_q = work->products[0];
    const double least_q = node->free.pivots[0];

    /* The chord needs a span that rounding and the floor on Q leave alone. */
    const bool has_span =
        least_q >= 1e6 * self->problem->q_floor && own_q - least_q >= 1e-6 * own_q;
    if (!has_span || vs_job_status(self->job) != VS_OK ||
        log_bf_by_terms(self, node, bounds, own_q, chord->log_bf) != VS_OK)
        return;

    double rise = 0;
    for (size_t j = 1; j <= node->free_terms; j++)
        if (bounds->log_largest[j] - chord->log_bf[j] > rise)
            rise = bounds->log_largest[j] - chord->log_bf[j];
    const double slope = (rise + 1e-9) / (own_q - least_q) / bounds->least_eigenvalue;
    chord->usable = term_exponents(self, node, slope, work->exponents);
    if (chord->usable)
        symmetric_sums(work->exponents, node->free_terms, bounds->stride, chord->sums);
    fill_sums(chord, node, bounds);
}
