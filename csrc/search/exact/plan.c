#include "search/exact/plan.h"

#include "search/exact/order.h"
#include "search/exact/pieces.h"
#include "search/exact/probe.h"

enum { MAX_PROBES = 6 };
enum { LEAST_BREADTH = 4, FAIR_BREADTH = 80, MOST_BREADTH = 256, BREADTH_PER_SECOND = 100 };

/* So short a search takes less time than it does to think about pruning. */
static const double BRIEF_SECONDS = 1e-3;

/* The dropped mass grows about as this power of the threshold. */
static const double DROP_EXPONENT = 0.7;

vs_explorer *vs_plan_explorer(const vs_plan *plan, size_t worker)
{
    if (plan->explorers[worker])
        return plan->explorers[worker];
    const vs_problem *problem = plan->problem;
    vs_explorer *explorer = VS_NEW(plan->job, vs_explorer, 1);
    if (!explorer || vs_tree_start(plan->job, problem, &plan->root, plan->may_be_redundant,
                                   &explorer->tree) != VS_OK)
        return NULL;
    if (problem->family->start(plan->job, problem, NULL, &explorer->scratch) != VS_OK)
        return NULL;
    explorer->bounder = (vs_bounder){
        .tree = &explorer->tree, .tables = &plan->bounds, .scratch = explorer->scratch};
    plan->explorers[worker] = explorer;
    return explorer;
}

vs_pass vs_plan_pass(const vs_plan *plan, size_t worker)
{
    return (vs_pass){.job = plan->job,
                     .problem = plan->problem,
                     .root = &plan->root,
                     .stub_terms = plan->stub_terms,
                     .scratch = plan->explorers[worker]->scratch};
}

double vs_own_log_mass(const vs_plan *plan, vs_explorer *explorer, const vs_node *node)
{
    double cost = 0;
    vs_node_costs(&explorer->tree, node, 0, &cost);
    const double log_weight =
        plan->subtrees->own_log_bf(explorer->scratch, &explorer->tree, node) - cost;
    return log_weight + plan->problem->log_prior[node->size];
}

typedef struct {
    const vs_plan *plan;
    vs_explorer *explorer;
    double log_mass;
} greedy;

static vs_verdict visit_greedily(void *data, vs_tree *tree, const vs_node *node)
{
    (void)tree;
    greedy *best = data;
    if (node->depth > node->size)
        return VS_TURN_BACK;
    const double log_mass = vs_own_log_mass(best->plan, best->explorer, node);
    if (log_mass > best->log_mass + 1e-6)
        best->log_mass = log_mass;
    return node->free_terms > 0 ? VS_GO_ON : VS_TURN_BACK;
}

/* The log mass of the best of the models made of the first so many terms in the plan's order. */
static vs_status find_greedy_mass(const vs_plan *plan, double *log_mass)
{
    greedy best = {.plan = plan, .explorer = vs_plan_explorer(plan, 0), .log_mass = -INFINITY};
    VS_TRY(vs_job_status(plan->job));
    VS_TRY(vs_walk(&best.explorer->tree, NULL, 0, visit_greedily, &best));
    *log_mass = best.log_mass;
    return VS_OK;
}

static double budget(const vs_plan *plan)
{
    return plan->settings.max_seconds * (double)plan->settings.shards;
}

/* Probing takes a small share of the search that it plans. Each shard repeats it, so past a breadth
 * that is a fair guide, it takes a small share of one shard. */
static double breadth_for(const vs_plan *plan, double seconds)
{
    const double for_whole = fmax(seconds * BREADTH_PER_SECOND, LEAST_BREADTH);
    const double for_shard = fmax(for_whole / (double)plan->settings.shards, FAIR_BREADTH);
    return fmin(fmin(for_whole, for_shard), MOST_BREADTH);
}

static void adopt(vs_plan *plan, const vs_estimate *estimate)
{
    plan->stub_terms = estimate->stub_terms;
    plan->seconds = estimate->seconds;
}

/* The log of the share to aim at dropping. A narrow probe is a poor guide, and a shard cannot
 * search again, so both aim lower. */
static double log_aim(const vs_plan *plan, double breadth)
{
    const double margin = plan->settings.shards > 1 ? 8 : 2 + 24 / (breadth + 8);
    return log(plan->settings.tolerance / margin);
}

/* Finds the threshold, coming down from a hopeful one. The search measures what it really dropped,
 * so a poor estimate costs time and never accuracy. */
static vs_status choose_threshold(vs_plan *plan, double max_seconds, vs_estimate *estimate)
{
    double log_mass = 0;
    double breadth = fmin(breadth_for(plan, max_seconds), 16);
    VS_TRY(find_greedy_mass(plan, &log_mass));
    VS_TRY(vs_bound_tables_start(plan->job, plan->problem, &plan->root, &plan->bounds));
    *estimate = (vs_estimate){.seconds = INFINITY};
    plan->log_threshold = log_mass + log_aim(plan, breadth) - 3;
    for (int probes = 1; log_mass > -INFINITY; probes++) {
        VS_TRY(vs_probe(plan, breadth, max_seconds, estimate));
        const double log_found = fmax(estimate->log_mass - log_mass, 0);
        if (estimate->seconds > max_seconds) {
            /* A probe that gave up may still show that there is more mass than was thought. */
            if (log_found < 3 || probes == MAX_PROBES)
                break;
            plan->log_threshold += log_found;
            log_mass += log_found;
            continue;
        }
        const double log_allowance = log_mass + log_found + log_aim(plan, breadth);
        const double log_excess = estimate->log_dropped - log_allowance;
        plan->log_threshold -= fmax(log_excess, -2) / DROP_EXPONENT;
        /* A probe can miss a heavy subtree, so no single one may use up the whole allowance. */
        plan->log_threshold = fmin(plan->log_threshold, log_allowance);

        const double next_breadth = fmin(breadth_for(plan, estimate->seconds), 8 * breadth);
        const bool has_settled = fabs(log_excess) < 1 && next_breadth < 2 * breadth;
        if (has_settled || probes == MAX_PROBES)
            break;
        breadth = next_breadth;
    }
    return VS_OK;
}

static vs_status estimate_work(vs_plan *plan)
{
    const size_t terms = plan->root.free_terms;
    const double as_one_stub = plan->subtrees->stub_seconds(plan->problem, &plan->root);
    if (as_one_stub < BRIEF_SECONDS && plan->root.free_columns <= VS_MAX_STUB_COLUMNS) {
        const size_t fills_lanes = terms > 7 ? terms - 3 : 4;
        plan->stub_terms = vs_least(fills_lanes, plan->subtrees->largest_stub);
        plan->seconds = as_one_stub;
        return VS_OK;
    }
    vs_estimate whole;
    vs_estimate pruned;
    VS_TRY(vs_probe(plan, 4, budget(plan), &whole));
    adopt(plan, &whole);
    if (plan->settings.tolerance == 0 || !plan->subtrees->bound)
        return VS_OK;
    const double worthwhile = whole.seconds > budget(plan) ? budget(plan) : 0.8 * whole.seconds;
    VS_TRY(choose_threshold(plan, worthwhile, &pruned));
    if (pruned.seconds <= worthwhile)
        adopt(plan, &pruned);
    else
        plan->log_threshold = -INFINITY;
    return VS_OK;
}

vs_status vs_plan_search(vs_job *job, const vs_problem *problem, const vs_exact_settings *settings,
                         vs_plan *plan)
{
    *plan = (vs_plan){.job = job,
                      .problem = problem,
                      .subtrees = vs_subtrees_of(problem->family),
                      .settings = *settings,
                      .log_threshold = -INFINITY,
                      .seconds = INFINITY};
    const bool has_few_terms = problem->terms <= VS_FEW_EXACT_TERMS;
    const size_t most_columns = has_few_terms ? VS_MAX_COLUMNS_OF_FEW_TERMS : VS_MAX_EXACT_COLUMNS;
    if (vs_response_column(problem) > most_columns)
        return VS_OK;
    size_t *order = VS_NEW(job, size_t, problem->terms);
    size_t count = 0;
    plan->explorers = VS_NEW(job, vs_explorer *, job->threads);
    VS_TRY(vs_job_status(job));
    const size_t tail = settings->tolerance > 0 ? VS_MAX_STUB_TERMS : problem->terms;
    VS_TRY(vs_order_terms(job, problem, tail, order, &count));
    VS_TRY(vs_tree_root(job, problem, order, count, &plan->root));
    if (problem->may_overlap) {
        plan->may_be_redundant = VS_NEW(job, bool, problem->terms);
        VS_TRY(vs_job_status(job));
        VS_TRY(vs_flag_redundant_terms(job, problem, plan->may_be_redundant));
    }
    VS_TRY(estimate_work(plan));
    plan->affordable = plan->seconds <= budget(plan);
    return plan->affordable ? vs_cut_into_pieces(plan) : VS_OK;
}

vs_status vs_tighten_plan(vs_plan *plan, double error_bound)
{
    vs_estimate estimate;
    plan->log_threshold -=
        log(2 * fmin(error_bound / plan->settings.tolerance, 1e6)) / DROP_EXPONENT;
    VS_TRY(vs_probe(plan, breadth_for(plan, plan->seconds), INFINITY, &estimate));
    adopt(plan, &estimate);
    plan->affordable = plan->seconds <= 10 * budget(plan);
    return plan->affordable ? vs_cut_into_pieces(plan) : VS_OK;
}
