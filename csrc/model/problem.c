#include "model/problem.h"

#include <string.h>

size_t vs_model_width(const vs_problem *problem, vs_model model)
{
    size_t width = 0;
    for (size_t i = 0; i < model.size; i++)
        width += vs_term_width(problem, model.terms[i]);
    return width;
}

void vs_list_columns(const vs_problem *problem, vs_model model, size_t *columns)
{
    const size_t *first = problem->first_column;
    for (size_t i = 0; i < model.size; i++)
        for (size_t j = first[model.terms[i]]; j < first[model.terms[i] + 1]; j++)
            *columns++ = j;
}

bool vs_can_enter(const vs_problem *problem, size_t term)
{
    size_t constant = 0;
    for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
        constant += problem->min_pivot[j] >= 1;
    if (vs_may_overlap(problem, term))
        return constant < vs_term_width(problem, term);
    return constant == 0 || vs_allows_saturation(problem);
}

double vs_model_cost(const vs_problem *problem, const size_t *terms, size_t size, bool *present)
{
    const vs_heredity *heredity = &problem->heredity;
    vs_order_count counts[VS_MAX_ORDERS];
    if (problem->by_order)
        memset(counts, 0, heredity->orders * sizeof *counts);

    double cost = 0;
    for (size_t i = 0; i < size; i++) {
        cost += vs_term_cost(problem, terms[i]);
        if (problem->by_order)
            vs_flip_order_counts(heredity, terms[i], present, counts);
        present[terms[i]] = true;
    }
    if (problem->by_order)
        cost -= vs_by_order_log_mass(problem->by_order, counts);

    for (size_t i = 0; i < size; i++)
        if (!vs_parents_allow(heredity, terms[i], present))
            cost = INFINITY;
    for (size_t i = 0; i < size; i++)
        present[terms[i]] = false;
    return cost;
}
