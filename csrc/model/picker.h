/* Resamples a stream of weighted items, in memory that grows only with the sample. An item of
 * probability 1 / draws or more keeps its own weight. The lighter ones are laid end to end, and one
 * is picked in each stratum of length 1 / draws (Fearnhead and Clifford, 2003). */
#ifndef VS_MODEL_PICKER_H
#define VS_MODEL_PICKER_H

#include "base/random.h"
#include "model/set.h"

/* A systematic picker starts as {.job, .draws, .passed = a uniform variate}. */
typedef struct {
    vs_job *job;
    double draws;
    double passed;       /* in strata; the next pick is at 1 */
    vs_random *random;   /* NULL if every pick has the same offset */
    double offset;       /* of the next pick in its stratum */
    vs_model_set sample; /* the models kept */
} vs_picker;

/* Draws each pick's offset anew, for items whose weights repeat in a pattern that systematic picks
 * could fall in step with. It only weighs. */
vs_picker vs_stratified_picker(double draws, vs_random *random);

/* Passes over a run of items if none of them would be picked, and says whether it did. */
static inline bool vs_picker_skips(vs_picker *picker, double total, double largest)
{
    const double passed = picker->passed + total * picker->draws;
    const bool skips = largest * picker->draws < 1 && passed < 1;
    if (skips)
        picker->passed = passed;
    return skips;
}

/* For vs_picker_weigh: moves on past the picks that are due, and returns their weight. */
double vs_picker_advance(vs_picker *picker);

/* The weight that the next item, of this probability, gets in the sample: 0 for most. */
static inline double vs_picker_weigh(vs_picker *picker, double probability)
{
    if (probability * picker->draws >= 1)
        return probability;
    picker->passed += probability * picker->draws;
    return picker->passed < 1 ? 0 : vs_picker_advance(picker);
}

/* Adds a model to the sample. Its terms may be in any order. */
vs_status vs_picker_keep(vs_picker *picker, const size_t *terms, size_t size, double weight);

/* Weighs each model of a set that has this share of the probability, and keeps those picked. */
vs_status vs_picker_resample(vs_picker *picker, const vs_model_set *set, double share);

#endif
