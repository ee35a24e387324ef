#include "search/exact/run.h"

#include <math.h>

#include "base/threads.h"

enum { SLOTS_PER_THREAD = 32, MAX_SLOT_DOUBLES = 1 << 22 };

/* The first covers rounding and the tables' error; the second, a bound that underflowed. */
static const double MARGIN = 1e-6;
static const double LEAST_SHARE = 1e-300;

typedef struct {
    const vs_plan *plan;
    const vs_sink *sink;
    size_t first_task;
    size_t sizes;
    double *dropped; /* by slot and size, in shares of the threshold */
    atomic_size_t pieces_done;
} wave;

typedef struct {
    const wave *owner;
    vs_explorer *explorer;
    size_t worker;
    double *dropped;
} task;

static size_t shard_tasks(const vs_plan *plan)
{
    return plan->tasks / plan->settings.shards;
}

size_t vs_slot_count(const vs_plan *plan)
{
    const size_t threads = plan->job->threads;
    const size_t side = plan->problem->z.columns + 16;
    const size_t affordable = threads + MAX_SLOT_DOUBLES / (side * side);
    return vs_least(shard_tasks(plan),
                    threads == 1 ? 1 : vs_least(SLOTS_PER_THREAD * threads, affordable));
}

static vs_verdict visit(void *data, vs_tree *tree, const vs_node *node)
{
    const task *self = data;
    const vs_plan *plan = self->owner->plan;
    const double bound = vs_plan_bound(plan, self->explorer, node);
    if (bound < 1) {
        const size_t count = vs_least(node->free_terms + 1, self->owner->sizes - node->size);
        for (size_t j = 0; j < count; j++)
            self->dropped[node->size + j] += self->explorer->bounder.share[j] + LEAST_SHARE;
        return VS_TURN_BACK;
    }
    if (vs_stub_terms(node) > plan->stub_terms)
        return vs_way_on(plan, tree, node, bound);
    /* A sink's failure is in the job, where the walk finds it. */
    (void)self->owner->sink->take_stub(self->owner->sink->data, self->worker, tree, node);
    return VS_TURN_BACK;
}

static vs_status run_task(void *data, size_t slot, size_t worker)
{
    wave *self = data;
    const vs_plan *plan = self->plan;
    const size_t number = (self->first_task + slot) * plan->settings.shards + plan->settings.shard;
    task current = {self, vs_plan_explorer(plan, worker), worker,
                    self->dropped + slot * self->sizes};
    VS_TRY(vs_job_status(plan->job));
    VS_TRY(self->sink->start_task(self->sink->data, worker, slot, number));
    for (size_t piece = number; piece < plan->pieces; piece += plan->tasks) {
        const vs_step *path = plan->paths + piece * plan->root.free_terms;
        VS_TRY(vs_walk(&current.explorer->tree, path, plan->depths[piece], visit, &current));
        const size_t done = atomic_fetch_add(&self->pieces_done, 1) + 1;
        const double share = (double)(done * plan->settings.shards) / (double)plan->pieces;
        vs_set_progress(plan->job, fmin(1, share));
    }
    return self->sink->finish_task(self->sink->data, worker);
}

vs_status vs_run_plan(const vs_plan *plan, const vs_sink *sink, double *log_dropped)
{
    const size_t slots = vs_slot_count(plan);
    const size_t sizes = plan->problem->max_terms + 1;
    wave self = {.plan = plan,
                 .sink = sink,
                 .sizes = sizes,
                 .dropped = VS_NEW(plan->job, double, (slots + 1) * sizes)};
    VS_TRY(vs_job_status(plan->job));
    double *total = self.dropped + slots * sizes;
    for (; self.first_task < shard_tasks(plan); self.first_task += slots) {
        const size_t count = vs_least(slots, shard_tasks(plan) - self.first_task);
        VS_TRY(vs_parallel(plan->job, count, run_task, &self));
        for (size_t slot = 0; slot < count; slot++) {
            VS_TRY(sink->commit(sink->data, slot));
            for (size_t size = 0; size < sizes; size++) {
                total[size] += self.dropped[slot * sizes + size];
                self.dropped[slot * sizes + size] = 0;
            }
        }
    }
    for (size_t size = 0; size < sizes; size++) {
        const double log_mass = log(total[size]) + MARGIN + plan->log_threshold;
        log_dropped[size] = total[size] > 0 ? log_mass - plan->problem->log_prior[size] : -INFINITY;
    }
    vs_free(plan->job, self.dropped);
    return VS_OK;
}
