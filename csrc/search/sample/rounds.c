#include "search/sample/rounds.h"

#include <string.h>

#include "base/threads.h"
#include "math/special.h"

enum { FEWEST_ITERATIONS = 4 };
static const double WORTH_THREADS = 1e6;

vs_status vs_rounds_start(vs_ensemble *ensemble, size_t count, uint64_t seed, size_t keep)
{
    const vs_space *space = &ensemble->space;
    vs_job *job = space->job;
    ensemble->count = count;
    ensemble->workers = job->threads;
    ensemble->walkers = VS_NEW(job, vs_walker, ensemble->workers);
    ensemble->chains = VS_NEW(job, vs_chain, count);
    ensemble->records = VS_NEW(job, vs_record, count);
    ensemble->counted_from = VS_NEW(job, double, count);
    ensemble->working_time = VS_NEW(job, double, space->sizes);
    ensemble->pooled = (vs_pooled){.size_pmf = VS_NEW(job, double, space->sizes),
                                   .inclusion = VS_NEW(job, double, space->terms),
                                   .error = VS_NEW(job, double, space->terms),
                                   .sizes = space->sizes};
    ensemble->shared = (vs_shared){.space = space, .pace = VS_NEW(job, double, space->stride)};
    ensemble->recaptures.log_expected = -INFINITY;
    VS_TRY(vs_known_start(space, keep, &ensemble->shared.known));
    for (size_t term = 0; term < space->terms; term++)
        ensemble->shared.pace[term] = 1;
    for (size_t i = 0; i < ensemble->workers; i++)
        VS_TRY(vs_walker_start(space, &ensemble->walkers[i]));
    for (size_t i = 0; i < count; i++) {
        const vs_random random = vs_random_stream(seed, VS_FIRST_CHAIN_STREAM + i);
        VS_TRY(vs_chain_start(&ensemble->shared, random, &ensemble->chains[i]));
    }
    return VS_OK;
}

void vs_choose_threads(const vs_ensemble *ensemble, double cost)
{
    ensemble->space.job->threads = cost > WORTH_THREADS ? ensemble->workers : 1;
}

static vs_status advance(const vs_ensemble *ensemble, vs_chain *chain, vs_walker *walker,
                         size_t length)
{
    for (bool late = false; length > 0 && !late;) {
        late = vs_now() > ensemble->space.deadline;
        const size_t count = vs_least(length, late ? FEWEST_ITERATIONS : ensemble->slice);
        VS_TRY(ensemble->moves(chain, walker, count));
        VS_TRY(vs_poll(ensemble->space.job));
        chain->record.iterations += (double)count;
        length -= count;
    }
    return VS_OK;
}

/* A chain starts a round in a model that it made known, so its first returns prove nothing. */
static vs_status run_chain(void *data, size_t index, size_t worker)
{
    const vs_ensemble *ensemble = data;
    vs_chain *chain = &ensemble->chains[index];
    vs_walker *walker = &ensemble->walkers[worker];
    walker->scored = 0;
    VS_TRY(vs_walker_place(walker, chain->model.terms, chain->model.size));
    VS_TRY(advance(ensemble, chain, walker, ensemble->length / 4));
    ensemble->counted_from[index] = chain->time;
    chain->known_time = chain->known_visits = 0;
    VS_TRY(advance(ensemble, chain, walker, ensemble->length - ensemble->length / 4));
    vs_chain_end_batch(chain);
    chain->scored += walker->scored;
    return vs_model_copy(ensemble->space.job, &walker->state.model, &chain->model);
}

static void gather(vs_ensemble *ensemble, size_t index)
{
    vs_chain *chain = &ensemble->chains[index];
    vs_recaptures *recaptures = &ensemble->recaptures;
    const double log_time = log(chain->time - ensemble->counted_from[index]);
    recaptures->log_expected =
        vs_log_add(recaptures->log_expected, log_time + ensemble->shared.known.log_mass);
    recaptures->known_time += chain->known_time;
    recaptures->known_visits += chain->known_visits;
    for (size_t size = 0; size < ensemble->space.sizes; size++) {
        ensemble->working_time[size] += chain->working_time[size];
        chain->working_time[size] = 0;
    }
    ensemble->records[index] = chain->record;
}

vs_status vs_run_round(vs_ensemble *ensemble, size_t length)
{
    const vs_space *space = &ensemble->space;
    ensemble->length = length;
    vs_choose_threads(ensemble,
                      ensemble->iteration_cost * (double)length * (double)ensemble->count);
    VS_TRY(vs_parallel(space->job, ensemble->count, run_chain, ensemble));
    memset(ensemble->working_time, 0, space->sizes * sizeof(double));
    for (size_t i = 0; i < ensemble->count; i++)
        gather(ensemble, i);
    for (size_t i = 0; i < ensemble->count; i++)
        VS_TRY(vs_known_take(&ensemble->shared.known, &ensemble->chains[i].fresh));
    memset(ensemble->pooled.size_pmf, 0, space->sizes * sizeof(double));
    memset(ensemble->pooled.inclusion, 0, space->terms * sizeof(double));
    return vs_pool(space->job, ensemble->records, ensemble->count, space->terms,
                   space->problem->log_prior, &ensemble->pooled);
}

void vs_forget_rounds(vs_ensemble *ensemble)
{
    for (size_t i = 0; i < ensemble->count; i++)
        vs_chain_forget(&ensemble->chains[i]);
    ensemble->recaptures = (vs_recaptures){.log_expected = -INFINITY};
}
