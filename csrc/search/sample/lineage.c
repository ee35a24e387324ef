#include "search/sample/lineage.h"

/* Adding SIZE_MAX takes 1 away. */
static const size_t COUNT = 1;
static const size_t UNCOUNT = SIZE_MAX;

/* A term without children changes only the count of its own order when it flips. So its kind is
 * FIRST_LEAF, plus twice its order, plus 1 if it is present. */
enum { BARRED, PARENT, FIRST_LEAF, KINDS = FIRST_LEAF + 2 * VS_MAX_ORDERS };

static unsigned char kind_of(const vs_lineage *lineage, size_t term)
{
    if (!lineage->present[term] && !lineage->allowed[term])
        return BARRED;
    if (vs_has_children(lineage->heredity, term))
        return PARENT;
    const size_t order = lineage->by_order ? lineage->heredity->order[term] : 0;
    return (unsigned char)(FIRST_LEAF + 2 * order + lineage->present[term]);
}

/* Counts all that depends on the child's flag and on those of its parents, or takes it back. */
static void count_child(vs_lineage *lineage, size_t child, size_t step)
{
    const vs_heredity *heredity = lineage->heredity;
    const size_t order = heredity->order[child];
    lineage->allowed[child] = vs_parents_allow(heredity, child, lineage->present);
    if (lineage->allowed[child])
        lineage->counts[order].allowed += step;
    if (lineage->present[child])
        lineage->counts[order].chosen += step;
    if (lineage->present[child] && !lineage->allowed[child])
        lineage->orphans += step;
    lineage->kind[child] = kind_of(lineage, child);

    for (size_t i = heredity->first_parent[child]; i < heredity->first_parent[child + 1]; i++) {
        const size_t parent = heredity->parents[i];
        if (!vs_parent_decides(heredity, parent, child, lineage->present))
            continue;
        if (lineage->present[child])
            lineage->dependants[parent] += step;
        if (lineage->by_order)
            lineage->hinging[parent * heredity->orders + order] += step;
    }
}

static void count_relatives(vs_lineage *lineage, size_t term, size_t step)
{
    const vs_heredity *heredity = lineage->heredity;
    count_child(lineage, term, step);
    for (size_t i = heredity->first_child[term]; i < heredity->first_child[term + 1]; i++)
        count_child(lineage, heredity->children[i], step);
}

vs_status vs_lineage_start(vs_job *job, const vs_problem *problem, bool *present,
                           vs_lineage *lineage)
{
    const size_t orders = problem->heredity.orders;
    *lineage = (vs_lineage){.heredity = &problem->heredity,
                            .by_order = problem->by_order,
                            .present = present,
                            .allowed = VS_NEW(job, bool, problem->terms),
                            .dependants = VS_NEW(job, size_t, problem->terms),
                            .kind = VS_NEW(job, unsigned char, problem->terms),
                            .counts = VS_NEW(job, vs_order_count, orders)};
    if (problem->by_order)
        lineage->hinging = vs_alloc(job, problem->terms, orders * sizeof(size_t));
    VS_TRY(vs_job_status(job));
    for (size_t term = 0; term < problem->terms; term++)
        count_child(lineage, term, COUNT);
    return VS_OK;
}

void vs_lineage_before_flip(vs_lineage *lineage, size_t term)
{
    if (vs_has_children(lineage->heredity, term))
        count_relatives(lineage, term, UNCOUNT);
}

/* Of all that count_child counts, only this changes when a term without children flips. */
static void count_leaf(vs_lineage *lineage, size_t leaf)
{
    const vs_heredity *heredity = lineage->heredity;
    const size_t step = lineage->present[leaf] ? COUNT : UNCOUNT;
    lineage->counts[heredity->order[leaf]].chosen += step;
    if (!lineage->allowed[leaf])
        lineage->orphans += step;
    lineage->kind[leaf] = kind_of(lineage, leaf);
    for (size_t i = heredity->first_parent[leaf]; i < heredity->first_parent[leaf + 1]; i++)
        if (vs_parent_decides(heredity, heredity->parents[i], leaf, lineage->present))
            lineage->dependants[heredity->parents[i]] += step;
}

void vs_lineage_after_flip(vs_lineage *lineage, size_t term)
{
    if (vs_has_children(lineage->heredity, term))
        count_relatives(lineage, term, COUNT);
    else
        count_leaf(lineage, term);
}

static double log_mass_of(const vs_lineage *lineage, const vs_order_count *counts, size_t orphans)
{
    if (orphans > 0)
        return -INFINITY;
    return lineage->by_order ? vs_by_order_log_mass(lineage->by_order, counts) : 0;
}

static double log_mass_after_leaves(const vs_lineage *lineage, const size_t *leaves, size_t count)
{
    vs_order_count counts[VS_MAX_ORDERS];
    for (size_t order = 0; lineage->by_order && order < lineage->heredity->orders; order++)
        counts[order] = lineage->counts[order];
    size_t orphans = lineage->orphans;
    for (size_t i = 0; i < count; i++) {
        const size_t step = lineage->present[leaves[i]] ? UNCOUNT : COUNT;
        if (lineage->by_order)
            counts[lineage->heredity->order[leaves[i]]].chosen += step;
        if (!lineage->allowed[leaves[i]])
            orphans += step;
    }
    return log_mass_of(lineage, counts, orphans);
}

static void flip_all(vs_lineage *lineage, const size_t *terms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        vs_lineage_before_flip(lineage, terms[i]);
        lineage->present[terms[i]] = !lineage->present[terms[i]];
        vs_lineage_after_flip(lineage, terms[i]);
    }
}

double vs_lineage_log_mass_after(vs_lineage *lineage, const size_t *terms, size_t count)
{
    bool has_parent = false;
    for (size_t i = 0; i < count; i++) {
        has_parent |= vs_has_children(lineage->heredity, terms[i]);
        /* Too few terms are flipped for all that need this one to leave with it. */
        if (!lineage->heredity->weak && lineage->present[terms[i]] &&
            lineage->dependants[terms[i]] >= count)
            return -INFINITY;
    }
    if (!has_parent)
        return log_mass_after_leaves(lineage, terms, count);
    flip_all(lineage, terms, count);
    const double log_mass = log_mass_of(lineage, lineage->counts, lineage->orphans);
    flip_all(lineage, terms, count);
    return log_mass;
}

/* After a term of one order joins or leaves. `hinging` is its row of that table; NULL for zeros. */
static double log_mass_after(const vs_lineage *lineage, size_t own_order, size_t step,
                             const size_t *hinging)
{
    double log_mass = 0;
    for (size_t order = 0; order < lineage->heredity->orders; order++) {
        vs_order_count count = lineage->counts[order];
        if (hinging)
            count.allowed += step * hinging[order];
        if (order == own_order)
            count.chosen += step;
        log_mass += vs_order_log_mass(lineage->by_order, order, count);
    }
    return log_mass;
}

static double log_mass_after_parent(const vs_lineage *lineage, size_t term)
{
    const vs_heredity *heredity = lineage->heredity;
    const bool is_present = lineage->present[term];
    if (is_present && lineage->dependants[term] > 0)
        return -INFINITY;
    if (!lineage->by_order)
        return 0;
    return log_mass_after(lineage, heredity->order[term], is_present ? UNCOUNT : COUNT,
                          lineage->hinging + term * heredity->orders);
}

static void fill_kinds(const vs_lineage *lineage, double *log_mass)
{
    double *leaves = log_mass + FIRST_LEAF;
    log_mass[BARRED] = -INFINITY;
    leaves[0] = 0;
    leaves[1] = 0;
    for (size_t order = 0; lineage->by_order && order < lineage->heredity->orders; order++) {
        const vs_order_count count = lineage->counts[order];
        leaves[2 * order] = -INFINITY;
        leaves[2 * order + 1] = -INFINITY;
        if (count.chosen < count.allowed)
            leaves[2 * order] = log_mass_after(lineage, order, COUNT, NULL);
        if (count.chosen > 0)
            leaves[2 * order + 1] = log_mass_after(lineage, order, UNCOUNT, NULL);
    }
}

void vs_lineage_flips(const vs_lineage *lineage, const vs_subset *listed, const double *own,
                      double *log_mass)
{
    double by_kind[KINDS];
    fill_kinds(lineage, by_kind);
    const unsigned char *kinds = lineage->kind;
    const size_t *terms = listed->terms;
    const size_t count = listed->count;
    for (size_t place = 0; place < count; place++) {
        const size_t term = terms[place];
        const unsigned char kind = kinds[term];
        const double flipped =
            kind == PARENT ? log_mass_after_parent(lineage, term) : by_kind[kind];
        log_mass[place] = flipped + own[term];
    }
}
