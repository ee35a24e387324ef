#include "posterior/chain_average.h"

#include <math.h>

#include "base/streams.h"
#include "model/picker.h"

static double add(double a, double b)
{
    return a + b;
}

static vs_status find_heavy(vs_job *job, const vs_model_set *best, const vs_resampling *settings,
                            vs_model_set *heavy)
{
    for (size_t i = 0; i < best->count; i++) {
        const double log_mass = best->weights[i] + settings->log_prior[best->models[i].size];
        const double probability = exp(log_mass - settings->log_evidence);
        if (probability * settings->draws >= 1)
            VS_TRY(vs_set_add(job, heavy, best->models[i], probability));
    }
    return vs_set_merge_repeats(job, heavy, fmax);
}

/* Adds the draws that are not heavy. All of a chain's draws together weigh its iterations. */
static vs_status add_light_draws(vs_job *job, const vs_record *record, const double *factor,
                                 const vs_model_set *heavy, vs_model_set *light)
{
    const vs_model_set *draws = &record->draws;
    double total = 0;
    for (size_t i = 0; i < draws->count; i++)
        total += factor[draws->models[i].size];
    const double scale = total > 0 ? record->iterations / total : 0;
    for (size_t i = 0; i < draws->count; i++)
        if (!vs_set_has(heavy, draws->models[i]))
            VS_TRY(vs_set_add(job, light, draws->models[i], scale * factor[draws->models[i].size]));
    return vs_poll(job);
}

vs_status vs_average_chains(vs_job *job, const vs_records *chains, const vs_model_set *best,
                            const vs_resampling *settings, vs_average *average)
{
    double *factor = VS_NEW(job, double, chains->sizes);
    vs_model_set heavy = {0};
    VS_TRY(find_heavy(job, best, settings, &heavy));

    vs_model_set all = {0};
    for (size_t i = 0; i < chains->count; i++) {
        vs_record_factors(&chains->records[i], settings->log_prior, factor);
        VS_TRY(add_light_draws(job, &chains->records[i], factor, &heavy, &all));
    }
    vs_set_scale_to(&all, fmax(1 - vs_set_total(&heavy), 0));
    VS_TRY(vs_set_add_all(job, &all, &heavy));
    VS_TRY(vs_set_merge_repeats(job, &all, add));

    vs_random random = vs_random_stream(settings->seed, VS_CHAIN_POOLING_STREAM);
    const double first_pick = vs_random_uniform(&random);
    vs_picker picker = {.job = job, .draws = settings->draws, .passed = 1 - first_pick};
    VS_TRY(vs_picker_resample(&picker, &all, 1));
    *average = (vs_average){.sample = picker.sample};
    vs_set_scale_to(&average->sample, 1);
    return VS_OK;
}
