#include "search/exact/pieces.h"

#include <string.h>

#include "base/hash.h"

/* A task is short enough to keep all threads busy to the end, and long enough to hide its start.
 * Unless the tree is even, each takes many pieces from all over it, which evens out their sizes. */
static const double TASK_SECONDS = 1.5e-3;
enum { MAX_TASKS = 2048, TASKS_PER_SHARD = 64, PIECES_PER_TASK = 16, MAX_PIECES = 1 << 18 };

/* Every shard cuts the whole tree, which is worth about a tenth of its own time. */
static const double PIECES_PER_SHARD_SECOND = 2e4;
enum { FEWEST_PIECES_PER_SHARD = 64 };

typedef struct {
    vs_plan *plan;
    vs_explorer *explorer;
    double log_limit; /* a node with more work below it than this is cut further */
    double log_next;  /* the largest work among the pieces that could be */
    size_t live;      /* pieces that will not be dropped at once */
    bool records;
} cutter;

static void record_piece(vs_plan *plan, const vs_tree *tree, const vs_node *node)
{
    vs_step *path = plan->paths + plan->pieces * plan->root.free_terms;
    memcpy(path, tree->path, node->depth * sizeof *path);
    plan->depths[plan->pieces] = node->depth;
    plan->signature = vs_hash_more(plan->signature, node->size);
    plan->signature = vs_hash_list(plan->signature, tree->included, node->size);
    plan->signature = vs_hash_list(plan->signature, node->free.terms, node->free_terms);
}

static vs_verdict visit(void *data, vs_tree *tree, const vs_node *node)
{
    cutter *self = data;
    vs_plan *plan = self->plan;
    const double bound = vs_plan_bound(plan, self->explorer, node);
    if (bound >= 1 && vs_stub_terms(node) > plan->stub_terms) {
        const double log_work = vs_log_work(node, bound);
        if (log_work > self->log_limit)
            return vs_way_on(plan, tree, node, bound);
        self->log_next = fmax(self->log_next, log_work);
    }
    if (self->records)
        record_piece(plan, tree, node);
    self->live += bound >= 1;
    plan->pieces++;
    return VS_TURN_BACK;
}

static vs_status cut(cutter *self)
{
    self->plan->pieces = self->live = 0;
    self->log_next = -INFINITY;
    return vs_walk(&self->explorer->tree, NULL, 0, visit, self);
}

/* Neighbouring pieces differ in size in a regular pattern, which dealing them out would follow. */
static void shuffle(vs_plan *plan)
{
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_PIECE_SHUFFLE_STREAM);
    const size_t length = plan->root.free_terms;
    const size_t bytes = length * sizeof(vs_step);
    vs_step path[VS_MAX_EXACT_COLUMNS];
    for (size_t last = plan->pieces; last-- > 1;) {
        const size_t other = vs_random_below(&random, last);
        const size_t depth = plan->depths[last];
        memcpy(path, plan->paths + last * length, bytes);
        memcpy(plan->paths + last * length, plan->paths + other * length, bytes);
        memcpy(plan->paths + other * length, path, bytes);
        plan->depths[last] = plan->depths[other];
        plan->depths[other] = depth;
    }
}

/* Each shard gets the same power of 2. */
static size_t count_tasks(const vs_plan *plan)
{
    const double shards = (double)plan->settings.shards;
    const double most = fmax(MAX_TASKS / shards, TASKS_PER_SHARD);
    const double ideal = plan->seconds / TASK_SECONDS / shards;
    return plan->settings.shards << ilogb(fmin(fmax(ideal, 1), most));
}

/* Whether all the nodes at one depth have about as many models below them. */
static bool is_even(const vs_plan *plan)
{
    const vs_node *root = &plan->root;
    return plan->log_threshold == -INFINITY && root->tied_terms == 0 && !root->may_overlap &&
           plan->problem->max_terms >= root->free_terms;
}

static size_t pieces_wanted(const vs_plan *plan)
{
    if (plan->tasks == 1)
        return 0;
    if (is_even(plan))
        return plan->tasks;
    const size_t ideal = plan->tasks * PIECES_PER_TASK;
    if (plan->settings.shards == 1)
        return ideal;
    const double shards = (double)plan->settings.shards;
    const double affordable = plan->seconds / shards * PIECES_PER_SHARD_SECOND;
    return (size_t)fmin((double)ideal, fmax(affordable, shards * FEWEST_PIECES_PER_SHARD));
}

vs_status vs_cut_into_pieces(vs_plan *plan)
{
    plan->tasks = count_tasks(plan);
    const size_t wanted = pieces_wanted(plan);

    cutter self = {.plan = plan, .explorer = vs_plan_explorer(plan, 0), .log_limit = INFINITY};
    VS_TRY(vs_job_status(plan->job));
    VS_TRY(cut(&self));
    while (self.live < wanted && plan->pieces < MAX_PIECES && self.log_next > -INFINITY) {
        const bool is_far = self.live * 16 < wanted;
        self.log_limit = self.log_next - (is_far ? 1.5 : 0.5);
        VS_TRY(cut(&self));
    }
    vs_free(plan->job, plan->paths);
    vs_free(plan->job, plan->depths);
    plan->paths = vs_alloc(plan->job, plan->pieces, plan->root.free_terms * sizeof(vs_step));
    plan->depths = VS_NEW(plan->job, size_t, plan->pieces);
    VS_TRY(vs_job_status(plan->job));
    self.records = true;
    plan->signature = plan->tasks;
    VS_TRY(cut(&self));
    shuffle(plan);

    return VS_OK;
}
