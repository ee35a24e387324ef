/* From the triangles in the lanes to their Bayes factors. */
#include "family/fbf/lanes.h"

#include <float.h>

/* So many pivots can be multiplied before their product might underflow. */
enum { PIVOTS_PER_LOG = 6 };

vs_status vs_fbf_make_room(vs_fbf_lanes *lanes, size_t k)
{
    const size_t order = vs_least(k, lanes->data.degrees);
    if (order < lanes->room)
        return VS_OK;
    const size_t room = order + order / 4 + 4;
    const size_t area = vs_lower_row(room);
    vs_vec *memory = vs_grow(lanes->job, lanes->triangle, vs_lower_row(lanes->room),
                             2 * area + 4 * room + room / VS_LANES + 1, sizeof *memory);
    if (!memory)
        return vs_job_status(lanes->job);
    lanes->room = room;
    lanes->triangle = memory;
    lanes->inverse = memory + area;
    lanes->slopes = lanes->inverse + area;
    lanes->work = lanes->slopes + room;
    lanes->log_constants = (double *)(lanes->work + 3 * room);
    return VS_OK;
}

/* Finds each lane's order, and fills the rows beyond it with those of the identity. */
static vs_vec pad(vs_fbf_lanes *lanes)
{
    vs_vec orders = {0};
    size_t lowest = SIZE_MAX;
    lanes->order = 0;
    for (size_t lane = 0; lane < VS_LANES; lane++) {
        if (lane >= lanes->used)
            lanes->k[lane] = 0;
        const size_t order = vs_least(lanes->k[lane], lanes->data.degrees);
        orders[lane] = (double)order;
        lowest = vs_least(order, lowest);
        lanes->order = order > lanes->order ? order : lanes->order;
    }
    for (size_t i = lowest + 1; i <= lanes->order; i++) {
        vs_vec *row = lanes->triangle + vs_lower_row(i);
        for (size_t j = 0; j <= i; j++)
            row[j] = vs_select(orders >= (double)i, row[j], vs_splat(j == i));
    }
    return orders;
}

static vs_vec log_determinant(const vs_fbf_lanes *lanes)
{
    vs_vec log_det = {0};
    for (size_t i = 1; i <= lanes->order;) {
        vs_vec product = vs_splat(1);
        for (const size_t last = vs_least(i + PIVOTS_PER_LOG - 1, lanes->order); i <= last; i++)
            product *= lanes->triangle[vs_lower_row(i) + i];
        log_det += vs_log(vs_max(product, vs_splat(DBL_MIN)));
    }
    return log_det;
}

/* Replaces row i's multipliers by those of L^-1, whose earlier rows are there already. */
VS_INLINE void invert_row(vs_vec *triangle, size_t i)
{
    vs_vec *row = triangle + vs_lower_row(i);
    for (size_t j = 0; j < i; j++) {
        vs_vec sum = -row[j];
        const vs_vec *above = triangle + vs_lower_row(j + 1) + j;
        for (size_t m = j + 1; m < i; above += ++m)
            sum -= row[m] * *above;
        row[j] = sum;
    }
}

/* The inverse is L^-1 D^-1 L^-T, and the slopes are the response's column of -L^-1. */
static vs_status invert(vs_fbf_lanes *lanes, vs_vec orders)
{
    vs_vec *triangle = lanes->triangle;
    vs_vec *next = lanes->inverse;
    vs_vec *scale = lanes->work;
    vs_vec *scaled = scale + lanes->order + 1;
    for (size_t i = 1; i <= lanes->order; i++) {
        invert_row(triangle, i);
        vs_vec *row = triangle + vs_lower_row(i);
        lanes->slopes[i - 1] = -row[0];
        scale[i] = vs_select(orders >= (double)i, 1 / row[i], vs_splat(0));
        row[i] = vs_splat(1);
        for (size_t m = 1; m <= i; m++)
            scaled[m] = row[m] * scale[m];
        for (size_t j = 1; j <= i; j++) {
            const vs_vec *other = triangle + vs_lower_row(j);
            vs_vec sum = {0};
            for (size_t m = 1; m <= j; m++)
                sum += scaled[m] * other[m];
            *next++ = sum;
        }
        VS_TRY(vs_poll_at_row(lanes->job, i));
    }
    return VS_OK;
}

static vs_vec log_constants(vs_fbf_lanes *lanes)
{
    vs_vec constants = {0};
    for (size_t lane = 0; lane < VS_LANES; lane++) {
        const size_t k = lanes->k[lane];
        if (k == 0 || k >= lanes->data.degrees)
            continue;
        if (lanes->log_constants[k] == 0)
            lanes->log_constants[k] = vs_fbf_log_constant(lanes->data.degrees, k);
        constants[lane] = lanes->log_constants[k];
    }
    return constants;
}

/* Eq. 8. A saturated model's |b|^2 comes in place of its Q. */
static void evaluate(vs_fbf_lanes *lanes, vs_vec orders, vs_vec given_q, vs_vec log_det)
{
    const double degrees = (double)lanes->data.degrees;
    const vs_mask saturated = orders >= degrees;
    vs_vec square = {0};
    for (size_t i = 0; i < lanes->order; i++)
        square += lanes->slopes[i] * lanes->slopes[i];
    const vs_vec q = vs_min(vs_max(given_q, vs_splat(lanes->data.q_floor)), vs_splat(1));
    lanes->q = vs_select(saturated, vs_splat(0), q);
    lanes->slope_square = vs_select(saturated, given_q, square);

    const vs_vec log_q = vs_log(vs_select(saturated, given_q, q));
    const vs_vec unsaturated = orders / 2 * vs_log(lanes->least) -
                               (orders / 2 + 0.25) * vs_log(q + lanes->least * square) -
                               ((degrees - orders) / 2 - 0.25) * log_q + log_constants(lanes);
    const vs_vec log_bf = vs_select(saturated, -degrees / 2 * log_q, unsaturated) - log_det / 2;
    /* An inverse can overflow without any small pivot; such a model is singular all the same. */
    const vs_mask finite = (lanes->least > DBL_MIN) & (lanes->slope_square < INFINITY);
    lanes->log_bf =
        vs_select(orders == 0, vs_splat(0), vs_select(finite, log_bf, vs_splat(-INFINITY)));
}

/* Were the rank below N, every column would lie within its min_pivot of a smaller space, and
 * s_min^2 would be below their sum. Only there does the rule itself have to be asked. */
static vs_status check_saturated_rank(vs_fbf_lanes *lanes, size_t lane)
{
    double doubt = 0;
    for (size_t j = 0; j < lanes->k[lane]; j++) {
        const double min_pivot = lanes->data.min_pivot[lanes->columns[lane][j]];
        const bool is_constant = min_pivot >= 1; /* and so exactly zero */
        doubt += 1e-20 + (is_constant ? 0 : 2 * min_pivot);
    }
    bool spans = lanes->least[lane] > doubt;
    if (!spans)
        VS_TRY(vs_fbf_spans_rows(lanes->job, &lanes->data, lanes->columns[lane], lanes->k[lane],
                                 &spans));
    if (!spans)
        lanes->log_bf[lane] = -INFINITY;
    return VS_OK;
}

vs_status vs_fbf_score_lanes(vs_fbf_lanes *lanes)
{
    const vs_vec orders = pad(lanes);
    const vs_vec given_q = lanes->triangle[0];
    const vs_vec log_det = log_determinant(lanes);
    VS_TRY(invert(lanes, orders));
    memcpy(lanes->triangle, lanes->inverse, vs_lower_row(lanes->order) * sizeof(vs_vec));
    vs_vec largest;
    VS_TRY(vs_largest_eigenvalue(lanes->job, lanes->triangle, lanes->order, orders, lanes->work,
                                 &largest));
    lanes->least = vs_select(orders > 0, 1 / largest, vs_splat(1));
    evaluate(lanes, orders, given_q, log_det);
    for (size_t lane = 0; lane < lanes->used; lane++)
        if (lanes->k[lane] >= lanes->data.degrees)
            VS_TRY(check_saturated_rank(lanes, lane));
    return VS_OK;
}
