#include "model/by_order.h"

#include "math/special.h"

vs_status vs_by_order_start(vs_job *job, const vs_heredity *heredity, const double *log_first,
                            vs_by_order *prior)
{
    if (heredity->orders > VS_MAX_ORDERS)
        return vs_fail(job, "the terms have %zu orders, but the prior by order has a limit of %d",
                       heredity->orders, VS_MAX_ORDERS);
    const size_t largest = 2 * heredity->terms;
    *prior = (vs_by_order){.heredity = *heredity,
                           .log_first = log_first,
                           .log_factorial = VS_NEW(job, double, largest + 1)};
    VS_TRY(vs_job_status(job));
    for (size_t i = 2; i <= largest; i++)
        prior->log_factorial[i] = vs_log_gamma((double)i + 1);
    return VS_OK;
}

double vs_by_order_log_mass(const vs_by_order *prior, const vs_order_count *counts)
{
    double log_mass = 0;
    for (size_t order = 0; order < prior->heredity.orders; order++)
        log_mass += vs_order_log_mass(prior, order, counts[order]);
    return log_mass;
}

static void step(size_t *count, bool downwards)
{
    *count = downwards ? *count - 1 : *count + 1;
}

void vs_flip_order_counts(const vs_heredity *heredity, size_t term, const bool *present,
                          vs_order_count *counts)
{
    const bool drops = present[term];
    step(&counts[heredity->order[term]].chosen, drops);
    for (size_t i = heredity->first_child[term]; i < heredity->first_child[term + 1]; i++) {
        const size_t child = heredity->children[i];
        if (vs_parent_decides(heredity, term, child, present))
            step(&counts[heredity->order[child]].allowed, drops);
    }
}
