#include "data/clusters/jackknife.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/threads.h"
#include "math/dense.h"
#include "math/elementwise.h"
#include "math/householder.h"
#include "math/linear.h"
#include "math/triangle.h"

/* Small clusters are read a block at a time. A larger one is first compressed to a triangle. */
enum { BLOCK_ROWS = 256, MAX_PARTS = 16, PART_DOUBLES = 1 << 18, MAX_PART_COLUMNS = 128 };

/* Scattered rows come faster if many are fetched from one column at a time, stretch by stretch. */
enum { STAGE_DOUBLES = 1 << 22, NEAR_ROWS = 8, STRETCHES = 4096, PREFETCHED = 256 };

/* Below this leverage, the inverse of I - A'A is its power series, to SERIES_TOLERANCE. Leverages
 * add up to the number of columns, so few clusters have more. */
static const double LOW_LEVERAGE = 0.25;
static const double SERIES_TOLERANCE = 1e-4;

/* Added to I - AA', whose eigenvalues are 0 along lone directions. */
static const double LEAST_RIDGE = 1e-10;
static const double LONE_PIVOT = 1e-6;

typedef struct {
    uint32_t row;   /* of the data */
    uint32_t place; /* in the stage */
} move;

typedef struct {
    double *raw;      /* a block of rows */
    double *whitened; /* its rows of Q and their residuals, as columns */
    double *changes;
    double *triangle; /* of a large cluster */
    double *inner;    /* I - AA', and then its factor */
    double *vector;
    vs_matrix stage; /* if the rows are scattered: the grouped rows from `first_staged` on */
    size_t first_staged;
    move *moves;
} scratch;

typedef struct {
    vs_job *job;
    const vs_full_model *model;
    size_t width;      /* k0 + rank */
    size_t block_rows; /* at least width + 1 */
    size_t stage_rows; /* or 0 */
    size_t *rows;      /* cluster after cluster */
    size_t *first_row; /* by cluster, and one more */
    size_t parts;
    size_t first_cluster[MAX_PARTS + 1];
    vs_jackknife sums[MAX_PARTS];
    scratch *scratches;
} jackknife;

/* A counting sort. The rows of no cluster come first, and are passed over. */
static vs_status group_rows(jackknife *self, vs_clusters clusters)
{
    const size_t rows = self->model->rows;
    size_t *next = VS_NEW(self->job, size_t, clusters.count + 2);
    self->first_row = next; /* which it is once every row is placed */
    self->rows = VS_NEW(self->job, size_t, rows);
    VS_TRY(vs_job_status(self->job));
    for (size_t i = 0; i < rows; i++) {
        const double code = *vs_at(clusters.codes, i, 0);
        if (!(code >= 0 && code <= (double)clusters.count))
            return vs_fail(self->job, "the clusters are damaged");
        next[(size_t)code + 1]++;
    }
    for (size_t code = 1; code <= clusters.count; code++)
        next[code] += next[code - 1];
    VS_TRY(vs_poll(self->job));
    for (size_t i = 0; i < rows; i++)
        self->rows[next[(size_t)*vs_at(clusters.codes, i, 0)]++] = i;
    return vs_poll(self->job);
}

/* A counting sort of some rows by the stretch of the data that they lie in. */
static void plan_moves(const jackknife *self, const size_t *rows, size_t count, move *moves)
{
    size_t shift = 0;
    while (self->model->rows >> shift >= STRETCHES)
        shift++;
    size_t next[STRETCHES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(rows[i] >> shift) + 1]++;
    for (size_t stretch = 1; stretch < STRETCHES; stretch++)
        next[stretch] += next[stretch - 1];
    for (size_t i = 0; i < count; i++)
        moves[next[rows[i] >> shift]++] = (move){(uint32_t)rows[i], (uint32_t)i};
}

/* Fills the stage with the grouped rows from `first` on, as they are. */
static void fill_stage(const jackknife *self, size_t first, scratch *work)
{
    const size_t count = vs_least(self->stage_rows, self->model->rows - first);
    const move *moves = work->moves;
    work->stage = vs_packed(work->stage.data, count, self->width);
    work->first_staged = first;
    plan_moves(self, self->rows + first, count, work->moves);
    for (size_t j = 0; j < self->width; j++) {
        const vs_matrix from = self->model->columns[j];
        double *to = vs_at(work->stage, 0, j);
        memset(to, 0, count * sizeof(double)); /* brings it into the cache, in order */
        for (size_t i = 0; i < count; i++) {
            if (i + PREFETCHED < count)
                __builtin_prefetch(vs_at(from, moves[i + PREFETCHED].row, 0));
            to[moves[i].place] = *vs_at(from, moves[i].row, 0);
        }
    }
}

/* Fills `block` with the grouped rows from `first` on, centred and weighted. */
static void load_rows(const jackknife *self, size_t first, scratch *work, vs_matrix block)
{
    const vs_full_model *model = self->model;
    const size_t *rows = self->rows + first;
    const bool is_staged = self->stage_rows > 0;
    if (is_staged &&
        (first < work->first_staged || first + block.rows > work->first_staged + work->stage.rows))
        fill_stage(self, first, work);
    for (size_t i = 0; i < block.rows; i++)
        block.data[i] = model->weights ? sqrt(*vs_at(*model->weights, rows[i], 0)) : 1;
    for (size_t j = 0; j < self->width; j++) {
        const vs_matrix from = model->columns[j];
        const double centre = model->centre[j];
        double *to = vs_at(block, 0, j + 1);
        if (is_staged) {
            const double *staged = vs_at(work->stage, first - work->first_staged, j);
            const size_t ahead = j + 1 < self->width ? work->stage.rows : 0; /* the next column */
            for (size_t i = 0; i < block.rows; i++) {
                __builtin_prefetch(staged + ahead + i);
                to[i] = (staged[i] - centre) * block.data[i];
            }
        } else {
            for (size_t i = 0; i < block.rows; i++)
                to[i] = (*vs_at(from, rows[i], 0) - centre) * block.data[i];
        }
    }
}

/* Whether few rows lie near the one before them, or near their like in the cluster before. */
static bool are_scattered(const jackknife *self, size_t clusters)
{
    size_t near = 0;
    for (size_t cluster = 1; cluster < clusters; cluster++) {
        const size_t earlier = self->first_row[cluster] - self->first_row[cluster - 1];
        for (size_t i = self->first_row[cluster]; i < self->first_row[cluster + 1]; i++)
            near += i > 0 && (self->rows[i] - self->rows[i - 1] < NEAR_ROWS ||
                              self->rows[i] - self->rows[i - earlier] < NEAR_ROWS);
    }
    return 4 * near < self->model->rows - self->first_row[1];
}

static vs_matrix whiten(const jackknife *self, vs_matrix block, double *memory)
{
    const vs_matrix whitened = vs_packed(memory, self->width + 1, block.rows);
    memset(memory, 0, whitened.rows * whitened.columns * sizeof(double));
    VS_DISPATCH(self->job->isa, vs_add_product)
    (1, vs_transposed(self->model->whitening), vs_transposed(block), whitened);
    return whitened;
}

/* `cluster` holds A' above the residuals. The change is A'(e + AA'(e + AA'(e + ...))). */
static void sum_series(const jackknife *self, vs_matrix cluster, double leverage, double *vector,
                       vs_matrix change)
{
    const vs_isa isa = self->job->isa;
    const vs_matrix transposed = vs_part(cluster, 0, 0, self->width, cluster.columns);
    const vs_matrix residuals = vs_transposed(vs_part(cluster, self->width, 0, 1, cluster.columns));
    const vs_matrix sum = vs_packed(vector, cluster.columns, 1);
    VS_DISPATCH(isa, vs_add_product)(1, transposed, residuals, change);
    double error = leverage;
    while (error > SERIES_TOLERANCE) {
        for (size_t i = 0; i < sum.rows; i++)
            vector[i] = *vs_at(residuals, i, 0);
        VS_DISPATCH(isa, vs_add_cross_product)(1, transposed, change, sum);
        memset(change.data, 0, change.rows * sizeof(double));
        VS_DISPATCH(isa, vs_add_product)(1, transposed, sum, change);
        error *= leverage;
    }
}

/* Cholesky's factor of I - AA' and the least ridge that rounding allows, which is returned. */
static double factor_inner(const jackknife *self, vs_matrix transposed, vs_matrix inner)
{
    double ridge = LEAST_RIDGE;
    while (ridge < 1) {
        memset(inner.data, 0, inner.rows * inner.rows * sizeof(double));
        for (size_t i = 0; i < inner.rows; i++)
            *vs_at(inner, i, i) = 1 + ridge;
        VS_DISPATCH(self->job->isa, vs_add_cross_product)(-1, transposed, transposed, inner);
        if (vs_cholesky(self->job->isa, inner, 0) == inner.rows)
            break;
        ridge *= 100;
    }
    return ridge;
}

/* `solved` is B = U'^-1 A, for the factor U. The projection on the lone directions is ridge B'B. */
static void add_lone_directions(const jackknife *self, vs_matrix solved, double ridge,
                                const scratch *work, vs_matrix lone)
{
    const vs_isa isa = self->job->isa;
    const size_t k0 = self->model->k0;
    const size_t rank = self->model->rank;
    const vs_matrix null = vs_part(solved, 0, 0, solved.rows, k0);
    VS_DISPATCH(isa, vs_add_cross_product)(ridge, null, null, vs_part(lone, 0, 0, k0, k0));

    const vs_matrix candidates = vs_part(solved, 0, k0, solved.rows, rank);
    const vs_matrix fitted = vs_packed(work->vector, solved.rows, 1);
    const vs_matrix part = vs_packed(work->inner, rank, 1);
    memset(fitted.data, 0, fitted.rows * sizeof(double));
    memset(part.data, 0, rank * sizeof(double));
    VS_DISPATCH(isa, vs_add_product)
    (1, candidates, vs_packed((double *)self->model->theta, rank, 1), fitted);
    VS_DISPATCH(isa, vs_add_cross_product)(ridge, candidates, fitted, part);
    VS_DISPATCH(isa, vs_add_product)
    (1, part, vs_transposed(part), vs_part(lone, k0, k0, rank, rank));
}

/* The change is A'(I - AA')^-1 e. */
static vs_status solve_directly(const jackknife *self, vs_matrix cluster, const scratch *work,
                                vs_matrix lone, vs_matrix change)
{
    const size_t rows = cluster.columns;
    const vs_matrix inner = vs_packed(work->inner, rows, rows);
    const double ridge = factor_inner(self, vs_part(cluster, 0, 0, self->width, rows), inner);
    const vs_matrix solved = vs_packed(work->raw, rows, self->width + 1);
    bool has_lone = false;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j <= self->width; j++)
            *vs_at(solved, i, j) = *vs_at(cluster, j, i);
        has_lone = has_lone || *vs_at(inner, i, i) * *vs_at(inner, i, i) < LONE_PIVOT;
    }
    vs_solve_upper_transposed(self->job->isa, inner, solved);
    VS_DISPATCH(self->job->isa, vs_add_cross_product)
    (1, vs_part(solved, 0, 0, rows, self->width), vs_column(solved, self->width), change);
    if (has_lone)
        add_lone_directions(self, solved, ridge, work, lone);
    return vs_poll(self->job);
}

static vs_status leave_out(const jackknife *self, vs_matrix cluster, const scratch *work,
                           vs_matrix lone, vs_matrix change)
{
    double leverage = 0;
    for (size_t i = 0; i < cluster.columns; i++)
        leverage += vs_dot(vs_at(cluster, 0, i), vs_at(cluster, 0, i), self->width);
    memset(change.data, 0, change.rows * sizeof(double));
    if (leverage > LOW_LEVERAGE)
        return solve_directly(self, cluster, work, lone, change);
    sum_series(self, cluster, leverage, work->vector, change);
    return VS_OK;
}

/* A triangle with the cross products of a cluster's rows serves as they do. */
static vs_status compress_cluster(const jackknife *self, size_t cluster, scratch *work,
                                  vs_matrix *triangle)
{
    const size_t side = self->width + 1;
    const size_t end = self->first_row[cluster + 1];
    *triangle = vs_packed(work->triangle, side, side);
    memset(work->triangle, 0, side * side * sizeof(double));
    for (size_t first = self->first_row[cluster]; first < end; first += BLOCK_ROWS) {
        const vs_matrix block = vs_packed(work->raw, vs_least(BLOCK_ROWS, end - first), side);
        load_rows(self, first, work, block);
        VS_TRY(vs_absorb_rows(self->job, *triangle, block));
    }
    return VS_OK;
}

/* Leaves out each of the clusters from `first` to before `end`: one, or all that fit in a block. */
static vs_status run_batch(const jackknife *self, size_t first, size_t end, scratch *work,
                           const vs_jackknife *sums)
{
    const size_t *first_row = self->first_row;
    vs_matrix block = vs_packed(work->raw, first_row[end] - first_row[first], self->width + 1);
    if (block.rows > self->block_rows)
        VS_TRY(compress_cluster(self, first, work, &block));
    else
        load_rows(self, first_row[first], work, block);
    const vs_matrix whitened = whiten(self, block, work->whitened);

    const vs_matrix changes = vs_packed(work->changes, self->width, end - first);
    for (size_t cluster = first; cluster < end; cluster++) {
        const size_t rows = vs_least(first_row[cluster + 1] - first_row[cluster], block.rows);
        const size_t start = first_row[cluster] - first_row[first];
        VS_TRY(leave_out(self, vs_part(whitened, 0, start, whitened.rows, rows), work, sums->lone,
                         vs_column(changes, cluster - first)));
    }
    VS_DISPATCH(self->job->isa, vs_add_product)
    (1, changes, vs_transposed(changes), sums->covariance);
    if (sums->changes.data)
        memcpy(vs_at(sums->changes, 0, first), changes.data,
               changes.rows * changes.columns * sizeof(double));
    return vs_poll(self->job);
}

static vs_status run_part(void *data, size_t part, size_t worker)
{
    const jackknife *self = data;
    const size_t last = self->first_cluster[part + 1];
    size_t first = self->first_cluster[part];
    while (first < last) {
        size_t end = first + 1;
        while (end < last && end - first < self->block_rows &&
               self->first_row[end + 1] - self->first_row[first] <= self->block_rows)
            end++;
        VS_TRY(run_batch(self, first, end, &self->scratches[worker], &self->sums[part]));
        first = end;
    }
    return VS_OK;
}

/* The parts are runs of clusters with about equally many rows. */
static void divide(jackknife *self, size_t clusters)
{
    const size_t rows = self->model->rows;
    const size_t most = self->width <= MAX_PART_COLUMNS ? MAX_PARTS : 1;
    self->parts = vs_least(most, 1 + rows * self->width / PART_DOUBLES);
    size_t cluster = 0;
    for (size_t part = 0; part < self->parts; part++) {
        while (cluster < clusters && self->first_row[cluster] < rows * part / self->parts)
            cluster++;
        self->first_cluster[part] = cluster;
    }
    self->first_cluster[self->parts] = clusters;
}

static vs_status allocate(jackknife *self, vs_matrix changes)
{
    vs_job *job = self->job;
    const size_t side = self->width + 1;
    const size_t workers = vs_least(self->parts, job->threads);
    self->scratches = VS_NEW(job, scratch, workers);
    VS_TRY(vs_job_status(job));
    for (size_t worker = 0; worker < workers; worker++)
        self->scratches[worker] =
            (scratch){.raw = vs_new_matrix(job, self->block_rows, side).data,
                      .whitened = vs_new_matrix(job, self->block_rows, side).data,
                      .changes = vs_new_matrix(job, self->block_rows, side).data,
                      .triangle = vs_new_matrix(job, side, side).data,
                      .inner = vs_new_matrix(job, self->block_rows, self->block_rows).data,
                      .vector = VS_NEW(job, double, self->block_rows),
                      .moves = VS_NEW(job, move, self->stage_rows),
                      .stage.data = vs_new_matrix(job, self->stage_rows, self->width).data};
    for (size_t part = 0; part < self->parts; part++)
        self->sums[part] =
            (vs_jackknife){.covariance = vs_new_matrix(job, self->width, self->width),
                           .changes = changes,
                           .lone = vs_new_matrix(job, self->width, self->width)};
    return vs_job_status(job);
}

vs_status vs_run_jackknife(vs_job *job, const vs_full_model *model, vs_clusters clusters,
                           bool keeps_changes, vs_jackknife *result)
{
    jackknife self = {.job = job, .model = model, .width = model->k0 + model->rank};
    self.block_rows = self.width < BLOCK_ROWS ? BLOCK_ROWS : self.width + 1;
    VS_TRY(group_rows(&self, clusters));
    divide(&self, clusters.count);
    const size_t stage_rows = STAGE_DOUBLES / (self.width + 1);
    if (self.block_rows < stage_rows && stage_rows < model->rows && model->rows <= UINT32_MAX &&
        are_scattered(&self, clusters.count))
        self.stage_rows = stage_rows;
    VS_TRY(allocate(&self, keeps_changes ? vs_new_matrix(job, self.width, clusters.count)
                                         : (vs_matrix){0}));
    VS_TRY(vs_parallel(job, self.parts, run_part, &self));
    *result = self.sums[0];
    for (size_t part = 1; part < self.parts; part++)
        for (size_t i = 0; i < self.width * self.width; i++) {
            result->covariance.data[i] += self.sums[part].covariance.data[i];
            result->lone.data[i] += self.sums[part].lone.data[i];
        }
    return VS_OK;
}
