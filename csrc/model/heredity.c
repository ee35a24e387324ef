#include "model/heredity.h"

static vs_status list_children(vs_job *job, vs_heredity *heredity)
{
    const size_t links = heredity->first_parent[heredity->terms];
    size_t *first = VS_NEW(job, size_t, heredity->terms + 1);
    size_t *children = VS_NEW(job, size_t, links);
    VS_TRY(vs_job_status(job));

    /* Each list is filled from its end, which leaves `first` at its start. */
    for (size_t i = 0; i < links; i++)
        first[heredity->parents[i]]++;
    for (size_t term = 0; term < heredity->terms; term++)
        first[term + 1] += first[term];
    for (size_t child = heredity->terms; child-- > 0;)
        for (size_t i = heredity->first_parent[child]; i < heredity->first_parent[child + 1]; i++)
            children[--first[heredity->parents[i]]] = child;

    heredity->first_child = first;
    heredity->children = children;
    return VS_OK;
}

/* A topological sort, breadth first: so the last parent to be reached has the highest order. */
static vs_status find_orders(vs_job *job, vs_heredity *heredity)
{
    size_t *order = VS_NEW(job, size_t, heredity->terms);
    size_t *parents_left = VS_NEW(job, size_t, heredity->terms);
    size_t *queue = VS_NEW(job, size_t, heredity->terms);
    VS_TRY(vs_job_status(job));

    size_t queued = 0;
    for (size_t term = 0; term < heredity->terms; term++) {
        parents_left[term] = heredity->first_parent[term + 1] - heredity->first_parent[term];
        if (parents_left[term] == 0)
            queue[queued++] = term;
    }
    for (size_t next = 0; next < queued; next++) {
        const size_t term = queue[next];
        for (size_t i = heredity->first_child[term]; i < heredity->first_child[term + 1]; i++) {
            const size_t child = heredity->children[i];
            if (--parents_left[child] == 0) {
                order[child] = order[term] + 1;
                queue[queued++] = child;
            }
        }
    }
    if (queued < heredity->terms)
        return vs_fail(job, "a term is its own ancestor");

    heredity->order = order;
    heredity->orders = queued > 0 ? order[queue[queued - 1]] + 1 : 1;
    vs_free(job, parents_left);
    vs_free(job, queue);
    return VS_OK;
}

vs_status vs_complete_heredity(vs_job *job, vs_heredity *heredity)
{
    VS_TRY(list_children(job, heredity));
    return find_orders(job, heredity);
}
