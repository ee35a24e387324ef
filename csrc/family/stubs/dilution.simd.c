/* Dilution (model/dilution.h) for the leaves of a batch of stubs. A column's pivot, given some
 * terms, is the Q that it would have as their response, so the kernel for Q finds all the pivots.
 */
#include "family/stubs/batch.h"

/* Makes `part` the batch whose response is at `position`, with the terms above it. If that is
 * inside a term, what lies above it there becomes the part's lowest term. */
static void cut_above(const vs_batch *batch, size_t term, size_t position, size_t rest_of_term,
                      vs_batch *part)
{
    part->columns = batch->columns - position;
    part->terms = 0;
    if (rest_of_term > 0)
        part->width[part->terms++] = rest_of_term;
    for (size_t higher = term + 1; higher < batch->terms; higher++)
        part->width[part->terms++] = batch->width[higher];
    part->plain = part->terms >= VS_GROUP_TERMS;
    for (size_t i = 0; i <= part->columns; i++) {
        const vs_vec *row = batch->triangle + vs_packed_row(position + i) + position;
        memcpy(part->triangle + vs_packed_row(i), row, (i + 1) * sizeof *row);
        part->min_pivot[i] = vs_splat(0);
    }
}

/* Fills the log determinants of the leaves whose lowest term is this one, from those without it.
 * Its columns end at position `top`. */
static void add_lowest_term(const vs_queues *queues, const vs_batch *batch, size_t term, size_t top)
{
    vs_vec triangle[(VS_MAX_STUB_COLUMNS + 1) * (VS_MAX_STUB_COLUMNS + 2) / 2];
    vs_batch part;
    part.triangle = triangle;
    const size_t bit = (size_t)1 << term;
    const size_t subsets = (size_t)1 << (batch->terms - 1 - term); /* of the higher terms */
    for (size_t done = 0; done < batch->width[term]; done++) {
        cut_above(batch, term, top - done, done, &part);
        vs_batch_residuals(queues, &part, queues->pivots);

        /* After the first column, only the part's leaves that hold the term's others count. */
        const size_t step = done == 0 ? 1 : 2;
        const vs_vec *pivots = queues->pivots + (step - 1);
        const vs_vec *before = queues->log_determinants + (done == 0 ? 0 : bit);
        vs_vec *after = queues->log_determinants + bit;
        for (size_t subset = 0; subset < subsets; subset++)
            after[2 * bit * subset] = before[2 * bit * subset] + vs_log(pivots[step * subset]);
    }
}

vs_status vs_dilute_scores(vs_queues *queues, const vs_batch *batch, vs_vec *scores,
                           vs_vec *largest)
{
    const vs_pass *pass = queues->pass;
    if (!vs_is_diluted(pass->problem))
        return VS_OK;
    if (!queues->pivots) {
        const size_t leaves = (size_t)VS_GROUP + ((size_t)1 << pass->stub_terms);
        queues->log_determinants = VS_NEW(pass->job, vs_vec, leaves);
        queues->pivots = VS_NEW(pass->job, vs_vec, leaves);
        VS_TRY(vs_job_status(pass->job));
    }

    size_t top = batch->columns;
    for (size_t term = batch->terms; term-- > 0; top -= batch->width[term])
        add_lowest_term(queues, batch, term, top);

    const double power = pass->problem->dilution;
    for (size_t size = 0; size <= batch->terms; size++)
        largest[size] = vs_splat(-INFINITY);
    for (size_t first = 0; first < vs_leaf_count(batch); first += VS_GROUP) {
        vs_vec *by_size = largest + vs_leaf_size(first);
#pragma GCC unroll 16
        for (size_t i = 0; i < VS_GROUP; i++) {
            scores[first + i] += power * queues->log_determinants[first + i];
            by_size[vs_leaf_size(i)] = vs_max(scores[first + i], by_size[vs_leaf_size(i)]);
        }
    }
    return VS_OK;
}
