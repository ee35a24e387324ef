/* Picks a weighted sample from a stream of models, in memory that grows only with the sample. A
 * model of probability 1 / draws or more keeps its own weight. The lighter ones are sampled
 * systematically, and get the weight 1 / draws (Fearnhead and Clifford, 2003). */
#ifndef VS_MODEL_PICKER_H
#define VS_MODEL_PICKER_H

#include "base/job.h"

/* Starts as {.job, .draws, .passed = a uniform variate}. Memory belongs to the job. */
typedef struct {
    vs_job *job;
    double draws;
    double passed; /* of the way to the next pick */
    size_t count, room;
    double *weights;
    size_t used, space;
    size_t *lists; /* each model's size, and then its terms in ascending order */
} vs_picker;

/* Passes over a run of models if none of them would be picked, and says whether it did. */
static inline bool vs_picker_skips(vs_picker *picker, double total, double largest)
{
    const bool skips = largest * picker->draws < 1 && picker->passed + total * picker->draws < 1;
    picker->passed += skips ? total * picker->draws : 0;
    return skips;
}

/* The weight that the next model, of this probability, gets in the sample: 0 for most. */
static inline double vs_picker_weigh(vs_picker *picker, double probability)
{
    if (probability * picker->draws >= 1)
        return probability;
    picker->passed += probability * picker->draws;
    if (picker->passed < 1)
        return 0;
    picker->passed -= 1;
    return 1 / picker->draws;
}

vs_status vs_picker_keep(vs_picker *picker, const size_t *terms, size_t size, double weight);

/* Moves all that `more` has kept to `picker`. */
vs_status vs_picker_take(vs_picker *picker, vs_picker *more);

#endif
