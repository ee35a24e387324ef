#include "search/sample/lineage.h"

/* Adding SIZE_MAX takes 1 away. */
static const size_t COUNT = 1;
static const size_t UNCOUNT = SIZE_MAX;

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

vs_status vs_lineage_start(vs_job *job, const vs_problem *problem, const bool *present,
                           vs_lineage *lineage)
{
    const size_t orders = problem->heredity.orders;
    *lineage = (vs_lineage){.heredity = &problem->heredity,
                            .by_order = problem->by_order,
                            .present = present,
                            .allowed = VS_NEW(job, bool, problem->terms),
                            .dependants = VS_NEW(job, size_t, problem->terms),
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
    count_relatives(lineage, term, UNCOUNT);
}

void vs_lineage_after_flip(vs_lineage *lineage, size_t term)
{
    count_relatives(lineage, term, COUNT);
}

static double log_mass_after_flip(const vs_lineage *lineage, size_t term)
{
    const vs_heredity *heredity = lineage->heredity;
    const size_t *hinging = lineage->hinging + term * heredity->orders;
    const size_t step = lineage->present[term] ? UNCOUNT : COUNT;
    double log_mass = 0;
    for (size_t order = 0; order < heredity->orders; order++) {
        vs_order_count count = lineage->counts[order];
        count.allowed += step * hinging[order];
        if (order == heredity->order[term])
            count.chosen += step;
        log_mass += vs_order_log_mass(lineage->by_order, order, count);
    }
    return log_mass;
}

void vs_lineage_flips(const vs_lineage *lineage, double *log_mass)
{
    for (size_t term = 0; term < lineage->heredity->terms; term++) {
        const bool may_flip =
            lineage->present[term] ? lineage->dependants[term] == 0 : lineage->allowed[term];
        if (!may_flip)
            log_mass[term] = -INFINITY;
        else
            log_mass[term] = lineage->by_order ? log_mass_after_flip(lineage, term) : 0;
    }
}
