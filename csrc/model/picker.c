#include "model/picker.h"

vs_picker vs_stratified_picker(double draws, vs_random *random)
{
    const double offset = vs_random_uniform(random);
    return (vs_picker){.draws = draws, .passed = 1 - offset, .random = random, .offset = offset};
}

double vs_picker_advance(vs_picker *picker)
{
    double picks = 0;
    while (picker->passed >= 1) {
        const double offset = picker->random ? vs_random_uniform(picker->random) : picker->offset;
        picker->passed -= 1 + (offset - picker->offset);
        picker->offset = offset;
        picks++;
    }
    return picks / picker->draws;
}

vs_status vs_picker_keep(vs_picker *picker, const size_t *terms, size_t size, double weight)
{
    vs_model_set *sample = &picker->sample;
    VS_TRY(vs_set_add(picker->job, sample, (vs_model){(size_t *)terms, size}, weight));
    vs_sort_terms(terms, size, sample->models[sample->count - 1].terms);
    return VS_OK;
}

vs_status vs_picker_resample(vs_picker *picker, const vs_model_set *set, double share)
{
    for (size_t i = 0; i < set->count; i++) {
        const double weight = vs_picker_weigh(picker, share * set->weights[i]);
        if (weight > 0)
            VS_TRY(vs_set_add(picker->job, &picker->sample, set->models[i], weight));
    }
    return vs_poll(picker->job);
}
