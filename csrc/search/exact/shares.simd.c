#include "base/vector.h"
#include "search/exact/bound.h"

static const double LARGEST_EXPONENT = 650;

static vs_status start(vs_bounder *bounder)
{
    vs_job *job = bounder->tree->job;
    const size_t stride = bounder->tables->design.stride;
    bounder->by_order = (vs_order_bounder){.tree = bounder->tree, .stride = stride};
    bounder->bayes_factors = bounder->tables->design;
    bounder->bayes_factors.log_largest = VS_NEW(job, double, stride);
    bounder->bayes_factors.log_sum = VS_NEW(job, double, stride);
    bounder->share = VS_NEW(job, double, stride);
    return vs_job_status(job);
}

/* With costs, sets are counted among as many of the root's last terms as hold all the free ones. */
static size_t enclosing_terms(const vs_bound_tables *tables, const vs_node *node)
{
    size_t count = 0;
    for (size_t i = 0; i < node->free_terms; i++)
        if (tables->place[node->free.terms[i]] >= count)
            count = tables->place[node->free.terms[i]] + 1;
    return count;
}

static vs_set_bounds bound_sets(vs_bounder *bounder, const vs_node *node)
{
    const vs_problem *problem = bounder->tree->problem;
    const vs_bound_tables *tables = bounder->tables;
    if (problem->by_order)
        return vs_bound_by_order(&bounder->by_order, node);
    const size_t among = problem->cost ? enclosing_terms(tables, node) : node->free_terms;
    return (vs_set_bounds){.log_sum = tables->log_count + among * tables->design.stride};
}

static double sum_shares(const vs_bounder *bounder, const vs_node *node, vs_set_bounds sets,
                         double log_threshold)
{
    const vs_subtree_bounds *bayes_factors = &bounder->bayes_factors;
    const double *log_prior = bounder->tables->log_prior + node->size;
    vs_vec total = {0};
    for (size_t j = 0; j <= node->free_terms; j += VS_LANES) {
        vs_vec log_weight =
            vs_load(bayes_factors->log_largest + j) + vs_load(sets.log_sum + j) + sets.log_bonus;
        if (bayes_factors->has_sum) {
            vs_vec by_sum = vs_load(bayes_factors->log_sum + j);
            if (sets.log_largest)
                by_sum += vs_load(sets.log_largest + j);
            log_weight = vs_min(log_weight, by_sum);
        }
        const vs_vec log_share = log_weight + vs_load(log_prior + j) - (node->cost + log_threshold);
        const vs_vec share = vs_exp(vs_min(vs_splat(LARGEST_EXPONENT), log_share));
        const vs_vec of_real_sizes = vs_first_lanes(share, node->free_terms + 1 - j);
        vs_store(bounder->share + j, of_real_sizes);
        total += of_real_sizes;
    }
    return vs_sum(total);
}

double VS_PER_ISA(vs_bound_node)(vs_bounder *bounder, const vs_node *node, double log_threshold)
{
    const vs_subtrees *subtrees = bounder->tree->problem->family->subtrees;
    vs_subtree_bounds *bayes_factors = &bounder->bayes_factors;
    if (!bounder->share && start(bounder) != VS_OK)
        return INFINITY;
    const vs_set_bounds sets = bound_sets(bounder, node);
    if (!sets.log_sum ||
        subtrees->bound(bounder->scratch, bounder->tree, node, bayes_factors) != VS_OK)
        return INFINITY;

    const double bound = sum_shares(bounder, node, sets, log_threshold);
    if (bound < 1 || !node->new_model || !subtrees->sharpen || bayes_factors->least_eigenvalue == 0)
        return bound;
    subtrees->sharpen(bounder->scratch, node, bayes_factors);
    return bayes_factors->has_sum ? sum_shares(bounder, node, sets, log_threshold) : bound;
}
