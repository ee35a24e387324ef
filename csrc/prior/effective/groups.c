#include "prior/effective/groups.h"

#include "prior/model/sizes.h"

static double cost_of(const vs_stated_prior *stated, size_t term)
{
    return stated->cost ? stated->cost[term] : 0;
}

static bool is_free(const vs_stated_prior *stated, size_t term)
{
    const vs_heredity *heredity = &stated->heredity;
    return !stated->by_order && heredity->order[term] == 0 && !vs_has_children(heredity, term);
}

/* Union-find, with path halving: the term that stands for this one's set. */
static size_t representative(size_t *link, size_t term)
{
    while (link[term] != term) {
        link[term] = link[link[term]];
        term = link[term];
    }
    return term;
}

/* The group of each term, by number. */
static vs_status number_groups(vs_job *job, const vs_stated_prior *stated, size_t *number,
                               size_t *count)
{
    const vs_heredity *heredity = &stated->heredity;
    size_t *link = VS_NEW(job, size_t, heredity->terms);
    VS_TRY(vs_job_status(job));
    for (size_t term = 0; term < heredity->terms; term++)
        link[term] = term;
    for (size_t term = 0; term < heredity->terms; term++)
        for (size_t i = heredity->first_parent[term]; i < heredity->first_parent[term + 1]; i++) {
            const size_t own = representative(link, term);
            link[own] = representative(link, heredity->parents[i]);
        }

    vs_dictionary labels = {0};
    for (size_t term = 0; term < heredity->terms; term++) {
        const bool by_cost = is_free(stated, term);
        const double label[] = {by_cost, by_cost ? cost_of(stated, term)
                                                 : (double)representative(link, term)};
        const vs_text text = {(const char *)label, sizeof label};
        VS_TRY(vs_intern(job, &labels, text, &number[term]));
        VS_TRY(vs_poll_at_size(job, term));
    }
    *count = labels.count;
    return VS_OK;
}

/* Lists the terms of each group, lower orders first. */
static vs_status list_members(vs_job *job, const vs_heredity *heredity, const size_t *number,
                              size_t groups, vs_lists *members)
{
    const size_t d = heredity->terms;
    size_t *one_each = VS_NEW(job, size_t, d + 1);
    size_t *terms = VS_NEW(job, size_t, d);
    size_t *filled = VS_NEW(job, size_t, groups);
    VS_TRY(vs_job_status(job));
    for (size_t term = 0; term <= d; term++)
        one_each[term] = term;
    vs_lists orders;
    VS_TRY(
        vs_invert_lists(job, (vs_lists){one_each, heredity->order}, d, heredity->orders, &orders));
    VS_TRY(vs_invert_lists(job, (vs_lists){one_each, number}, d, groups, members));
    for (size_t i = 0; i < d; i++) {
        const size_t term = orders.items[i];
        const size_t own = number[term];
        terms[members->first[own] + filled[own]] = term;
        filled[own]++;
    }
    members->items = terms;
    return VS_OK;
}

/* Numbers the group's terms afresh, as a connected set. `place` is scratch, by term. */
static vs_status connect_group(vs_job *job, const vs_stated_prior *stated, size_t *place,
                               vs_term_group *group)
{
    const vs_heredity *heredity = &stated->heredity;
    const vs_lists parents = {heredity->first_parent, heredity->parents};
    size_t *order = VS_NEW(job, size_t, group->count);
    size_t *first = VS_NEW(job, size_t, group->count + 1);
    double *cost = VS_NEW(job, double, group->count);
    group->set = VS_NEW(job, vs_connected_terms, 1);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < group->count; i++) {
        const size_t term = group->terms[i];
        place[term] = i;
        first[i + 1] = first[i] + vs_list_length(parents, term);
        order[i] = heredity->order[term];
        cost[i] = cost_of(stated, term);
    }

    size_t *items = VS_NEW(job, size_t, first[group->count]);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < group->count; i++) {
        const size_t *own_parents = parents.items + parents.first[group->terms[i]];
        for (size_t j = 0; j < first[i + 1] - first[i]; j++)
            items[first[i] + j] = place[own_parents[j]];
    }
    *group->set = (vs_connected_terms){.job = job,
                                       .count = group->count,
                                       .weak = heredity->weak,
                                       .rough = stated->rough,
                                       .cost = cost,
                                       .order = order,
                                       .parents = {first, items},
                                       .by_order = stated->by_order};
    return vs_find_symmetries(group->set);
}

vs_status vs_group_terms(vs_job *job, const vs_stated_prior *stated, vs_term_group **groups,
                         size_t *count)
{
    size_t *number = VS_NEW(job, size_t, stated->heredity.terms);
    size_t *place = VS_NEW(job, size_t, stated->heredity.terms);
    VS_TRY(vs_job_status(job));
    *count = 1;
    if (!stated->by_order)
        VS_TRY(number_groups(job, stated, number, count));
    vs_lists members;
    VS_TRY(list_members(job, &stated->heredity, number, *count, &members));

    *groups = VS_NEW(job, vs_term_group, *count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < *count; i++) {
        vs_term_group *group = &(*groups)[i];
        group->terms = members.items + members.first[i];
        group->count = vs_list_length(members, i);
        if (is_free(stated, group->terms[0]))
            group->cost = cost_of(stated, group->terms[0]);
        else
            VS_TRY(connect_group(job, stated, place, group));
    }
    return VS_OK;
}
