#include "family/gaussian/sweep.h"

#include <math.h>
#include <string.h>

#include "family/neighbours.h"
#include "math/cholesky.h"
#include "math/householder.h"

static vs_status make_block_room(vs_sweep *sweep, size_t columns)
{
    vs_job *job = sweep->gram->job;
    vs_free(job, sweep->block);
    vs_free(job, sweep->block_slots);
    sweep->block_room = columns;
    sweep->block = VS_NEW(job, double, 2 * columns + vs_cholesky_start(columns));
    sweep->block_slots = VS_NEW(job, size_t, columns);
    return vs_job_status(job);
}

static size_t widest_term(const vs_problem *problem)
{
    size_t widest = 1;
    for (size_t term = 0; term < problem->terms; term++) {
        const size_t width = vs_term_width(problem, term);
        if (width > widest && (width <= problem->max_columns || vs_may_overlap(problem, term)))
            widest = width;
    }
    return widest;
}

vs_status vs_sweep_start(const vs_gram *gram, vs_sweep *sweep)
{
    vs_job *job = gram->job;
    const size_t stride = gram->stride;
    *sweep = (vs_sweep){
        .gram = gram,
        .cache = {.gram = gram},
        .part = {.source = gram},
        .rows = VS_NEW(job, vs_swept_row, gram->problem->max_columns + 1),
        .diagonal = VS_NEW(job, double, stride),
        .cross = VS_NEW(job, double, stride),
        .blocks = VS_NEW(job, double, gram->first_block[gram->problem->terms]),
        .inside = VS_NEW(job, double, stride),
        .pivot_row = VS_NEW(job, double, stride),
        .residual = VS_NEW(job, double, gram->z.rows),
        .last = {.diagonal = VS_NEW(job, double, stride), .cross = VS_NEW(job, double, stride)},
        .widest_term = widest_term(gram->problem)};
    if (gram->problem->may_overlap)
        sweep->aliased = VS_NEW(job, size_t, stride);
    return make_block_room(sweep, sweep->widest_term);
}

void vs_sweep_clear(vs_sweep *sweep)
{
    const vs_gram *gram = sweep->gram;
    for (size_t j = 0; j < gram->stride; j++) {
        sweep->diagonal[j] = 1;
        sweep->cross[j] = gram->response[j];
        sweep->inside[j] = 0;
    }
    memcpy(sweep->blocks, gram->blocks, gram->first_block[gram->problem->terms] * sizeof(double));
    sweep->q = sweep->largest_q = sweep->inflation = 1;
    sweep->count = sweep->aliased_count = sweep->flips = 0;
    sweep->dropped_inflation = 0;
    sweep->log_determinant = 0;
    sweep->broken = false;
    sweep->last.is_pending = false;
}

vs_status vs_sweep_narrow(vs_sweep *sweep, const size_t *columns, size_t count)
{
    sweep->gram = sweep->cache.gram;
    if (!columns)
        return VS_OK;
    VS_TRY(vs_choose_part(&sweep->part, columns, count));
    sweep->gram = &sweep->part.gram;
    return VS_OK;
}

void vs_sweep_finish(vs_sweep *sweep)
{
    vs_gram_forget(&sweep->cache);
    for (size_t i = 0; i < sweep->made; i++)
        vs_free(sweep->gram->job, sweep->rows[i].values);
}

vs_status vs_sweep_make_row(vs_sweep *sweep)
{
    const vs_gram *gram = sweep->cache.gram;
    sweep->rows[sweep->made++].values = VS_NEW(gram->job, double, gram->stride);
    return vs_job_status(gram->job);
}

void vs_sweep_update_blocks(vs_sweep *sweep, double reciprocal)
{
    const size_t *first = sweep->gram->problem->first_column;
    const double *row = sweep->pivot_row;
    double *next = sweep->blocks;
    for (size_t term = 0; term < sweep->gram->problem->terms; term++)
        for (size_t a = first[term] + 1; a < first[term + 1]; a++)
            for (size_t b = first[term]; b < a; b++)
                *next++ -= row[a] * reciprocal * row[b];
}

static void settle(vs_sweep *sweep)
{
    if (sweep->last.is_pending)
        VS_DISPATCH(sweep->gram->job->isa, vs_sweep_settle)(sweep);
}

/* The residuals of the present slopes are swept as if they were the response, which corrects the
 * slopes and gives all else. */
void vs_sweep_polish(vs_sweep *sweep)
{
    settle(sweep);
    const vs_gram *gram = sweep->gram;
    double *residual = sweep->residual;
    double *products = sweep->pivot_row;
    double *cross = sweep->cross;
    const double *response = vs_at(gram->z, 0, vs_response_column(gram->problem));
    memcpy(residual, response, gram->z.rows * sizeof *residual);
    for (const vs_swept_row *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
        const double *values = vs_gram_values(gram, row->column);
        for (size_t i = 0; i < gram->z.rows; i++)
            residual[i] -= cross[row->column] * values[i];
    }
    vs_gram_apply(gram, residual, products);
    sweep->q = vs_dot(residual, residual, gram->z.rows);
    for (size_t j = 0; j < gram->columns; j++)
        cross[j] = sweep->inside[j] != 0 ? cross[j] : products[j];
    for (const vs_swept_row *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
        for (size_t j = 0; j < gram->columns; j++)
            cross[j] -= products[row->column] * row->values[j];
        for (const vs_swept_row *other = sweep->rows; other < sweep->rows + sweep->count; other++)
            sweep->q +=
                products[row->column] * row->values[other->column] * products[other->column];
    }
    sweep->largest_q = sweep->q;
}

static bool is_column_of(const vs_problem *problem, size_t term, size_t column)
{
    return column >= problem->first_column[term] && column < problem->first_column[term + 1];
}

static vs_status flip_column(vs_sweep *sweep, size_t column)
{
    if (vs_is_diluted(sweep->gram->problem))
        sweep->log_determinant += log(fabs(sweep->diagonal[column]));
    return VS_DISPATCH(sweep->gram->job->isa, vs_sweep_flip)(sweep, column);
}

static vs_status add_term(vs_sweep *sweep, size_t term)
{
    const vs_problem *problem = sweep->gram->problem;
    for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++) {
        VS_TRY(flip_column(sweep, j));
        if (sweep->inside[j] != 0)
            continue;
        sweep->broken = !vs_may_overlap(problem, term);
        if (sweep->broken)
            return VS_OK;
        sweep->aliased[sweep->aliased_count++] = j;
    }
    if (sweep->widest_term + sweep->aliased_count > sweep->block_room)
        return make_block_room(sweep, sweep->widest_term + 2 * sweep->aliased_count);
    return VS_OK;
}

/* Other terms' columns that were aliased with this one's take their place. */
static vs_status drop_term(vs_sweep *sweep, size_t term)
{
    const vs_problem *problem = sweep->gram->problem;
    for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
        if (sweep->inside[j] != 0)
            VS_TRY(flip_column(sweep, j));
    if (!vs_may_overlap(problem, term))
        return VS_OK;

    size_t kept = 0;
    for (size_t i = 0; i < sweep->aliased_count; i++) {
        const size_t column = sweep->aliased[i];
        if (is_column_of(problem, term, column))
            continue;
        VS_TRY(flip_column(sweep, column));
        if (sweep->inside[column] == 0)
            sweep->aliased[kept++] = column;
    }
    sweep->aliased_count = kept;
    return VS_OK;
}

vs_status vs_sweep_term(vs_sweep *sweep, size_t term, bool adds)
{
    if (sweep->broken)
        return VS_OK;
    return adds ? add_term(sweep, term) : drop_term(sweep, term);
}

/* The columns that flipping a term would sweep, one after another, on paper. */
typedef struct {
    const vs_sweep *sweep;
    size_t count;
    double *products; /* of the next column with the earlier ones */
    double *triangle;
    double least_pivot;
    bool may_alias;
    vs_fit_summary left;
} trial;

/* The first `count` products must be filled. Element i of `cross` is the i-th column's product with
 * the response, given the earlier ones. */
static inline void try_column(trial *self, size_t column, double *cross)
{
    const vs_sweep *sweep = self->sweep;
    const size_t place = self->count++;
    const double pivot =
        vs_cholesky_row(self->triangle, place, self->products, sweep->diagonal[column]);
    const double *multipliers = self->triangle + vs_cholesky_start(place);
    cross[place] = sweep->cross[column];
    for (size_t i = 0; i < place; i++)
        cross[place] -= cross[i] * multipliers[i];

    const bool leaves = sweep->inside[column] != 0;
    const bool is_clear =
        leaves ? pivot < 0 : pivot > self->least_pivot && pivot > sweep->gram->pivot_floor[column];
    const double reciprocal = is_clear ? 1 / pivot : 0;
    vs_cholesky_close_row(self->triangle, place, reciprocal);
    self->left.q -= cross[place] * cross[place] * reciprocal;
    if (is_clear && vs_is_diluted(sweep->gram->problem))
        self->left.log_determinant += log(fabs(pivot));
    if (is_clear)
        self->left.rank = leaves ? self->left.rank - 1 : self->left.rank + 1;
    else if (leaves || !self->may_alias)
        self->left.q = NAN;
}

static void try_whole_term(trial *self, size_t term, double *cross)
{
    const vs_gram *gram = self->sweep->gram;
    const double *block = self->sweep->blocks + gram->first_block[term];
    const size_t first = gram->problem->first_column[term];
    for (size_t i = 0; i < vs_term_width(gram->problem, term); i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            self->products[earlier] = *block++;
        try_column(self, first + i, cross);
    }
}

/* The term's swept columns leave, and then the other terms' aliased columns try to enter. Two
 * aliased columns have the product 0, since nothing is left of either. */
static void try_dropping_overlap(trial *self, size_t term, size_t *slots, double *cross)
{
    const vs_sweep *sweep = self->sweep;
    const vs_problem *problem = sweep->gram->problem;
    size_t leaving = 0;
    for (size_t slot = 0; slot < sweep->count; slot++) {
        const size_t column = sweep->rows[slot].column;
        if (!is_column_of(problem, term, column))
            continue;
        for (size_t i = 0; i < leaving; i++)
            self->products[i] = sweep->rows[slots[i]].values[column];
        try_column(self, column, cross);
        slots[leaving++] = slot;
    }
    for (size_t a = 0; a < sweep->aliased_count; a++) {
        const size_t column = sweep->aliased[a];
        if (is_column_of(problem, term, column))
            continue;
        for (size_t i = 0; i < self->count; i++)
            self->products[i] = i < leaving ? sweep->rows[slots[i]].values[column] : 0;
        try_column(self, column, cross);
    }
}

vs_fit_summary vs_sweep_flipped(vs_sweep *sweep, size_t term, bool is_present, double least_pivot)
{
    double *cross = sweep->block + sweep->block_room;
    trial self = {.sweep = sweep,
                  .products = sweep->block,
                  .triangle = cross + sweep->block_room,
                  .least_pivot = least_pivot,
                  .may_alias = vs_may_overlap(sweep->gram->problem, term),
                  .left = {sweep->q, sweep->count, sweep->log_determinant}};
    if (is_present && self.may_alias && sweep->aliased_count > 0)
        try_dropping_overlap(&self, term, sweep->block_slots, cross);
    else
        try_whole_term(&self, term, cross);
    return self.left;
}

/* Fills the swept matrix's elements for a column of the model and each of `others`. */
static void products_inside(const vs_sweep *sweep, size_t column, const size_t *others,
                            size_t count, double *products)
{
    const vs_swept_row *row = sweep->rows;
    while (row->column != column)
        row++;
    for (size_t i = 0; i < count; i++)
        products[i] = row->values[others[i]];
}

/* The same for a column outside it, and `others` that are outside too. */
static void products_outside(vs_sweep *sweep, size_t column, const size_t *others, size_t count,
                             double *products)
{
    const double *unswept = count > 0 ? vs_sweep_products(sweep, column) : NULL;
    for (size_t i = 0; i < count; i++) {
        double product = unswept[others[i]];
        for (const vs_swept_row *row = sweep->rows; row < sweep->rows + sweep->count; row++)
            product -= unswept[row->column] * row->values[others[i]];
        products[i] = product;
    }
}

vs_fit_summary vs_sweep_flipped_columns(vs_sweep *sweep, const size_t *columns, size_t count,
                                        double least_pivot)
{
    enum { MOST = VS_MOST_FLIPPED };
    double later[MOST][MOST]; /* [i][j], for j above i */
    settle(sweep);
    for (size_t i = 0; i + 1 < count; i++) {
        if (sweep->inside[columns[i]] != 0)
            products_inside(sweep, columns[i], columns + i + 1, count - i - 1, &later[i][i + 1]);
        else
            products_outside(sweep, columns[i], columns + i + 1, count - i - 1, &later[i][i + 1]);
    }

    double products[MOST];
    double cross[MOST];
    double triangle[MOST * (MOST + 1) / 2];
    trial self = {.sweep = sweep,
                  .products = products,
                  .triangle = triangle,
                  .least_pivot = least_pivot,
                  .left = {sweep->q, sweep->count, sweep->log_determinant}};
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < j; i++)
            products[i] = later[i][j];
        try_column(&self, columns[j], cross);
    }
    return self.left;
}
