#include "data/reduce.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "data/scan.h"
#include "math/householder.h"
#include "math/linear.h"

/* With more columns than this, a QR of them all would cost more than sampling does. */
enum { MAX_COMPRESSED = 2048 };
/* Rows go through the QR in blocks that stay in cache, and in up to MAX_PARTS independent runs. */
enum { BLOCK_ROWS = 256, MAX_PARTS = 16, PART_DOUBLES = 1 << 18, MAX_PART_COLUMNS = 128 };

static const double LEAST_Q = 1e-20;

/* Column 0 of the working matrix is the intercept; column j + 1 is the data's column j. Centring
 * twice is what keeps collinear timestamps collinear, and the QR against the intercept is the
 * second time. */
typedef struct {
    vs_job *job;
    const vs_data *data;
    size_t width;
    double *centre, *scale; /* by the data's column; a scale is a power of 2 */
    double *raw;            /* by working column: its squared length before centring */
    double weight_scale, weight_sum;
    size_t parts;
    double *triangles, *blocks; /* one for each part, and for each worker */
} reducer;

static bool compresses(const vs_data *data)
{
    const size_t width = data->fixed + data->candidates + 2;
    return data->rows >= width && width <= MAX_COMPRESSED;
}

vs_matrix vs_reduction_space(const vs_data *data)
{
    const size_t width = data->fixed + data->candidates + 2;
    return vs_packed(NULL, compresses(data) ? width : data->rows, width);
}

static vs_status scan_weights(reducer *self)
{
    self->weight_scale = 1;
    self->weight_sum = (double)self->data->rows;
    if (!self->data->weights)
        return VS_OK;
    vs_range range;
    VS_TRY(VS_DISPATCH(self->job->isa, vs_scan_columns)(self->job, self->data->weights, 1, NULL, 0,
                                                        &range));
    if (!(range.least > 0) || !isfinite(range.mean))
        return vs_fail(self->job, "the weights must be positive and finite");
    self->weight_scale = vs_power_of_two_scale(range);
    self->weight_sum *= range.mean * self->weight_scale;
    return VS_OK;
}

static vs_status scan_group(reducer *self, size_t first, size_t count)
{
    vs_range ranges[VS_SCAN_COLUMNS];
    VS_TRY(VS_DISPATCH(self->job->isa, vs_scan_columns)(
        self->job, self->data->columns + first, count, self->data->weights,
        self->weight_scale / self->weight_sum, ranges));
    for (size_t j = 0; j < count; j++) {
        const vs_range range = ranges[j];
        if (!isfinite(range.mean))
            return vs_fail(self->job, "the data hold a value that is not finite");
        /* Clamping makes it exact for a constant. */
        self->centre[first + j] = fmin(fmax(range.mean, range.least), range.most);
        self->scale[first + j] = vs_power_of_two_scale(range);
    }
    return VS_OK;
}

/* Strided columns, which share their memory with their neighbours, are scanned in groups. */
static vs_status scan_part(void *data, size_t part, size_t worker)
{
    (void)worker;
    reducer *self = data;
    const size_t columns = self->width - 1;
    for (size_t j = 0, group = 0, count = 0; j < columns; j += count, group++) {
        count = self->data->columns[j].row_step == 1 ? 1 : vs_least(VS_SCAN_COLUMNS, columns - j);
        if (group % self->parts == part)
            VS_TRY(scan_group(self, j, count));
    }
    return VS_OK;
}

/* Fills `block` from row `first` of the data on. */
static vs_status load_block(const reducer *self, size_t first, vs_matrix block)
{
    const vs_matrix *weights = self->data->weights;
    for (size_t i = 0; i < block.rows; i++)
        block.data[i] = weights ? sqrt(*vs_at(*weights, first + i, 0) * self->weight_scale) : 1;
    for (size_t j = 0; j + 1 < self->width; j++) {
        const vs_matrix from = self->data->columns[j];
        VS_DISPATCH(self->job->isa, vs_standardise)
        (vs_at(from, first, 0), from.row_step, self->centre[j], self->scale[j], block.data,
         block.rows, vs_at(block, 0, j + 1));
        if (block.rows > BLOCK_ROWS || j % 64 == 0)
            VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}

static vs_matrix triangle_of(const reducer *self, size_t part)
{
    return vs_packed(self->triangles + part * self->width * self->width, self->width, self->width);
}

static size_t worker_doubles(const reducer *self)
{
    return vs_least(BLOCK_ROWS, self->data->rows) * self->width;
}

static vs_status compress_part(void *data, size_t part, size_t worker)
{
    const reducer *self = data;
    const size_t rows = self->data->rows;
    const size_t end = rows * (part + 1) / self->parts;
    double *work = self->blocks + worker * worker_doubles(self);
    for (size_t first = rows * part / self->parts; first < end; first += BLOCK_ROWS) {
        const vs_matrix block = vs_packed(work, vs_least(BLOCK_ROWS, end - first), self->width);
        VS_TRY(load_block(self, first, block));
        VS_TRY(vs_absorb_rows(self->job, triangle_of(self, part), block));
        vs_set_progress(self->job, (double)first / (double)rows);
    }
    return VS_OK;
}

static vs_status compress(reducer *self, vs_matrix space)
{
    const size_t square = self->width * self->width;
    self->parts = self->width <= MAX_PART_COLUMNS ? self->parts : 1;
    self->triangles = vs_alloc(self->job, self->parts, square * sizeof(double));
    self->blocks =
        VS_NEW(self->job, double, vs_least(self->parts, self->job->threads) * worker_doubles(self));
    VS_TRY(vs_job_status(self->job));
    VS_TRY(vs_parallel(self->job, self->parts, compress_part, self));
    for (size_t part = 1; part < self->parts; part++)
        VS_TRY(vs_absorb_rows(self->job, triangle_of(self, 0), triangle_of(self, part)));
    memcpy(space.data, self->triangles, square * sizeof(double));
    vs_free(self->job, self->triangles);
    return VS_OK;
}

/* The squared rounding error in what is left of working column j once the k0 columns of the null
 * model are projected out. raw[j] is a column's squared length before centring. */
static double rounding_left(vs_matrix space, size_t k0, const double *raw, size_t j, double *beta)
{
    double sum = raw[j];
    if (k0 > 1) {
        memcpy(beta, vs_at(space, 0, j), k0 * sizeof *beta);
        vs_back_substitute(space, k0, beta);
        for (size_t i = 1; i < k0; i++)
            sum += beta[i] * beta[i] * raw[i];
    }
    return DBL_EPSILON * DBL_EPSILON * sum;
}

static bool anything_left(vs_matrix space, size_t k0, size_t j, double rounding)
{
    const double centred = vs_square_below(space, 1, j);
    return centred > 0 &&
           vs_square_below(space, k0, j) > centred * vs_singular_below(rounding / centred);
}

/* Triangularises the null model's columns, which end up side by side at the left. */
static vs_status project_null_model(const reducer *self, vs_matrix space, double *raw, double *beta,
                                    vs_reduction *result)
{
    VS_TRY(vs_reflect(self->job, space, 0, 0));
    result->k0 = 1;
    for (size_t j = 1; j <= self->data->fixed; j++) {
        const size_t k0 = result->k0;
        if (!anything_left(space, k0, j, rounding_left(space, k0, raw, j, beta)))
            continue;
        VS_TRY(vs_reflect(self->job, space, k0, j));
        memmove(vs_at(space, 0, k0), vs_at(space, 0, j), space.rows * sizeof(double));
        raw[k0] = raw[j];
        result->kept_fixed[k0 - 1] = j - 1;
        result->k0++;
    }
    return VS_OK;
}

/* What one unit of working column j is, in the data's own units. */
static double unit_of(const reducer *self, size_t j)
{
    return 1 / sqrt(self->weight_scale) / (j > 0 ? self->scale[j - 1] : 1);
}

static void copy_top(vs_matrix space, size_t j, double unit, vs_matrix to, size_t column)
{
    for (size_t i = 0; i < to.rows; i++)
        *vs_at(to, i, column) = *vs_at(space, i, j) * unit;
}

/* Splits the working matrix into the parts of the result. `rounding` gets that of z's columns. */
static vs_status split(const reducer *self, vs_matrix space, const double *raw, double *beta,
                       double *rounding, vs_reduction *result)
{
    const size_t k0 = result->k0;
    const size_t first = self->data->fixed + 1;
    const size_t count = self->data->candidates + 1;
    result->null_factor = vs_packed(VS_NEW(self->job, double, k0 *k0), k0, k0);
    result->projection = vs_packed(VS_NEW(self->job, double, k0 *count), k0, count);
    result->z = vs_packed(space.data, space.rows - k0, count);
    VS_TRY(vs_job_status(self->job));
    for (size_t j = 0; j < k0; j++)
        copy_top(space, j, unit_of(self, j > 0 ? result->kept_fixed[j - 1] + 1 : 0),
                 result->null_factor, j);
    for (size_t j = 0; j < count; j++) {
        const double error = rounding_left(space, k0, raw, first + j, beta);
        copy_top(space, first + j, unit_of(self, first + j), result->projection, j);
        if (anything_left(space, k0, first + j, error)) {
            result->length[j] = sqrt(vs_square_below(space, k0, first + j));
            rounding[j] = error / result->length[j] / result->length[j];
        }
        VS_TRY(vs_poll(self->job));
    }
    /* z overwrites the null model's columns, and never one that is still to be read. */
    for (size_t j = 0; j < count; j++) {
        const double *from = vs_at(space, k0, first + j);
        const double factor = result->length[j] > 0 ? 1 / result->length[j] : 0;
        double *to = vs_at(result->z, 0, j);
        for (size_t i = 0; i < result->z.rows; i++)
            to[i] = from[i] * factor;
        result->length[j] *= unit_of(self, first + j);
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}

static vs_status start(vs_job *job, const vs_data *data, vs_matrix space, reducer *self)
{
    const size_t width = space.columns;
    *self = (reducer){.job = job,
                      .data = data,
                      .width = width,
                      .centre = VS_NEW(job, double, width),
                      .scale = VS_NEW(job, double, width),
                      .raw = VS_NEW(job, double, width),
                      .parts = vs_least(MAX_PARTS, 1 + data->rows * width / PART_DOUBLES)};
    VS_TRY(vs_job_status(job));
    if (data->rows == 0 || space.rows > INT_MAX || width > INT_MAX)
        return vs_fail(job, "the data must have from 1 to %d rows and columns", INT_MAX);
    return VS_OK;
}

/* From the filled working matrix to the result. */
static vs_status finish(const reducer *self, vs_matrix space, vs_rank_rule rule,
                        vs_reduction *result)
{
    vs_job *job = self->job;
    const size_t p = self->data->candidates;
    *result = (vs_reduction){.centre = self->centre,
                             .length = VS_NEW(job, double, p + 1),
                             .kept_fixed = VS_NEW(job, size_t, self->data->fixed)};
    double *beta = VS_NEW(job, double, self->width);
    double *rounding = VS_NEW(job, double, p + 1);
    VS_TRY(vs_job_status(job));
    VS_TRY(project_null_model(self, space, self->raw, beta, result));
    VS_TRY(split(self, space, self->raw, beta, rounding, result));
    result->q_floor = fmax(LEAST_Q, 16 * rounding[p]);
    const vs_matrix candidates = vs_packed(result->z.data, result->z.rows, p);
    return vs_settle_rank(job, candidates, rounding, rule, &result->rank);
}

vs_status vs_reduce(vs_job *job, const vs_data *data, vs_matrix space, vs_reduction *result)
{
    reducer self;
    VS_TRY(start(job, data, space, &self));
    VS_TRY(scan_weights(&self));
    VS_TRY(vs_parallel(job, self.parts, scan_part, &self));
    VS_TRY(compresses(data) ? compress(&self, space) : load_block(&self, 0, space));
    for (size_t j = 1; j < self.width; j++) {
        const double absorbed = data->absorbed_spread ? data->absorbed_spread[j - 1] : 0;
        const double offset = hypot(self.centre[j - 1], absorbed) * self.scale[j - 1];
        self.raw[j] = vs_square_below(space, 0, j) + self.weight_sum * offset * offset;
        VS_TRY(vs_poll(job));
    }
    return finish(&self, space, compresses(data) ? VS_RANK_LISTED : VS_RANK_UNLISTED, result);
}

/* The intercept has the first row to itself, since a root is centred already. */
vs_status vs_reduce_root(vs_job *job, const vs_data *root, vs_root_origin origin, vs_matrix space,
                         vs_reduction *result)
{
    reducer self;
    VS_TRY(start(job, root, space, &self));
    VS_TRY(scan_weights(&self));
    VS_TRY(vs_parallel(job, self.parts, scan_part, &self));
    memset(space.data, 0, space.rows * sizeof(double));
    space.data[0] = sqrt((double)origin.n);
    for (size_t j = 1; j < self.width; j++) {
        self.centre[j - 1] = origin.centre[j - 1];
        *vs_at(space, 0, j) = 0;
        for (size_t i = 0; i < root->rows; i++)
            *vs_at(space, i + 1, j) = *vs_at(root->columns[j - 1], i, 0) * self.scale[j - 1];
        self.raw[j] = vs_square_below(space, 0, j) * origin.rounding / (DBL_EPSILON * DBL_EPSILON);
        VS_TRY(vs_poll(job));
    }
    VS_TRY(finish(&self, space, origin.rank, result));
    result->q_floor = fmax(result->q_floor, origin.q_floor);
    return VS_OK;
}
