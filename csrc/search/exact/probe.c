#include "search/exact/probe.h"

#include "math/special.h"

enum { LEAST_STUB_TERMS = 4 };

/* What a depth's latest node hands to its children, and the work seen at that depth so far. */
typedef struct {
    double stands_for; /* nodes of the whole tree */
    size_t stub_terms;
    double work;
} level;

typedef struct {
    const vs_plan *plan;
    vs_explorer *explorer;
    vs_random random;
    double breadth, max_seconds;
    level *levels; /* by depth, from -1 */
    size_t fewest, most;
    double seconds[VS_MAX_STUB_TERMS + 1], dropped[VS_MAX_STUB_TERMS + 1]; /* by choice of stub */
    double log_mass;
} probe;

/* Typical costs. They are constants, so that every machine makes the same plan. */
static double node_seconds(const vs_plan *plan, const vs_node *node)
{
    const double m = (double)node->free_columns;
    double bounding = 0;
    if (plan->log_threshold > -INFINITY)
        bounding = plan->bounds.design.least_eigenvalue > 0 ? 2.5 : 1;
    return 1e-9 * (15 + 3 * m + 0.04 * m * m + bounding * (20 + 2 * m + 0.01 * m * m));
}

static double slow_bound_seconds(const vs_plan *plan, const vs_node *node)
{
    if (plan->log_threshold == -INFINITY || !plan->subtrees->bound_seconds)
        return 0;
    return plan->subtrees->bound_seconds(plan->problem, node);
}

static void count_own_model(probe *self, const vs_node *node, double stands_for)
{
    const double log_mass = vs_own_log_mass(self->plan, self->explorer, node);
    self->log_mass = vs_log_add(self->log_mass, log(stands_for) + log_mass);
}

/* Charges the node to each choice of stub under which the search would reach it. Returns the least
 * estimate so far. */
static double charge(probe *self, const vs_node *node, level parent, double bound)
{
    const bool reorders = vs_way_on(self->plan, &self->explorer->tree, node, bound) == VS_REORDER;
    const double visit =
        node_seconds(self->plan, node) * (reorders ? (double)node->free_columns / 2 : 1) +
        slow_bound_seconds(self->plan, node);
    const size_t stub_terms = vs_stub_terms(node);
    const double stub = stub_terms <= self->most && bound >= 1
                            ? self->plan->subtrees->stub_seconds(self->plan->problem, node)
                            : 0;
    double least = INFINITY;
    for (size_t choice = self->fewest; choice <= self->most; choice++) {
        if (choice < parent.stub_terms) {
            self->seconds[choice] +=
                parent.stands_for * (visit + (stub_terms <= choice ? stub : 0));
            self->dropped[choice] += bound < 1 ? parent.stands_for * bound : 0;
        }
        least = fmin(least, self->seconds[choice]);
    }
    return least;
}

static vs_verdict visit(void *data, vs_tree *tree, const vs_node *node)
{
    probe *self = data;
    const level parent = self->levels[node->depth];
    level *own = &self->levels[node->depth + 1];
    const double bound = vs_plan_bound(self->plan, self->explorer, node);
    if (charge(self, node, parent, bound) > self->max_seconds || bound < 1)
        return VS_TURN_BACK;
    if (bound < INFINITY && (node->depth == 0 || tree->path[node->depth - 1].included))
        count_own_model(self, node, parent.stands_for);
    if (vs_stub_terms(node) <= self->fewest)
        return VS_TURN_BACK;

    /* Russian roulette: a node goes on with a chance in proportion to its share of the work. */
    const double work = parent.stands_for * exp(fmin(vs_log_work(node, bound), 300));
    own->work += work;
    const double chance = fmin(1, self->breadth * work / own->work);
    own->stands_for = parent.stands_for / chance;
    own->stub_terms = vs_stub_terms(node);
    return vs_random_uniform(&self->random) < chance ? vs_way_on(self->plan, tree, node, bound)
                                                     : VS_TURN_BACK;
}

vs_status vs_probe(const vs_plan *plan, double breadth, double max_seconds, vs_estimate *estimate)
{
    probe self = {.plan = plan,
                  .explorer = vs_plan_explorer(plan, 0),
                  .random = vs_random_stream(VS_FIXED_SEED, VS_TREE_PROBE_STREAM),
                  .breadth = breadth,
                  .max_seconds = max_seconds,
                  .log_mass = -INFINITY,
                  .levels = VS_NEW(plan->job, level, plan->root.free_terms + 2)};
    VS_TRY(vs_job_status(plan->job));
    /* Smaller stubs pay only where they give pruning more chances. */
    self.most = plan->subtrees->largest_stub;
    self.fewest = plan->log_threshold > -INFINITY ? LEAST_STUB_TERMS : self.most;
    self.levels[0] = (level){.stands_for = 1, .stub_terms = SIZE_MAX};
    VS_TRY(vs_walk(&self.explorer->tree, NULL, 0, visit, &self));
    vs_free(plan->job, self.levels);

    size_t best = self.most;
    for (size_t choice = self.most; choice-- > self.fewest;)
        if (self.seconds[choice] < 0.98 * self.seconds[best])
            best = choice;
    *estimate = (vs_estimate){best, self.seconds[best],
                              plan->log_threshold + log(self.dropped[best]), self.log_mass};
    return VS_OK;
}
