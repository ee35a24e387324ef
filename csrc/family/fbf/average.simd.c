/* The second pass under FBF: each model's posterior (family/fbf/fbf.h), from the inverse that
 * scoring leaves in its lane. No singular vectors are needed. */
#include "family/average.h"
#include "family/degrees.h"
#include "family/fbf/queues.h"
#include "math/chebyshev.h"
/* E(t) and E(t^2) are tabulated on each unit of log(1 + A / Q), which the floor on Q bounds. */
enum { POWERS = 2, PIECES = 47 };
_Static_assert((int)VS_CHEBYSHEV_TERMS == (int)VS_INTEGRALS, "one integration gives one piece");

typedef struct {
    bool built;
    double series[POWERS][VS_CHEBYSHEV_TERMS];
} piece;

typedef struct {
    vs_fbf_queues queues;
    piece **pieces; /* by k; NULL until needed */
    vs_vec *memory;
    size_t room;
    vs_model_moments moments;
} kernel;

/* Within each model of a batch. Element (i, j) of the covariance at a given t is the product of
 * rows i of `left` and j of `right`, plus `spherical` on the diagonal. */
typedef struct {
    size_t k, order; /* the rows of left and right, and their length */
    vs_vec t, t_squared;
    vs_vec variance, shrunk_variance; /* E(sigma^2) and s_min^2 E(t sigma^2) */
    vs_vec spherical;
    vs_vec *left, *right;
    vs_vec *slopes, *pulled; /* b, and s_min^2 V b */
    vs_vec *covariance;      /* its lower triangle, by rows */
    vs_vec *spare;           /* 2 `order` */
} posterior;

static const piece *piece_at(const vs_averager *averager, size_t k, size_t index)
{
    const vs_problem *problem = averager->pass.problem;
    piece **pieces = &((kernel *)averager->pass.kernel)->pieces[k];
    *pieces = *pieces ? *pieces : VS_NEW(averager->pass.job, piece, PIECES);
    piece *own = *pieces ? *pieces + index : NULL;
    if (!own || own->built)
        return own;
    for (int power = 1; power <= POWERS; power++) {
        double ratios[VS_INTEGRALS];
        double powers[VS_INTEGRALS];
        double means[VS_INTEGRALS];
        for (int i = 0; i < VS_INTEGRALS; i++) {
            ratios[i] = exp((double)index + (1 + vs_chebyshev_node(i)) / 2);
            powers[i] = power;
        }
        VS_PER_ISA(vs_fbf_t_powers)(problem->n - problem->k0, k, ratios, powers, means);
        vs_chebyshev_fit(means, own->series[power - 1]);
    }
    own->built = true;
    return own;
}

static vs_status look_up_t(const vs_averager *averager, const vs_fbf_lanes *lanes, posterior *own)
{
    const vs_vec ratio = 1 + lanes->least * lanes->slope_square / lanes->q;
    vs_vec x = vs_log(vs_min(vs_max(ratio, vs_splat(1)), vs_splat(2e20)));
    vs_vec series[POWERS][VS_CHEBYSHEV_TERMS] = {0};
    for (size_t lane = 0; lane < lanes->used; lane++) {
        const size_t index = (size_t)x[lane];
        const piece *found = piece_at(averager, lanes->k[lane], index);
        if (!found)
            return VS_NO_MEMORY;
        x[lane] = 2 * (x[lane] - (double)index) - 1;
        for (size_t power = 0; power < POWERS; power++)
            for (size_t i = 0; i < VS_CHEBYSHEV_TERMS; i++)
                series[power][i][lane] = found->series[power][i];
    }
    VS_CHEBYSHEV_SUM(vs_vec, series[0], x, own->t);
    VS_CHEBYSHEV_SUM(vs_vec, series[1], x, own->t_squared);
    return VS_OK;
}

VS_INLINE vs_vec dot(const vs_vec *a, const vs_vec *b, size_t count)
{
    vs_vec sum = {0};
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The covariance is V (sigma^2 I - t sigma^2 s_min^2 V). */
static void factor_unsaturated(const vs_fbf_lanes *lanes, posterior *own)
{
    const size_t k = own->k;
    const vs_vec *next = lanes->inverse;
    for (size_t i = 0; i < k; i++) {
        for (size_t j = 0; j <= i; j++, next++) {
            own->left[i * k + j] = own->left[j * k + i] = *next;
            own->right[i * k + j] = own->right[j * k + i] = -own->shrunk_variance * *next;
        }
        own->right[i * k + i] += own->variance;
    }
    for (size_t i = 0; i < k; i++) {
        own->slopes[i] = lanes->slopes[i];
        own->pulled[i] = lanes->least * dot(own->left + i * k, lanes->slopes, k);
    }
}

/* With W = (X X')^-1 and C = W X: b = C'y, V = C'C, V b = C'W y, V^2 = C'W C, and the projection on
 * the null space is I - C'X. There the variance is E(g sigma^2) / s_min^2, and as g t = 1 - t has
 * the mean of t, that is E(sigma^2) / s_min^2. */
static vs_status factor_saturated(const vs_fbf_lanes *lanes, posterior *own)
{
    const vs_matrix z = lanes->data.z;
    const size_t order = own->order;
    vs_vec *y = own->spare;
    vs_vec *product = y + order;
    for (size_t i = 0; i < order; i++)
        y[i] = vs_splat(*vs_at(z, i, z.columns - 1));
    own->spherical = own->variance / lanes->least;
    for (size_t j = 0; j < own->k; j++) {
        vs_vec *c = own->left + j * order;
        vs_vec *x = own->right + j * order;
        memset(x, 0, order * sizeof *x);
        for (size_t lane = 0; lane < lanes->used; lane++)
            for (size_t i = 0; j < lanes->k[lane] && i < order; i++)
                x[i][lane] = *vs_at(z, i, lanes->columns[lane][j]);
        vs_multiply_symmetric(lanes->inverse, order, x, c);
        vs_multiply_symmetric(lanes->inverse, order, c, product);
        own->slopes[j] = dot(c, y, order);
        own->pulled[j] = lanes->least * dot(product, y, order);
        for (size_t i = 0; i < order; i++)
            x[i] = own->variance * c[i] - own->shrunk_variance * product[i] - own->spherical * x[i];
        VS_TRY(vs_poll_at_row(lanes->job, order));
    }
    return VS_OK;
}

static vs_status lay_out(kernel *self, const vs_fbf_lanes *lanes, posterior *own)
{
    *own = (posterior){.order = lanes->order};
    for (size_t lane = 0; lane < lanes->used; lane++)
        own->k = lanes->k[lane] > own->k ? lanes->k[lane] : own->k;
    const size_t area = own->k * own->order;
    const size_t size = 2 * area + 4 * own->k + vs_lower_row(own->k);
    if (size >= self->room) {
        vs_free(lanes->job, self->memory);
        self->room = size + size / 2 + 1;
        self->memory = VS_NEW(lanes->job, vs_vec, self->room);
        VS_TRY(vs_job_status(lanes->job));
    }
    own->left = self->memory;
    own->right = own->left + area;
    own->slopes = own->right + area;
    own->pulled = own->slopes + own->k;
    own->spare = own->pulled + own->k;
    own->covariance = own->spare + 2 * own->k;
    return VS_OK;
}

static vs_status find_posterior(const vs_averager *averager, const vs_fbf_lanes *lanes,
                                posterior *own)
{
    const bool saturated = lanes->order == lanes->data.degrees;
    VS_TRY(lay_out(averager->pass.kernel, lanes, own));
    own->t = vs_splat(VS_FBF_SATURATED_T);
    own->t_squared = vs_splat(VS_FBF_SATURATED_T_SQUARED);
    if (!saturated)
        VS_TRY(look_up_t(averager, lanes, own));
    const vs_vec a = lanes->least * lanes->slope_square;
    const double per_square = vs_variance_per_square((double)lanes->data.degrees);
    own->variance = (lanes->q + a * own->t) * per_square;
    own->shrunk_variance = lanes->least * (lanes->q * own->t + a * own->t_squared) * per_square;
    if (saturated)
        VS_TRY(factor_saturated(lanes, own));
    else
        factor_unsaturated(lanes, own);

    const vs_vec t_variance = own->t_squared - own->t * own->t;
    vs_vec *next = own->covariance;
    for (size_t i = 0; i < own->k; i++) {
        for (size_t j = 0; j <= i; j++)
            *next++ = dot(own->left + i * own->order, own->right + j * own->order, own->order) +
                      t_variance * own->pulled[i] * own->pulled[j];
        next[-1] += own->spherical;
        VS_TRY(vs_poll_at_row(lanes->job, i));
    }
    return VS_OK;
}

static vs_status add_model(const vs_averager *averager, const vs_fbf_batch *batch,
                           const posterior *own, size_t lane, double probability)
{
    vs_model_moments *moments = &((kernel *)averager->pass.kernel)->moments;
    const vs_fbf_leaf *leaf = &batch->leaf[lane];
    moments->count = batch->lanes.k[lane];
    for (size_t i = 0; i < moments->count; i++) {
        moments->columns[i] = leaf->columns[i];
        moments->offsets[i] = (own->slopes[i][lane] - averager->reference[leaf->columns[i]]) -
                              own->t[lane] * own->pulled[i][lane];
    }
    moments->covariance = (const double *)own->covariance + lane;
    moments->step = VS_LANES;
    moments->variance = own->variance[lane];
    return vs_average_model(averager, (vs_model){leaf->terms, leaf->size}, probability, moments);
}

static vs_status add_batch(void *data, const vs_fbf_batch *batch)
{
    const vs_averager *averager = data;
    const double *log_prior = averager->pass.problem->log_prior;
    vs_vec log_probability = vs_splat(-INFINITY);
    for (size_t lane = 0; lane < batch->lanes.used; lane++)
        log_probability[lane] = batch->lanes.log_bf[lane] - batch->leaf[lane].cost +
                                log_prior[batch->leaf[lane].size] - averager->log_evidence;
    const vs_vec probability = vs_exp(vs_min(vs_splat(1), log_probability));
    if (!vs_any(probability > 0))
        return VS_OK;
    posterior own;
    VS_TRY(find_posterior(averager, &batch->lanes, &own));
    for (size_t lane = 0; lane < batch->lanes.used; lane++)
        if (probability[lane] > 0)
            VS_TRY(add_model(averager, batch, &own, lane, probability[lane]));
    return VS_OK;
}

static vs_status start(vs_averager *averager)
{
    vs_job *job = averager->pass.job;
    const size_t side = averager->pass.problem->z.columns;
    kernel *self = averager->pass.kernel = VS_NEW(job, kernel, 1);
    VS_TRY(vs_job_status(job));
    self->pieces = VS_NEW(job, piece *, side);
    VS_TRY(vs_model_moments_start(&averager->pass, &self->moments));
    return vs_start_fbf_queues(&averager->pass, add_batch, averager, &self->queues);
}

vs_status VS_PER_ISA(vs_fbf_average)(vs_averager *averager, const vs_tree *tree,
                                     const vs_node *stub)
{
    if (!averager->pass.kernel)
        VS_TRY(start(averager));
    return vs_queue_fbf_stub(&((kernel *)averager->pass.kernel)->queues, tree, stub);
}
