/* Passes moments up the tree below a batch of stubs, and on through their included columns.
 *
 * Back substitution gives a column's slope from those at lower positions, linearly. So the moments
 * of a whole subtree gain that column at once, and the cost per model is constant. */
#include "family/degrees.h"
#include "family/gaussian/scores.h"
#include "family/gaussian/stub_overlap.h"

enum { POWERS = 3 };

/* The picker passes over this many leaves at once, wherever it would pick none of them. */
enum { RUN = 128 };

typedef struct {
    vs_queues queues;
    vs_bf_table shrinkage[POWERS - 1];
    /* By leaf: Q, and then the score, E(t) and E(t^2). Weighing turns the score into a probability,
     * and the other three into the leaf's moments. */
    vs_vec *q, *by_power[POWERS];
    /* vs_variance_per_square of a leaf's degrees, by its `degrees_lost`. */
    vs_vec per_square[VS_MAX_STUB_COLUMNS + 1];
    unsigned char *degrees_lost; /* by leaf, to its free terms */
    vs_vec *moments, *spare;
    vs_vec *reference, *row; /* by position */
    vs_vec q_floor;
    size_t *terms;
    bool *present;
    vs_projector *projector; /* NULL if no terms overlap */
    double *moved_reference; /* by column: that of a lane whose terms do */
} kernel;

/* Adds position m, whose e is link[0] + link[1] e[1] + ..., and whose variance given the others is
 * sigma^2 times `spread`. */
VS_INLINE void lift(vs_vec *moments, size_t m, const vs_vec *link, vs_vec spread)
{
    vs_vec *top = moments + vs_moment_row(m);
    vs_vec cross = {0};
    vs_vec square = moments[0] * spread;
#pragma GCC unroll 6
    for (size_t i = 0; i < m; i++) {
        vs_vec sum = {0};
#pragma GCC unroll 6
        for (size_t l = 0; l < m; l++)
            sum += link[l] * moments[l > i ? vs_moment_row(l) + 1 + i : vs_moment_row(i) + 1 + l];
        top[1 + i] = sum;
        square += link[i] * sum;
        cross += link[i] * moments[vs_moment_row(i)];
    }
    top[0] = cross;
    top[1 + m] = square;
}

/* `row` is position m's multipliers and pivot; `link` is scratch. */
VS_INLINE void lift_included(vs_vec *moments, size_t m, const vs_vec *row, const vs_vec *reference,
                             vs_vec *link)
{
    link[0] = row[0] - reference[m];
#pragma GCC unroll 6
    for (size_t i = 1; i < m; i++) {
        link[0] -= row[i] * reference[i];
        link[i] = -row[i];
    }
    lift(moments, m, link, 1 / row[m]);
}

/* An excluded column's slope is 0, so its e is the constant -r. */
VS_INLINE void lift_excluded(vs_vec *moments, size_t m, vs_vec r)
{
    vs_vec *top = moments + vs_moment_row(m);
    top[0] = -r * moments[vs_moment_row(0)];
#pragma GCC unroll 6
    for (size_t i = 0; i < m; i++)
        top[1 + i] = -r * moments[vs_moment_row(i) + 1];
    top[1 + m] = -r * top[1];
}

VS_INLINE void add_moments(vs_vec *moments, const vs_vec *more, size_t order)
{
#pragma GCC unroll 36
    for (size_t i = 0; i < vs_moment_row(order + 1); i++)
        moments[i] += more[i];
}

VS_INLINE void last_0(const kernel *self, const vs_vec *rows, size_t leaf, vs_vec *moments)
{
    (void)rows;
    moments[0] = self->q[leaf];
    moments[1] = self->by_power[1][leaf];
    moments[2] = self->by_power[2][leaf];
}

/* The moments below a node of `order` single columns, from those below its two children. */
#define DEFINE_JOIN(name, child, order, below)                                             \
    void name(const kernel *self, const vs_vec *rows, size_t leaf, vs_vec *moments)        \
    {                                                                                      \
        vs_vec smaller[(order) * ((order) + 1) / 2];                                       \
        vs_vec link[order];                                                                \
        vs_vec without[1 + ((order) + 1) * ((order) + 4) / 2];                             \
        child(self, rows, leaf + (1 << (below)), moments);                                 \
        lift_included(moments, order, rows + vs_packed_row(order), self->reference, link); \
        vs_add_lane_rows(rows, order, rows, below, vs_splat(0), smaller, link);            \
        child(self, smaller, leaf, without);                                               \
        lift_excluded(without, order, self->reference[order]);                             \
        add_moments(moments, without, order);                                              \
    }

#define DEFINE_LEVEL(order, below) VS_INLINE DEFINE_JOIN(last_##order, last_##below, order, below)

DEFINE_LEVEL(1, 0)
DEFINE_LEVEL(2, 1)
DEFINE_LEVEL(3, 2)
DEFINE_LEVEL(4, 3)

typedef struct {
    size_t terms, order, leaf;
    const vs_vec *rows;
    vs_vec *free_rows, *free_moments; /* scratch from here on is not in use */
} branch;

static __attribute__((noinline)) void plain_4(const kernel *self, const vs_vec *rows, size_t leaf,
                                              vs_vec *moments)
{
    last_4(self, rows, leaf, moments);
}

/* Above four levels, inlining both branches would only overflow the cache of instructions. */
#define DEFINE_PLAIN_LEVEL(order, below) \
    static __attribute__((noinline)) DEFINE_JOIN(plain_##order, plain_##below, order, below)

DEFINE_PLAIN_LEVEL(5, 4)
DEFINE_PLAIN_LEVEL(6, 5)

static void gather(const kernel *self, const vs_batch *batch, branch at, vs_vec *moments)
{
    if (at.terms == at.order && at.terms >= 4 && at.terms <= 6) {
        static void (*const PLAIN[])(const kernel *, const vs_vec *, size_t,
                                     vs_vec *) = {plain_4, plain_5, plain_6};
        PLAIN[at.terms - 4](self, at.rows, at.leaf, moments);
        return;
    }
    if (at.terms == 0) {
        last_0(self, at.rows, at.leaf, moments);
        return;
    }
    const size_t width = batch->width[at.terms - 1];
    const size_t rest = at.order - width;
    branch child = {at.terms - 1,
                    rest,
                    at.leaf + ((size_t)1 << (at.terms - 1)),
                    at.rows,
                    at.free_rows + vs_packed_row(rest + 1),
                    at.free_moments + vs_moment_row(at.order + 1)};
    vs_exclude_term(at.rows, at.order, width, vs_splat(0), at.free_rows);
    gather(self, batch, child, moments);
    child.leaf = at.leaf;
    child.rows = at.free_rows;
    gather(self, batch, child, at.free_moments);
    for (size_t m = rest + 1; m <= at.order; m++) {
        lift_included(moments, m, at.rows + vs_packed_row(m), self->reference, self->row);
        lift_excluded(at.free_moments, m, self->reference[m]);
    }
    add_moments(moments, at.free_moments, at.order);
}

/* Sums over leaves, each weighted by its probability. */
typedef struct {
    vs_vec mass, t, t_squared, variance;
    vs_vec largest; /* probability */
} leaf_sums;

static vs_status pick_models(const vs_averager *averager, const vs_batch *batch, size_t first,
                             size_t end, const leaf_sums *run)
{
    const kernel *self = averager->pass.kernel;
    vs_picker *picker = &averager->sums->picker;
    for (size_t index = 0; index < batch->lanes; index++) {
        if (vs_picker_skips(picker, run->mass[index], run->largest[index]))
            continue;
        for (size_t leaf = first; leaf < end; leaf++) {
            const double weight = vs_picker_weigh(picker, self->by_power[0][leaf][index]);
            if (weight == 0)
                continue;
            const size_t size = vs_leaf_terms(&batch->lane[index], leaf, self->terms);
            VS_TRY(vs_picker_keep(picker, self->terms, size, weight));
        }
    }
    return VS_OK;
}

/* Under BIC and AIC a leaf's degrees depend on its rank. */
static void find_degrees(kernel *self, const vs_problem *problem, const vs_batch *batch)
{
    for (size_t added = 0; added <= batch->columns; added++)
        for (size_t index = 0; index < VS_LANES; index++) {
            const double degrees = vs_model_degrees(problem, batch->lane[index].columns + added);
            self->per_square[added][index] = vs_variance_per_square(degrees);
        }
    for (size_t leaf = 1; leaf >> batch->terms == 0; leaf++) {
        const size_t lowest = batch->width[__builtin_ctzl(leaf)];
        self->degrees_lost[leaf] = (unsigned char)(self->degrees_lost[leaf & (leaf - 1)] + lowest);
    }
}

/* Given g, sigma^2 has the mean (Q + t R^2) / (degrees - 2). */
VS_INLINE void weigh_leaf(const kernel *self, size_t leaf, vs_vec log_prior, leaf_sums *sums)
{
    const vs_vec weight = vs_exp(vs_min(vs_splat(1), self->by_power[0][leaf] + log_prior));
    const vs_vec q = vs_max(vs_min(self->q[leaf], vs_splat(1)), self->q_floor);
    const vs_vec per_square = self->per_square[self->degrees_lost[leaf]];
    const vs_vec t = weight * self->by_power[1][leaf];
    const vs_vec t_squared = weight * self->by_power[2][leaf];
    sums->mass += weight;
    sums->t += t;
    sums->t_squared += t_squared;
    sums->variance += (weight * q + t * (1 - q)) * per_square;
    sums->largest = vs_max(weight, sums->largest);

    const vs_vec s = weight - t;
    const vs_vec s_t = t - t_squared;
    self->by_power[0][leaf] = weight;
    self->q[leaf] = (s * q + s_t * (1 - q)) * per_square;
    self->by_power[1][leaf] = s_t;
    self->by_power[2][leaf] = s - s_t;
}

/* Also adds up what needs no slopes, and picks the sample. */
static vs_status weigh_leaves(const vs_averager *averager, const vs_batch *batch)
{
    const kernel *self = averager->pass.kernel;
    vs_vec log_prior[VS_MAX_STUB_TERMS + 1];
    for (size_t added = 0; added <= batch->terms; added++) {
        log_prior[added] = vs_splat(-INFINITY);
        for (size_t index = 0; index < batch->lanes; index++) {
            const vs_lane *lane = &batch->lane[index];
            log_prior[added][index] = averager->pass.problem->log_prior[lane->size + added] -
                                      lane->cost[added] - averager->log_evidence;
        }
    }

    const size_t leaves = (size_t)1 << batch->terms;
    for (size_t first = 0; first < leaves; first += RUN) {
        const size_t end = vs_least(first + RUN, leaves);
        leaf_sums run = {0};
        for (size_t leaf = first; leaf < end; leaf++)
            weigh_leaf(self, leaf, log_prior[vs_leaf_size(leaf)], &run);
        averager->sums->mass += vs_sum(run.mass);
        averager->sums->t += vs_sum(run.t);
        averager->sums->t_squared += vs_sum(run.t_squared);
        averager->sums->variance += vs_sum(run.variance);
        VS_TRY(pick_models(averager, batch, first, end, &run));
    }
    return VS_OK;
}

/* Lists after the lane's own columns the aliased ones, and those that have a reference but are in
 * none of its models. Fills in the references. */
static vs_status complete_lane(const vs_averager *averager, size_t index, vs_stub_columns *stub)
{
    const kernel *self = averager->pass.kernel;
    const size_t p = vs_response_column(averager->pass.problem);
    const double *reference = averager->reference;
    if (vs_stub_overlaps(averager->pass.problem, stub)) {
        memcpy(self->moved_reference, reference, p * sizeof *reference);
        VS_TRY(vs_add_aliased(self->projector, stub, self->moved_reference));
        reference = self->moved_reference;
    }
    for (size_t i = 1; i <= stub->top; i++)
        self->present[stub->positions[i]] = true;
    for (size_t j = 0; j < p; j++) {
        if (!self->present[j] && reference[j] != 0)
            stub->positions[++stub->top] = j;
        self->present[j] = false;
    }
    for (size_t i = 1; i <= stub->top; i++)
        self->reference[i][index] = reference[stub->positions[i]];
    return VS_OK;
}

/* Above its own included columns a lane gets rows of zeros, which is how an excluded one looks. */
static void lift_above_stubs(const kernel *self, const vs_batch *batch, size_t order)
{
    vs_vec own_top = {0};
    for (size_t index = 0; index < batch->lanes; index++)
        own_top[index] = (double)(batch->columns + batch->lane[index].columns);
    for (size_t m = batch->columns + 1; m <= order; m++) {
        const vs_mask real = own_top >= (double)m;
        const bool any = vs_any(real);
        vs_vec *row = self->spare;
        for (size_t i = 0; i <= m; i++) {
            const vs_vec none = vs_splat(i == m ? INFINITY : 0);
            row[i] = any ? vs_select(real, batch->triangle[vs_packed_row(m) + i], none) : none;
        }
        lift_included(self->moments, m, row, self->reference, self->row);
    }
}

static void add_lane(const vs_vec *moments, size_t index, const size_t *positions, size_t top,
                     vs_moment_sums *sums)
{
    for (size_t i = 0; i <= top; i++) {
        const vs_vec *row = moments + vs_moment_row(i);
        double *column = vs_at(sums->second, 0, positions[i]);
        sums->cross[positions[i]] += row[0][index];
        for (size_t j = 0; j <= i; j++)
            column[positions[j]] += row[1 + j][index];
    }
}

static vs_status process(void *data, vs_batch *batch)
{
    const vs_averager *averager = data;
    kernel *self = averager->pass.kernel;
    vs_gaussian *gaussian = averager->pass.scratch;
    vs_vec largest[VS_MAX_STUB_TERMS + 1];
    vs_batch_residuals(&self->queues, batch, self->q);
    VS_TRY(vs_batch_scores(&gaussian->table, batch, self->q, self->by_power[0], largest));
    for (int power = 1; power < POWERS; power++)
        VS_TRY(vs_batch_ratios(&self->shrinkage[power - 1], &gaussian->table, batch, self->q,
                               self->by_power[0], self->by_power[power]));
    VS_TRY(vs_dilute_scores(&self->queues, batch, self->by_power[0], largest));
    if (averager->pass.problem->family->slopes_use_degrees)
        find_degrees(self, averager->pass.problem, batch);
    VS_TRY(weigh_leaves(averager, batch));

    vs_stub_columns stubs[VS_LANES];
    size_t order = 0;
    for (size_t index = 0; index < batch->lanes; index++) {
        const vs_lane *lane = &batch->lane[index];
        stubs[index] = (vs_stub_columns){.terms = lane->terms,
                                         .size = lane->size,
                                         .rank = lane->columns,
                                         .positions = lane->positions,
                                         .top = batch->columns + lane->columns};
        VS_TRY(complete_lane(averager, index, &stubs[index]));
        order = stubs[index].top > order ? stubs[index].top : order;
    }
    const branch top = {.terms = batch->terms,
                        .order = batch->columns,
                        .rows = batch->triangle,
                        .free_rows = self->queues.scratch,
                        .free_moments = self->spare};
    gather(self, batch, top, self->moments);
    lift_above_stubs(self, batch, order);
    for (size_t index = 0; index < batch->lanes; index++) {
        const vs_stub_columns *stub = &stubs[index];
        if (vs_stub_overlaps(averager->pass.problem, stub))
            VS_TRY(vs_project_moments(self->projector, stub, (double *)self->moments + index,
                                      VS_LANES));
        add_lane(self->moments, index, stub->positions, stub->top, averager->sums);
    }
    return VS_OK;
}

static vs_status start(vs_averager *averager)
{
    const vs_pass *pass = &averager->pass;
    vs_job *job = pass->job;
    const vs_gaussian *gaussian = pass->scratch;
    const size_t side = pass->problem->z.columns;
    const size_t leaves = (size_t)1 << pass->stub_terms;
    const size_t spare =
        pass->stub_terms * vs_moment_row(vs_least(side, VS_MAX_STUB_COLUMNS + 1)) + side;
    kernel *self = averager->pass.kernel = VS_NEW(job, kernel, 1);
    VS_TRY(vs_job_status(job));
    *self = (kernel){.queues = {.pass = pass, .process = process, .data = averager, .whole = true},
                     .q = VS_NEW(job, vs_vec, (POWERS + 1) * leaves),
                     .moments = VS_NEW(job, vs_vec, vs_moment_row(side)),
                     .spare = VS_NEW(job, vs_vec, spare),
                     .reference = VS_NEW(job, vs_vec, side),
                     .row = VS_NEW(job, vs_vec, side),
                     .degrees_lost = VS_NEW(job, unsigned char, leaves),
                     .q_floor = vs_splat(pass->problem->q_floor),
                     .terms = VS_NEW(job, size_t, side),
                     .present = VS_NEW(job, bool, side)};
    for (int power = 1; power < POWERS; power++)
        VS_TRY(vs_bf_table_start(job, gaussian->prior, power, gaussian->table.least_q,
                                 &self->shrinkage[power - 1]));
    if (pass->problem->may_overlap) {
        self->projector = vs_new_projector(job, pass->problem, averager->reference);
        self->moved_reference = VS_NEW(job, double, side);
    }
    VS_TRY(vs_job_status(job));
    for (size_t power = 0; power < POWERS; power++)
        self->by_power[power] = self->q + (power + 1) * leaves;
    self->per_square[0] = vs_splat(vs_variance_per_square(vs_model_degrees(pass->problem, 0)));
    return VS_OK;
}

vs_status VS_PER_ISA(vs_gaussian_average)(vs_averager *averager, const vs_tree *tree,
                                          const vs_node *stub)
{
    if (!averager->pass.kernel)
        VS_TRY(start(averager));
    vs_queues *queues = &((kernel *)averager->pass.kernel)->queues;
    return stub ? vs_queue_stub(queues, tree, stub) : vs_flush_queues(queues);
}
