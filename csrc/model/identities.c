/* Each column is regressed on a few others, by forward selection. That can go astray where the
 * items are many or hide each other, so where the rows allow, the inverse of the correlation matrix
 * is read too. */
#include "model/identities.h"

#include <string.h>

#include "base/threads.h"
#include "math/dense.h"
#include "math/linear.h"
#include "math/triangle.h"
#include "model/forward.h"

enum { PANEL = 32, MOST_ITEMS = 64, MOST_STORED_COLUMNS = 2048, MOST_INVERTED_COLUMNS = 1200 };

/* With stored products, steps are cheap enough to go on past this many that chance could explain.
 */
enum { PATIENCE = 3 };

/* A set that leaves more of its column does not hide a gap. */
static const double MOST_LEFT = 0.4;

/* Rough nanoseconds for each column's first step, and again for all the later steps. The search is
 * not worth starting if that covers less than a share of the columns. */
static const double FIRST_STEP_BUDGET = 1e9;
static const double LATER_STEP_BUDGET = 2e8;
static const double LEAST_COVERAGE = 0.25;

/* Where most columns have close neighbours, as genotypes do, the budget covers few of each panel's.
 * Without stored products, these first panels tell whether the rest are worth their cost. */
enum { TRIAL_PANELS = 2, LEAST_COVERED_IN_PANEL = 2 };

/* Multiplications in a nanosecond, for a panel of columns and for one. */
static const double PANEL_RATE = 24;
static const double COLUMN_RATE = 6;

/* Lets exactly dependent columns be inverted. */
static const double RIDGE = 1e-7;

typedef struct {
    vs_forward forward;
    double *panel; /* the products of a panel's columns, unless all are stored */
} workspace;

typedef struct {
    vs_job *job;
    vs_matrix x; /* the candidate columns */
    size_t stride;
    size_t *term_of;   /* by column */
    double degrees;    /* of freedom, of a column */
    double by_chance;  /* the likelihood ratio statistic that the best of the columns would reach */
    size_t most_items; /* beside the target */
    double *stored;    /* all the cross products, in columns of `stride`; or NULL */
    size_t panels;     /* that the budget covers */
    size_t first_panel;    /* of those in hand */
    size_t *covered;       /* by panel: the columns that were regressed */
    workspace *workspaces; /* by worker */
    vs_model_set *found;   /* by panel */
} finder;

static vs_matrix padded_view(const finder *self, double *data, size_t rows, size_t columns)
{
    return (vs_matrix){data, rows, columns, 1, (ptrdiff_t)self->stride};
}

/* The products of the first `rows` columns with `count` columns from `first` on. */
static void multiply(const finder *self, size_t rows, size_t first, size_t count, double *products)
{
    const vs_matrix x = self->x;
    memset(products, 0, count * self->stride * sizeof *products);
    VS_DISPATCH(self->job->isa, vs_add_cross_product)
    (1, vs_part(x, 0, 0, x.rows, rows), vs_part(x, 0, first, x.rows, count),
     padded_view(self, products, rows, count));
}

static vs_status store_upper_panel(void *data, size_t panel, size_t worker)
{
    (void)worker;
    const finder *self = data;
    const size_t first = panel * PANEL;
    const size_t count = vs_least(PANEL, self->x.columns - first);
    multiply(self, first + count, first, count, self->stored + first * self->stride);
    return vs_poll(self->job);
}

static vs_status store_products(finder *self)
{
    self->stored = vs_alloc(self->job, self->x.columns, self->stride * sizeof(double));
    VS_TRY(vs_job_status(self->job));
    VS_TRY(vs_parallel(self->job, self->panels, store_upper_panel, self));
    for (size_t j = 0; j < self->x.columns; j++)
        for (size_t i = 0; i < j; i++)
            self->stored[i * self->stride + j] = self->stored[j * self->stride + i];
    return vs_poll(self->job);
}

/* Turns the columns into their terms, each once. */
static vs_status add_identity(const finder *self, size_t *columns, size_t count, double left,
                              vs_model_set *set)
{
    vs_sort_terms(columns, count, columns);
    vs_model identity = {.terms = columns};
    for (size_t i = 0; i < count; i++) {
        const size_t term = self->term_of[columns[i]];
        if (identity.size == 0 || identity.terms[identity.size - 1] != term)
            identity.terms[identity.size++] = term;
    }
    return identity.size > 1 ? vs_set_add(self->job, set, identity, left) : VS_OK;
}

static void begin_selection(const finder *self, size_t target, const double *products,
                            vs_forward *forward)
{
    forward->count = 0;
    forward->left = products[target];
    memcpy(forward->cross, products, self->stride * sizeof *products);
    for (size_t j = 0; j < self->x.columns; j++)
        forward->pivots[j] = 1;
    forward->pivots[target] = 0;
}

static bool is_beyond_chance(const finder *self, const vs_forward *forward, size_t column)
{
    const double cross = forward->cross[column];
    const double share = cross * cross / (forward->pivots[column] * forward->left);
    return -(self->degrees - (double)forward->count) * log1p(-share) > self->by_chance;
}

/* Returns its cost in nanoseconds. */
static double take_step(const finder *self, vs_forward *forward, size_t column)
{
    double *row = forward->rows + forward->count * self->stride;
    if (self->stored)
        memcpy(row, self->stored + column * self->stride, self->stride * sizeof *row);
    else
        multiply(self, self->x.columns, column, 1, row);
    VS_DISPATCH(self->job->isa, vs_forward_add)(forward, column);
    const size_t passes = forward->count + (self->stored ? 0 : self->x.rows);
    return (double)(passes * self->stride) / COLUMN_RATE;
}

/* Keeps the columns up to the last that explained more than chance. Spends from `budget`. */
static vs_status explain(const finder *self, size_t target, vs_forward *forward, double *budget,
                         vs_model_set *set)
{
    const size_t patience = self->stored ? PATIENCE : 0;
    size_t columns[MOST_ITEMS + 1] = {target};
    size_t items = 0;
    double left = 1;
    while (forward->count < self->most_items) {
        const size_t column = VS_DISPATCH(self->job->isa, vs_forward_best)(forward);
        if (column == SIZE_MAX)
            break;
        const bool counts = is_beyond_chance(self, forward, column);
        if (!counts && forward->count >= items + patience)
            break;
        *budget -= take_step(self, forward, column);
        columns[forward->count] = column;
        if (counts) {
            items = forward->count;
            left = forward->left;
        }
        VS_TRY(vs_poll(self->job));
    }
    return left < MOST_LEFT ? add_identity(self, columns, items + 1, left, set) : VS_OK;
}

static vs_status explain_panel(void *data, size_t task, size_t worker)
{
    const finder *self = data;
    const size_t panel = self->first_panel + task;
    workspace *own = &self->workspaces[worker];
    const size_t first = panel * PANEL;
    const size_t count = vs_least(PANEL, self->x.columns - first);
    if (!self->stored)
        multiply(self, self->x.columns, first, count, own->panel);
    const double *products = self->stored ? self->stored + first * self->stride : own->panel;
    double budget = LATER_STEP_BUDGET / (double)self->panels;
    for (size_t i = 0; i < count && budget > 0; i++) {
        begin_selection(self, first + i, products + i * self->stride, &own->forward);
        VS_TRY(explain(self, first + i, &own->forward, &budget, &self->found[panel]));
        self->covered[panel]++;
    }
    return vs_poll(self->job);
}

static vs_status explain_panels(finder *self)
{
    const size_t trial = self->stored ? 0 : vs_least(TRIAL_PANELS, self->panels);
    VS_TRY(vs_parallel(self->job, trial, explain_panel, self));
    size_t covered = 0;
    for (size_t panel = 0; panel < trial; panel++)
        covered += self->covered[panel];
    if (covered < LEAST_COVERED_IN_PANEL * trial)
        return VS_OK;
    self->first_panel = trial;
    return vs_parallel(self->job, self->panels - trial, explain_panel, self);
}

static vs_status select_forward(finder *self, vs_model_set *identities)
{
    vs_job *job = self->job;
    const size_t stride = self->stride;
    const size_t each = (2 + self->most_items + (self->stored ? 0 : PANEL)) * stride;
    double *memory = vs_alloc(job, job->threads, each * sizeof *memory);
    self->workspaces = VS_NEW(job, workspace, job->threads);
    self->covered = VS_NEW(job, size_t, self->panels);
    self->found = VS_NEW(job, vs_model_set, self->panels);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < job->threads; i++) {
        double *own = memory + i * each;
        self->workspaces[i].forward = (vs_forward){
            .stride = stride, .cross = own, .pivots = own + stride, .rows = own + 2 * stride};
        self->workspaces[i].panel = own + (2 + self->most_items) * stride;
    }
    VS_TRY(explain_panels(self));
    for (size_t i = 0; i < self->panels; i++) {
        VS_TRY(vs_set_add_all(job, identities, &self->found[i]));
        vs_set_free(job, &self->found[i]);
    }
    vs_free(job, memory);
    return VS_OK;
}

/* Replaces the stored products by their inverse, packed. `exists` is false if rounding forbade. */
static vs_status invert_products(const finder *self, bool *exists)
{
    const size_t d = self->x.columns;
    const vs_matrix factor = vs_packed(self->stored, d, d);
    for (size_t j = 0; j < d; j++) {
        memmove(vs_at(factor, 0, j), self->stored + j * self->stride, d * sizeof(double));
        *vs_at(factor, j, j) = 1 + RIDGE;
    }
    for (size_t done = 0; done < d; done += PANEL) {
        const size_t next = vs_least(done + PANEL, d);
        *exists = vs_cholesky(self->job->isa, vs_part(factor, 0, 0, next, next), done) == next;
        if (!*exists)
            return VS_OK;
        VS_TRY(vs_poll(self->job));
    }
    const vs_matrix root = vs_packed(VS_NEW(self->job, double, d *d), d, d);
    VS_TRY(vs_job_status(self->job));
    for (size_t j = 0; j < d; j++)
        *vs_at(root, j, j) = 1;
    VS_TRY(vs_solve_triangle(self->job, factor, false, root));
    VS_TRY(vs_multiply(self->job, root, vs_transposed(root), factor));
    vs_free(self->job, root.data);
    return VS_OK;
}

/* A column's items are those whose partial correlation with it is beyond chance. */
static vs_status read_inverse(const finder *self, size_t target, vs_model_set *identities)
{
    const size_t d = self->x.columns;
    const vs_matrix inverse = vs_packed(self->stored, d, d);
    const double degrees = self->degrees - (double)d + 1;
    const double inflation = *vs_at(inverse, target, target);
    const double left = self->degrees / degrees / inflation;
    if (!(left < MOST_LEFT))
        return VS_OK;
    const double least_square = -expm1(-self->by_chance / degrees);
    size_t columns[MOST_ITEMS + 1] = {target};
    size_t count = 1;
    for (size_t j = 0; j < d; j++) {
        const double element = *vs_at(inverse, j, target);
        if (j == target || element * element < least_square * inflation * *vs_at(inverse, j, j))
            continue;
        if (count > self->most_items)
            return VS_OK;
        columns[count++] = j;
    }
    return add_identity(self, columns, count, left, identities);
}

static vs_status regress_on_all(const finder *self, vs_model_set *identities)
{
    const size_t d = self->x.columns;
    bool exists = false;
    if (d <= MOST_INVERTED_COLUMNS && (double)d < self->degrees)
        VS_TRY(invert_products(self, &exists));
    for (size_t target = 0; exists && target < d; target++)
        VS_TRY(read_inverse(self, target, identities));
    return VS_OK;
}

/* Of `all` panels. */
static size_t affordable_panels(vs_matrix x, size_t all)
{
    const double cost = (double)x.rows * (double)x.columns * PANEL / PANEL_RATE;
    const double affordable = FIRST_STEP_BUDGET / cost;
    if (x.columns <= MOST_STORED_COLUMNS || affordable >= (double)all)
        return all;
    return affordable < LEAST_COVERAGE * (double)all ? 0 : (size_t)affordable;
}

vs_status vs_find_identities(vs_job *job, const vs_problem *problem, vs_model_set *identities)
{
    const size_t columns = vs_response_column(problem);
    const size_t degrees = problem->n - problem->k0;
    finder self = {.job = job,
                   .x = vs_part(problem->z, 0, 0, problem->z.rows, columns),
                   .stride = vs_padded(columns),
                   .degrees = (double)degrees,
                   .by_chance = 2 * log((double)columns) + 2,
                   .most_items = vs_least(degrees / 2, MOST_ITEMS)};
    self.panels = affordable_panels(self.x, (columns + PANEL - 1) / PANEL);
    if (self.panels == 0)
        return VS_OK;
    self.term_of = VS_NEW(job, size_t, columns);
    VS_TRY(vs_job_status(job));
    for (size_t term = 0; term < problem->terms; term++)
        for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
            self.term_of[j] = term;

    if (columns <= MOST_STORED_COLUMNS)
        VS_TRY(store_products(&self));
    VS_TRY(select_forward(&self, identities));
    VS_TRY(regress_on_all(&self, identities));
    vs_free(job, self.stored);
    vs_free(job, self.term_of);
    return vs_set_merge_repeats(job, identities, fmin);
}
