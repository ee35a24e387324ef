#include "search/sample/valleys.h"

#include "search/sample/bridge.h"
#include "search/sample/shells.h"

/* In log probability: a summit this far below the highest is left out, and a valley this deep is
 * lifted, to this far below the mean of its rim and the highest summit. */
static const double NEGLIGIBLE = 10;
static const double DEEP = 3;
static const double SAG = 1;

/* A survey ends this far below the highest summit, and further the more sizes there are. */
static const double HOPELESS = 30;
static const double HOPELESS_PER_SIZE = 0.25;
static const double MOST_HOPELESS = 80;

/* Rough nanoseconds for each direction. Far below the summits, few trips are enough. */
static const double BUDGET = 2e7;
enum { TRIPS = 16, FEW_TRIPS = 4 };

typedef struct {
    vs_space *space;
    vs_walker *walker;
    vs_flip_law law;
    vs_random random;
    size_t start;      /* the best mode's size */
    double *height;    /* by size: its log mass, up to a constant; -infinity if not surveyed */
    vs_model *typical; /* by size */
    double highest;
} survey;

static size_t next_size(size_t size, bool upward)
{
    return upward ? size + 1 : size - 1;
}

/* Counting down past 0 also leaves the range. */
static bool is_size(const survey *self, size_t size)
{
    return size < self->space->sizes;
}

static vs_status measure(survey *self, vs_model best, bool upward)
{
    const vs_space *space = self->space;
    const double hopeless =
        fmin(HOPELESS + HOPELESS_PER_SIZE * (double)space->sizes, MOST_HOPELESS);
    double budget = BUDGET;
    double log_weight = 0; /* of all the models of a size, over those of the first */
    double height = self->height[self->start];
    VS_TRY(vs_walker_place(self->walker, best));
    for (size_t size = next_size(self->start, upward); is_size(self, size);
         size = next_size(size, upward)) {
        const size_t trips = height > self->highest - NEGLIGIBLE ? TRIPS : FEW_TRIPS;
        budget -= (double)trips * vs_trip_cost(space, size);
        if (budget < 0 || height < self->highest - hopeless || vs_now() > space->deadline)
            break;
        vs_crossing crossing;
        VS_TRY(
            vs_cross_to_shell(self->walker, &self->law, upward, trips, &self->random, &crossing));
        if (crossing.far == -INFINITY || self->walker->state.model.size != size)
            break;
        log_weight += crossing.far - crossing.near;
        height = log_weight + space->log_prior[size];
        self->height[size] = height;
        self->highest = fmax(self->highest, height);
        VS_TRY(vs_model_copy(space->job, self->walker->state.model, &self->typical[size]));
    }
    return VS_OK;
}

/* The highest size on one side, past a deep valley; SIZE_MAX for none. Raises `near_side` to the
 * highest before that valley. */
static size_t far_summit(const survey *self, bool upward, double *near_side)
{
    const double *height = self->height;
    double rim = height[self->start];
    double lowest = rim;
    size_t summit = SIZE_MAX;
    for (size_t size = self->start; is_size(self, size); size = next_size(size, upward)) {
        if (summit != SIZE_MAX) {
            summit = height[size] > height[summit] ? size : summit;
        } else if (fmin(rim, height[size]) > lowest + DEEP) {
            summit = size;
        } else if (height[size] > rim) {
            rim = height[size];
            lowest = rim;
        } else {
            lowest = fmin(lowest, height[size]);
        }
    }
    *near_side = fmax(*near_side, rim);
    return summit;
}

/* Lifts each size that lies below others on both sides, which are not negligible. */
static vs_status lift(const survey *self)
{
    vs_space *space = self->space;
    double *above = VS_NEW(space->job, double, space->sizes);
    VS_TRY(vs_job_status(space->job));
    double highest_above = -INFINITY;
    for (size_t size = space->sizes; size-- > 0;) {
        highest_above = fmax(highest_above, self->height[size]);
        above[size] = highest_above;
    }
    double below = -INFINITY;
    for (size_t size = 0; size < space->sizes; size++) {
        below = fmax(below, self->height[size]);
        const double rim = fmin(below, above[size]);
        const double rise = (rim + self->highest) / 2 - SAG - self->height[size];
        if (rim > self->highest - NEGLIGIBLE && self->height[size] < rim && rise > 0)
            vs_set_working_prior(space, size, space->log_prior[size] + rise);
    }
    vs_free(space->job, above);
    return VS_OK;
}

static vs_status find_summits(const survey *self, vs_summits *summits)
{
    const double least = self->highest - NEGLIGIBLE;
    double near_side = -INFINITY;
    vs_set_clear(&summits->models);
    for (int upward = 0; upward < 2; upward++) {
        const size_t size = far_summit(self, upward, &near_side);
        if (size != SIZE_MAX && self->height[size] > least)
            VS_TRY(vs_set_add(self->space->job, &summits->models, self->typical[size], 1));
    }
    summits->outweigh_best = near_side <= least;
    return VS_OK;
}

vs_status vs_bridge_valleys(vs_space *space, vs_walker *walker, vs_model best, vs_random random,
                            vs_summits *summits)
{
    vs_job *job = space->job;
    survey self = {.space = space,
                   .walker = walker,
                   .random = random,
                   .start = best.size,
                   .height = VS_NEW(job, double, space->sizes),
                   .typical = VS_NEW(job, vs_model, space->sizes),
                   .highest = space->log_prior[best.size]};
    VS_TRY(vs_flip_law_start(space, (vs_model){0}, VS_SHELL_POWER, &self.law));
    for (size_t size = 0; size < space->sizes; size++)
        self.height[size] = size == best.size ? self.highest : -INFINITY;
    VS_TRY(measure(&self, best, true));
    VS_TRY(measure(&self, best, false));
    VS_TRY(find_summits(&self, summits));
    if (summits->models.count > 0)
        VS_TRY(lift(&self));

    for (size_t size = 0; size < space->sizes; size++)
        vs_free(job, self.typical[size].terms);
    vs_free(job, self.typical);
    vs_free(job, self.height);
    vs_flip_law_finish(space, &self.law);
    return VS_OK;
}
