/* From lists of columns to triangles, by modified Gram-Schmidt, whose triangle is as accurate as
 * Householder's. Here vectors run along one model's columns, so the cost is per model. */
#include "family/fbf/lanes.h"

/* Keeps singular models from dividing by zero, far below any pivot that counts. */
static const double LEAST_PIVOT = 1e-44;

/* A step over more vs_vecs than this dwarfs a poll. */
enum { LONG_STEP = 1024 };

/* `count` vectors of `length` vs_vecs each, padded with zeros. */
typedef struct {
    vs_vec *values;
    size_t count, length;
} panel;

static vs_status start_panel(vs_fbf_lanes *lanes, size_t count, size_t doubles, panel *made)
{
    const size_t length = (doubles + VS_LANES - 1) / VS_LANES;
    const size_t size = count * length;
    if (size > lanes->panel_room) {
        vs_free(lanes->job, lanes->panel);
        lanes->panel = VS_NEW(lanes->job, vs_vec, size + size / 2);
        lanes->panel_room = lanes->panel ? size + size / 2 : 0;
    }
    if (!lanes->panel)
        return VS_NO_MEMORY;
    *made = (panel){lanes->panel, count, length};
    for (size_t i = 1; i <= count; i++)
        lanes->panel[i * length - 1] = vs_splat(0);
    return VS_OK;
}

/* Sums by halves, which is shorter to wait for than vs_sum. */
VS_INLINE double dot(const vs_vec *a, const vs_vec *b, size_t length)
{
    vs_vec sum = {0};
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
#if VS_LANES == 8
    sum += __builtin_shufflevector(sum, sum, 4, 5, 6, 7, 0, 1, 2, 3);
    sum += __builtin_shufflevector(sum, sum, 2, 3, 0, 1, 4, 5, 6, 7);
#elif VS_LANES == 4
    sum += __builtin_shufflevector(sum, sum, 2, 3, 0, 1);
#endif
    return sum[0] + sum[1];
}

/* Takes each vector, from the last down, out of those before it. Vector i has position first + i.
 */
static vs_status orthogonalise(vs_fbf_lanes *lanes, panel p, size_t first)
{
    for (size_t i = p.count; i-- > 0;) {
        const vs_vec *own = p.values + i * p.length;
        double *row = (double *)(lanes->triangle + vs_lower_row(first + i) + first) + lanes->used;
        const double square = dot(own, own, p.length);
        const double pivot = square > LEAST_PIVOT ? square : LEAST_PIVOT;
        const double inverse = 1 / pivot;
        row[i * VS_LANES] = pivot;
        for (size_t j = i; j-- > 0;) {
            vs_vec *other = p.values + j * p.length;
            const double multiplier = row[j * VS_LANES] = dot(own, other, p.length) * inverse;
            for (size_t m = 0; m < p.length; m++)
                other[m] -= multiplier * own[m];
        }
        if (i * p.length > LONG_STEP)
            VS_TRY(vs_poll(lanes->job));
    }
    return VS_OK;
}

static vs_status take_unsaturated(vs_fbf_lanes *lanes, const size_t *columns, size_t k)
{
    const vs_matrix z = lanes->data.z;
    panel p;
    VS_TRY(start_panel(lanes, k + 1, z.rows, &p));
    for (size_t i = 0; i <= k; i++)
        memcpy(p.values + i * p.length, vs_at(z, 0, i > 0 ? columns[i - 1] : z.columns - 1),
               z.rows * sizeof(double));
    VS_TRY(orthogonalise(lanes, p, 0));
    for (size_t i = 1; i <= k; i++)
        if (lanes->triangle[vs_lower_row(i) + i][lanes->used] <=
            lanes->data.min_pivot[columns[i - 1]])
            return VS_OK;
    lanes->k[lanes->used++] = k;
    return VS_OK;
}

/* |b|^2 = y' (X X')^-1 y. The response has no multipliers here, and `y` is scratch. */
static double shortest_square(vs_fbf_lanes *lanes, double *y)
{
    const vs_matrix z = lanes->data.z;
    memcpy(y, vs_at(z, 0, z.columns - 1), z.rows * sizeof *y);
    double square = 0;
    for (size_t i = z.rows; i > 0; i--) {
        double *row = (double *)(lanes->triangle + vs_lower_row(i)) + lanes->used;
        const double own = y[i - 1];
        square += own * own / row[i * VS_LANES];
        row[0] = 0;
        for (size_t j = 1; j < i; j++)
            y[j - 1] -= row[j * VS_LANES] * own;
    }
    return square;
}

/* Row i of z has position i + 1. */
static vs_status take_saturated(vs_fbf_lanes *lanes, const size_t *columns, size_t k)
{
    const vs_matrix z = lanes->data.z;
    panel p;
    VS_TRY(start_panel(lanes, z.rows, k, &p));
    for (size_t j = 0; j < k; j++) {
        const double *column = vs_at(z, 0, columns[j]);
        for (size_t i = 0; i < z.rows; i++)
            ((double *)(p.values + i * p.length))[j] = column[i];
    }
    VS_TRY(orthogonalise(lanes, p, 1));
    lanes->triangle[0][lanes->used] = shortest_square(lanes, (double *)p.values);
    lanes->columns[lanes->used] = columns;
    lanes->k[lanes->used++] = k;
    return VS_OK;
}

vs_status vs_fbf_take_columns(vs_fbf_lanes *lanes, const size_t *columns, size_t k)
{
    if (vs_least(k, lanes->data.degrees) > lanes->data.z.rows)
        return VS_OK;
    VS_TRY(vs_fbf_make_room(lanes, k));
    return (k < lanes->data.degrees ? take_unsaturated : take_saturated)(lanes, columns, k);
}

vs_status VS_PER_ISA(vs_fbf_score_in_lanes)(vs_fbf *self, size_t count,
                                            const size_t *const *columns, const size_t *k,
                                            double *log_bf)
{
    if (!self->lanes)
        self->lanes = VS_NEW(self->job, vs_fbf_lanes, 1);
    VS_TRY(vs_job_status(self->job));
    vs_fbf_lanes *lanes = self->lanes;
    lanes->job = self->job;
    lanes->data = vs_fbf_data_of(self->problem);
    for (size_t next = 0; next < count;) {
        size_t model_in[VS_LANES] = {0};
        for (lanes->used = 0; next < count && lanes->used < VS_LANES; next++) {
            model_in[lanes->used] = next;
            log_bf[next] = -INFINITY;
            VS_TRY(vs_fbf_take_columns(lanes, columns[next], k[next]));
        }
        if (lanes->used > 0)
            VS_TRY(vs_fbf_score_lanes(lanes));
        for (size_t lane = 0; lane < lanes->used; lane++)
            log_bf[model_in[lane]] = lanes->log_bf[lane];
        if (next < count)
            VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}
