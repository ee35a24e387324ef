/* Turns a batch's values of Q into log weights. */
#include "family/gaussian/scores.h"

#include <float.h>

#include "family/gaussian/polynomials.h"

/* Fitting a polynomial costs about as much as it saves on this many leaves. */
enum { LEAVES_PER_POLYNOMIAL = 48 };

/* For a polynomial: on log B, and relatively on a ratio of two of the tables' values. */
static const double TOLERANCE = 2e-11, RATIO_TOLERANCE = 2e-10;

typedef struct {
    vs_bf_table *table;
    vs_bf_lanes rows[VS_MAX_STUB_COLUMNS + 1]; /* by the columns that a leaf adds */
    size_t columns[VS_GROUP];                  /* that each leaf of a group adds, and its cost */
    vs_vec cost[VS_GROUP];
    vs_polynomials range;
    vs_polynomial polynomials[VS_MAX_STUB_COLUMNS + 1]; /* like `rows` */
} scorer;

static vs_status prepare(scorer *self, vs_bf_table *table, const vs_batch *batch)
{
    self->table = table;
    for (int lane = 0; lane < VS_LANES; lane++)
        for (size_t c = 0; c <= batch->columns; c++) {
            const vs_bf_row *row = vs_bf_table_row(self->table, batch->lane[lane].columns + c);
            if (!row)
                return vs_job_status(self->table->job);
            vs_set_bf_lane(&self->rows[c], lane, row);
        }
    self->columns[0] = 0;
    self->cost[0] = vs_splat(0);
    for (size_t leaf = 1; leaf < VS_GROUP; leaf++) {
        const size_t term = (size_t)__builtin_ctzl(leaf);
        const size_t rest = leaf & (leaf - 1);
        self->columns[leaf] = self->columns[rest] + (term < batch->terms ? batch->width[term] : 0);
        self->cost[leaf] = self->cost[rest] + batch->cost[term];
    }
    return VS_OK;
}

/* What the terms above a group's own add to each of its leaves. */
typedef struct {
    size_t columns, size;
    vs_vec cost;
} group;

VS_INLINE group group_at(const vs_batch *batch, size_t first, bool plain)
{
    group at = {.size = vs_leaf_size(first)};
    if (plain && batch->columns == batch->terms)
        at.columns = at.size;
    else
        for (size_t bits = first; bits != 0; bits &= bits - 1) {
            at.columns += batch->width[__builtin_ctzl(bits)];
            at.cost += batch->cost[__builtin_ctzl(bits)];
        }
    return at;
}

VS_INLINE void keep_scores(const scorer *self, group at, bool plain, const vs_vec *values,
                           const vs_vec *q, vs_vec *scores, vs_vec *largest)
{
    vs_vec group_largest[VS_GROUP_TERMS + 1];
    memcpy(group_largest, largest + at.size, sizeof group_largest);
#pragma GCC unroll 16
    for (size_t i = 0; i < VS_GROUP; i++) {
        vs_vec score = values[i];
        if (!plain)
            score =
                vs_select(q[i] < INFINITY, score - (at.cost + self->cost[i]), vs_splat(-INFINITY));
        scores[i] = score;
        group_largest[vs_leaf_size(i)] = vs_max(score, group_largest[vs_leaf_size(i)]);
    }
    memcpy(largest + at.size, group_largest, sizeof group_largest);
}

VS_INLINE void build_missing_pieces(const scorer *self, group at, const vs_vec *q, vs_vec *values)
{
    for (size_t i = 0; i < VS_GROUP; i++)
        if (vs_any_nan(values[i]))
            values[i] = vs_bf_build(self->table, &self->rows[at.columns + self->columns[i]], q[i]);
}

/* Each group's pieces are located while the last one's are read, so that divisions run beside
 * shuffles, and no load waits for its address. */
VS_INLINE void look_up_leaves(const scorer *self, const vs_batch *batch, bool plain,
                              const vs_vec *q, vs_vec *scores, vs_vec *largest)
{
    const vs_bf_table table = *self->table;
    const size_t leaves = vs_leaf_count(batch);
    vs_bf_place places[VS_GROUP];
    group at = group_at(batch, 0, plain);
    for (size_t i = 0; i < VS_GROUP; i++)
        places[i] = vs_bf_locate(&table, &self->rows[at.columns + self->columns[i]], q[i]);
    for (size_t first = 0; first < leaves; first += VS_GROUP) {
        const size_t following = first + VS_GROUP < leaves ? first + VS_GROUP : first;
        const group next = group_at(batch, following, plain);
        vs_vec values[VS_GROUP];
        vs_vec sum = {0};
#pragma GCC unroll 2
        for (size_t i = 0; i < VS_GROUP; i++) {
            values[i] = vs_bf_evaluate(&places[i]);
            sum += values[i];
            places[i] = vs_bf_locate(&table, &self->rows[next.columns + self->columns[i]],
                                     q[following + i]);
        }
        if (vs_any_nan(sum))
            build_missing_pieces(self, at, q + first, values);
        keep_scores(self, at, plain, values, q + first, scores + first, largest);
        at = next;
    }
}

/* Bit c says whether some leaf adds c columns. */
static uint64_t added_columns(const vs_batch *batch)
{
    uint64_t possible = 1;
    for (size_t term = 0; term < batch->terms; term++)
        possible |= possible << batch->width[term];
    return possible;
}

/* Of the table's values or, with a `divisor`, of their exponentials over those of its table. */
static bool fit_polynomial(scorer *self, const scorer *divisor, size_t columns)
{
    const vs_vec *nodes = self->range.nodes;
    vs_vec values[VS_CHEBYSHEV_TERMS];
    for (int i = 0; i < VS_CHEBYSHEV_TERMS; i++)
        values[i] = vs_bf_lookup(self->table, &self->rows[columns], nodes[i]);
    const vs_vec rounding =
        8 * DBL_EPSILON * (vs_abs(values[0]) + (double)self->table->prior->n / 4);
    if (!divisor)
        return vs_fit_polynomial(&self->range, values, TOLERANCE + rounding,
                                 &self->polynomials[columns]);

    for (int i = 0; i < VS_CHEBYSHEV_TERMS; i++)
        values[i] =
            vs_exp(values[i] - vs_bf_lookup(divisor->table, &divisor->rows[columns], nodes[i]));
    const vs_vec tolerance = vs_max((RATIO_TOLERANCE + rounding) * values[0], vs_splat(0));
    return vs_fit_polynomial(&self->range, values, tolerance, &self->polynomials[columns]);
}

/* Leaf 0 has the largest Q, and the triangle holds that of the leaf with every term. */
static bool fit_polynomials(scorer *self, const scorer *divisor, const vs_batch *batch,
                            const vs_vec *q)
{
    const uint64_t wanted = added_columns(batch);
    const vs_vec least_q = batch->triangle[0];
    if (vs_leaf_count(batch) < LEAVES_PER_POLYNOMIAL * (size_t)__builtin_popcountl(wanted) ||
        vs_any(least_q <= self->table->least_q) ||
        !vs_start_polynomials(&self->range, least_q, q[0]))
        return false;
    for (size_t columns = 0; columns <= batch->columns; columns++)
        if (wanted >> columns & 1 && !fit_polynomial(self, divisor, columns))
            return false;
    return true;
}

/* Horner's rule. */
VS_INLINE vs_vec evaluate(const vs_polynomial *polynomial, size_t degree, vs_vec x)
{
    vs_vec sum = polynomial->terms[degree];
#pragma GCC unroll 12
    for (size_t power = 1; power <= degree; power++)
        sum = sum * x + polynomial->terms[degree - power];
    return sum;
}

VS_INLINE void evaluate_to(const scorer *self, group at, size_t degree, const vs_vec *q,
                           vs_vec *values)
{
    const vs_vec centre = self->range.centre;
    const vs_vec scale = self->range.scale;
    const vs_polynomial *polynomials = self->polynomials + at.columns;
#pragma GCC unroll 4
    for (size_t i = 0; i < VS_GROUP; i++)
        values[i] = evaluate(&polynomials[self->columns[i]], degree, (q[i] - centre) * scale);
}

/* Each degree is compiled on its own, and the terms above a polynomial's own are 0. */
VS_INLINE void evaluate_group(const scorer *self, group at, const vs_vec *q, vs_vec *values)
{
    if (self->range.degree <= 6)
        evaluate_to(self, at, 6, q, values);
    else if (self->range.degree <= 8)
        evaluate_to(self, at, 8, q, values);
    else if (self->range.degree <= 10)
        evaluate_to(self, at, 10, q, values);
    else
        evaluate_to(self, at, 12, q, values);
}

VS_INLINE void evaluate_leaves(const scorer *self, const vs_batch *batch, bool plain,
                               const vs_vec *q, vs_vec *scores, vs_vec *largest)
{
    for (size_t first = 0; first < vs_leaf_count(batch); first += VS_GROUP) {
        const group at = group_at(batch, first, plain);
        vs_vec values[VS_GROUP];
        evaluate_group(self, at, q + first, values);
        keep_scores(self, at, plain, values, q + first, scores + first, largest);
    }
}

/* Each call with constant flags is compiled on its own. */
vs_status vs_batch_scores(vs_bf_table *table, const vs_batch *batch, const vs_vec *q,
                          vs_vec *scores, vs_vec *largest)
{
    scorer self;
    VS_TRY(prepare(&self, table, batch));
    for (size_t size = 0; size <= VS_MAX_STUB_TERMS; size++)
        largest[size] = vs_splat(-INFINITY);

    const bool is_smooth = fit_polynomials(&self, NULL, batch, q);
    if (is_smooth && batch->plain)
        evaluate_leaves(&self, batch, true, q, scores, largest);
    else if (is_smooth)
        evaluate_leaves(&self, batch, false, q, scores, largest);
    else if (batch->plain)
        look_up_leaves(&self, batch, true, q, scores, largest);
    else
        look_up_leaves(&self, batch, false, q, scores, largest);
    return VS_OK;
}

vs_status vs_batch_ratios(vs_bf_table *table, vs_bf_table *divisor, const vs_batch *batch,
                          const vs_vec *q, const vs_vec *divisor_scores, vs_vec *ratios)
{
    scorer self;
    scorer below;
    VS_TRY(prepare(&self, table, batch));
    VS_TRY(prepare(&below, divisor, batch));
    if (batch->plain && fit_polynomials(&self, &below, batch, q)) {
        for (size_t first = 0; first < vs_leaf_count(batch); first += VS_GROUP)
            evaluate_group(&self, group_at(batch, first, true), q + first, ratios + first);
        return VS_OK;
    }

    vs_vec largest[VS_MAX_STUB_TERMS + 1];
    VS_TRY(vs_batch_scores(table, batch, q, ratios, largest));
    for (size_t leaf = 0; leaf < vs_leaf_count(batch); leaf++)
        ratios[leaf] = vs_exp(ratios[leaf] - divisor_scores[leaf]);
    return VS_OK;
}
