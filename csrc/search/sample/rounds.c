#include "search/sample/rounds.h"

#include <string.h>

#include "base/threads.h"

enum { FEWEST_ITERATIONS = 4 };
static const double WORTH_THREADS = 1e6;

vs_status vs_rounds_start(vs_sampler *sampler, size_t count, uint64_t seed, size_t keep)
{
    const vs_space *space = &sampler->space;
    vs_job *job = space->job;
    sampler->count = count;
    sampler->workers = job->threads;
    sampler->walkers = VS_NEW(job, vs_walker, sampler->workers);
    sampler->chains = VS_NEW(job, vs_chain, count);
    sampler->records = VS_NEW(job, vs_record, count);
    sampler->counted_from = VS_NEW(job, double, count);
    sampler->working_time = VS_NEW(job, double, space->sizes);
    sampler->pooled = (vs_pooled){.size_pmf = VS_NEW(job, double, space->sizes),
                                  .inclusion = VS_NEW(job, double, space->terms),
                                  .error = VS_NEW(job, double, space->terms),
                                  .sizes = space->sizes};
    sampler->shared = (vs_shared){.space = space};
    VS_TRY(vs_known_start(space, keep, &sampler->shared.known));
    VS_TRY(vs_tuning_start(space, &sampler->shared.tuning));
    for (size_t i = 0; i < sampler->workers; i++)
        VS_TRY(vs_walker_start(space, &sampler->walkers[i]));
    for (size_t i = 0; i < count; i++) {
        const vs_random random = vs_random_stream(seed, VS_FIRST_CHAIN_STREAM + i);
        VS_TRY(vs_chain_start(&sampler->shared, random, &sampler->chains[i]));
    }
    return VS_OK;
}

void vs_choose_threads(const vs_sampler *sampler, double cost)
{
    sampler->space.job->threads = cost > WORTH_THREADS ? sampler->workers : 1;
}

static vs_status advance(const vs_sampler *sampler, vs_chain *chain, vs_walker *walker,
                         size_t length)
{
    bool late = false;
    while (length > 0 && !late) {
        late = vs_now() > sampler->space.deadline;
        const size_t count = vs_least(length, late ? FEWEST_ITERATIONS : sampler->slice);
        VS_TRY(sampler->moves(chain, walker, count));
        VS_TRY(vs_poll(sampler->space.job));
        chain->record.iterations += (double)count;
        length -= count;
    }
    return VS_OK;
}

/* A chain starts a round in a model that it made known, so its first returns prove nothing. */
static vs_status run_chain(void *data, size_t index, size_t worker)
{
    const vs_sampler *sampler = data;
    vs_chain *chain = &sampler->chains[index];
    vs_walker *walker = &sampler->walkers[worker];
    walker->scored = 0;
    VS_TRY(vs_walker_place(walker, chain->model));
    VS_TRY(advance(sampler, chain, walker, sampler->length / 4));
    sampler->counted_from[index] = chain->time;
    chain->known_time = 0;
    chain->known_visits = 0;
    VS_TRY(advance(sampler, chain, walker, sampler->length - sampler->length / 4));
    vs_chain_end_batch(chain);
    chain->scored += walker->scored;
    return vs_model_copy(sampler->space.job, walker->state.model, &chain->model);
}

static void gather(vs_sampler *sampler, size_t index)
{
    vs_chain *chain = &sampler->chains[index];
    vs_add_stretch(&sampler->recaptures,
                   (vs_stretch){.time = chain->time - sampler->counted_from[index],
                                .log_mass = sampler->shared.known.log_mass,
                                .known_time = chain->known_time,
                                .known_visits = chain->known_visits});
    for (size_t size = 0; size < sampler->space.sizes; size++) {
        sampler->working_time[size] += chain->working_time[size];
        chain->working_time[size] = 0;
    }
    sampler->records[index] = chain->record;
}

vs_status vs_run_round(vs_sampler *sampler, size_t length)
{
    const vs_space *space = &sampler->space;
    sampler->length = length;
    vs_choose_threads(sampler, sampler->iteration_cost * (double)length * (double)sampler->count);
    VS_TRY(vs_parallel(space->job, sampler->count, run_chain, sampler));
    memset(sampler->working_time, 0, space->sizes * sizeof(double));
    for (size_t i = 0; i < sampler->count; i++)
        gather(sampler, i);
    for (size_t i = 0; i < sampler->count; i++)
        VS_TRY(vs_known_take(&sampler->shared.known, &sampler->chains[i].fresh));
    memset(sampler->pooled.size_pmf, 0, space->sizes * sizeof(double));
    memset(sampler->pooled.inclusion, 0, space->terms * sizeof(double));
    const vs_records all = {sampler->records, sampler->count, space->terms, space->sizes};
    VS_TRY(vs_pool_chains(space->job, &all, space->problem->log_prior, &sampler->pooled));
    if (sampler->moves != VS_DISPATCH(space->job->isa, vs_tempered_moves))
        return VS_OK;
    return vs_tune(space, &all, &sampler->pooled, length, &sampler->shared.tuning);
}

void vs_forget_rounds(vs_sampler *sampler)
{
    for (size_t i = 0; i < sampler->count; i++)
        vs_chain_forget(&sampler->chains[i]);
    sampler->recaptures = (vs_recaptures){0};
}
