#include "search/sample/sample.h"

#include <math.h>

#include "search/sample/bridge.h"
#include "search/sample/evidence.h"
#include "search/sample/placement.h"

/* A run has at least BATCHES rounds. After that each adds a share GROWTH to its length, so that
 * batches outgrow any correlation, and little is run past the point of being precise enough. */
enum {
    BATCHES = 16,
    GROWTH = 8,
    STAGES = 4,
    MOST_STAGES = 64,
    MOST_WORKERS = 32,
    LATEST_RESTART = 16
};

static const double USUAL_JUMP_SHARE = 1.0 / 16;
static const double MOST_JUMP_SHARE = 0.5;

/* Chains disagree when their differences have this many times the variance that their batches
 * suggest. */
static const double DISAGREEMENT = 6;

/* The tempered sampler's slowest rate of events, which bounds the weight of a visit. */
static const double LEAST_RATE = 1e-3;

typedef struct {
    const vs_sample_settings *settings;
    vs_sampler *sampler;
    size_t shortest; /* run whose errors can be believed, in iterations of each chain */
    double started;
    vs_placement *placement;
} run;

static size_t clamped(double value, size_t low, size_t high)
{
    return (size_t)fmin(fmax(value, (double)low), (double)high);
}

static void plan(run *self)
{
    vs_sampler *sampler = self->sampler;
    const vs_space *space = &sampler->space;
    const double cost = space->costs.look + space->costs.fetch / 8;
    const vs_isa isa = space->job->isa;
    if (self->settings->kind == VS_TEMPERED) {
        sampler->moves = VS_DISPATCH(isa, vs_tempered_moves);
        sampler->iteration_cost = cost;
        sampler->slice = clamped(1e7 / cost, 16, 256);
        self->shortest = clamped(2e7 / cost, 1024, 16384);
    } else if (self->settings->kind == VS_GIBBS) {
        sampler->moves = VS_DISPATCH(isa, vs_gibbs_sweeps);
        sampler->iteration_cost = 8 * cost;
        sampler->slice = clamped(1e6 / cost, 1, 32);
        self->shortest = clamped(5e6 / cost, 256, 2048);
    } else {
        sampler->moves = vs_metropolis_moves;
        sampler->iteration_cost = space->problem->family->model_nanoseconds;
        sampler->slice = 1024;
        self->shortest = 16384 + 128 * space->terms;
    }
    if (self->settings->chains < 8)
        self->shortest = self->shortest * 8 / self->settings->chains;
}

static vs_status check_start(vs_walker *walker, const vs_model *start)
{
    if (start->size < walker->space->sizes) {
        VS_TRY(vs_walker_place(walker, *start));
        if (vs_walker_log_posterior(walker) > -INFINITY)
            return VS_OK;
    }
    return vs_fail(walker->space->job,
                   "start is a model with no mass: it is singular, breaks heredity, or has more "
                   "terms than the priors allow; name other terms, or leave start out");
}

static vs_status place_chains(const run *self)
{
    vs_sampler *sampler = self->sampler;
    const vs_modes *modes = &sampler->shared.modes;
    VS_TRY(vs_place_chains(self->placement, self->settings->start));
    const bool has_valley = self->placement->summits.models.count > 0;
    sampler->shared.jump_share = has_valley ? MOST_JUMP_SHARE : USUAL_JUMP_SHARE;
    sampler->shared.jump_rate = LEAST_RATE + (modes->jumps.count > 0 ? USUAL_JUMP_SHARE : 0);
    return VS_OK;
}

/* Runs a round, and learns from it. Changes of the exit rates and the working prior leave the
 * posterior as it is, and die away as the estimates settle. */
static vs_status run_and_adapt(const run *self, size_t length, bool *unsettled)
{
    vs_sampler *sampler = self->sampler;
    vs_shared *shared = &sampler->shared;
    VS_TRY(vs_run_round(sampler, length));
    double time = 0;
    for (size_t size = 0; size < sampler->space.sizes; size++)
        time += sampler->working_time[size];
    if (shared->modes.jumps.count > 0 && time > 0) {
        const double jumps = shared->jump_share * (double)length * (double)sampler->count;
        shared->jump_rate = LEAST_RATE + fmin(jumps / time, (double)sampler->space.sizes);
    }
    *unsettled = vs_lower_bridges(&sampler->space, sampler->working_time);
    return VS_OK;
}

/* Chains that disagree need more jumps, and perhaps new ones. */
static vs_status reconcile(const run *self, bool *has_new_jumps)
{
    vs_shared *shared = &self->sampler->shared;
    shared->jump_share = fmin(2 * shared->jump_share, MOST_JUMP_SHARE);
    return vs_climb_from_chains(self->placement, has_new_jumps);
}

static bool is_late(const run *self)
{
    return vs_now() > self->sampler->space.deadline;
}

/* A start is no worse a model to draw a subset for than one that a chain has paused in. */
static vs_status tune_to_starts(const run *self)
{
    vs_sampler *sampler = self->sampler;
    if (self->settings->kind != VS_TEMPERED || !vs_fits_each_neighbour(&sampler->space))
        return VS_OK;
    for (size_t i = 0; i < sampler->count; i++)
        sampler->chains[i].is_paused = true;
    for (size_t i = 0; i < vs_least(sampler->count, VS_MOST_MODES); i++) {
        const vs_model start = sampler->chains[i].model;
        VS_TRY(vs_tune_to_start(sampler->walkers, start, &sampler->shared.tuning));
        if (is_late(self))
            break;
    }
    return VS_OK;
}

/* Adds its length to `total`. */
static vs_status burn_in(const run *self, size_t *total)
{
    VS_TRY(tune_to_starts(self));
    size_t done = 0;
    const bool is_given = self->settings->burn_in != SIZE_MAX;
    const size_t iterations = self->settings->iterations;
    size_t length = self->shortest / 4;
    if (is_given)
        length = self->settings->burn_in;
    else if (iterations > 0)
        length = vs_least(length, iterations);
    const size_t stage = length / STAGES + 1;
    for (size_t stages = 0; done < length && !is_late(self); stages++) {
        const size_t count = vs_least(stage, length - done);
        bool unsettled = false;
        VS_TRY(run_and_adapt(self, count, &unsettled));
        done += count;
        if (unsettled && !is_given && stages < MOST_STAGES)
            length += stage;
    }
    *total += done;
    vs_forget_rounds(self->sampler);
    return VS_OK;
}

/* Errors shrink as the root of the length, which says how much of the run is done. */
static void report_progress(const run *self, size_t done)
{
    const vs_sample_settings *settings = self->settings;
    vs_job *job = self->sampler->space.job;
    const double ratio = settings->precision / self->sampler->pooled.largest_error;
    const double share = settings->iterations > 0
                             ? (double)done / (double)settings->iterations
                             : fmin(ratio * ratio, (double)done / (double)self->shortest);
    const double time_share = (vs_now() - self->started) / settings->max_seconds;
    const double progress = fmin(fmax(share, time_share), 0.99);
    vs_set_progress(job, fmax(job->progress, progress));
}

static size_t next_length(const run *self, size_t done)
{
    const size_t iterations = self->settings->iterations;
    if (iterations > 0)
        return vs_least((iterations + BATCHES - 1) / BATCHES, iterations - done);
    if (done >= self->shortest && self->sampler->pooled.largest_error <= self->settings->precision)
        return 0;
    return clamped((double)done / GROWTH, self->shortest / BATCHES, SIZE_MAX / 4);
}

/* What chains recorded while they lacked a jump would take long to outweigh, so a run that is free
 * to choose its length counts all that as burn-in. Any run does so once it is proved wrong. */
static vs_status sample(const run *self, vs_sample_result *result)
{
    const vs_sampler *sampler = self->sampler;
    const vs_pooled *pooled = &sampler->pooled;
    const bool is_free = self->settings->iterations == 0 && self->settings->burn_in == SIZE_MAX;
    size_t done = 0;
    size_t next_check = self->shortest / 2;
    for (size_t length = next_length(self, 0); length > 0; length = next_length(self, done)) {
        bool unsettled = false;
        bool has_new_jumps = false;
        bool has_moved = false;
        VS_TRY(run_and_adapt(self, length, &unsettled));
        done += length;
        report_progress(self, done);
        result->timed_out = is_late(self);
        if (result->timed_out)
            break;
        const double iterations = (double)(done + result->burn_in) * (double)sampler->count;
        const vs_chain_work work = {.nanoseconds = iterations * sampler->iteration_cost,
                                    .is_over = next_length(self, done) == 0};
        VS_TRY(vs_review_placement(self->placement, work, &has_moved));
        result->timed_out = is_late(self);
        if (!has_moved && done >= next_check && pooled->between_within_ratio > DISAGREEMENT &&
            pooled->largest_error > self->settings->precision) {
            VS_TRY(reconcile(self, &has_new_jumps));
            next_check = 2 * done;
        }
        if (has_moved || (has_new_jumps && is_free && done <= LATEST_RESTART * self->shortest)) {
            result->burn_in += done;
            done = 0;
            VS_TRY(burn_in(self, &result->burn_in));
        }
    }
    return VS_OK;
}

static void sort_terms_of_all(const vs_model_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        vs_sort_terms(set->models[i].terms, set->models[i].size, set->models[i].terms);
}

static vs_status finish(vs_sampler *sampler, uint64_t seed, vs_sample_result *result)
{
    const vs_space *space = &sampler->space;
    vs_evidence evidence;
    VS_TRY(vs_estimate_evidence(sampler, seed, &evidence));
    result->evidence_error = evidence.error;
    for (size_t i = 0; i < sampler->count; i++) {
        sampler->records[i] = sampler->chains[i].record;
        sampler->records[i].log_evidence = evidence.log_value;
        sort_terms_of_all(&sampler->records[i].draws);
        result->models += sampler->chains[i].scored;
        VS_TRY(vs_poll(space->job));
    }
    for (size_t i = 0; i < sampler->workers; i++)
        vs_walker_finish(&sampler->walkers[i]);
    result->chains = (vs_records){sampler->records, sampler->count, space->terms, space->sizes};
    result->jumps = sampler->shared.modes.jumps.count;
    return vs_best_finish(&sampler->shared.known.best, &result->best);
}

/* Bridges (search/sample/bridge.h) span gaps in a prior on the total size only. */
static vs_status refuse_gaps_by_order(vs_job *job, const vs_by_order *prior)
{
    size_t size = 0;
    for (size_t term = 0; term < prior->heredity.terms; term++) {
        if (prior->heredity.order[term] > 0)
            continue;
        size++;
        if (prior->log_first[size - 1] == -INFINITY && prior->log_first[size] > -INFINITY)
            return vs_fail(job,
                           "the prior `first` of by_order gives no mass to size %zu, but some to "
                           "%zu, and a sampler cannot cross that gap; use search.exact()",
                           size - 1, size);
    }
    return VS_OK;
}

vs_status vs_run_sampler(vs_job *job, const vs_problem *problem, const vs_sample_settings *settings,
                         vs_sample_result *result)
{
    *result = (vs_sample_result){0};
    if (problem->by_order)
        VS_TRY(refuse_gaps_by_order(job, problem->by_order));
    vs_sampler *sampler = VS_NEW(job, vs_sampler, 1);
    VS_TRY(vs_job_status(job));
    vs_placement placement = {.sampler = sampler, .seed = settings->seed};
    run self = {
        .settings = settings, .sampler = sampler, .placement = &placement, .started = vs_now()};
    VS_TRY(vs_space_start(job, problem, &sampler->space));
    /* Each worker has a walker, and more workers than chains would mostly wait. */
    job->threads = vs_least(job->threads, vs_least(settings->chains, MOST_WORKERS));
    sampler->space.deadline = self.started + settings->max_seconds;
    plan(&self);
    VS_TRY(vs_rounds_start(sampler, settings->chains, settings->seed, settings->keep));
    bool has_mass = false;
    VS_TRY(vs_build_bridges(&sampler->space, sampler->walkers,
                            vs_random_stream(settings->seed, VS_BRIDGE_STREAM), &has_mass));
    if (has_mass) {
        if (settings->start)
            VS_TRY(check_start(sampler->walkers, settings->start));
        VS_TRY(place_chains(&self));
        VS_TRY(burn_in(&self, &result->burn_in));
        VS_TRY(sample(&self, result));
    }
    return finish(sampler, settings->seed, result);
}
