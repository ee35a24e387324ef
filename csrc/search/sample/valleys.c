#include "search/sample/valleys.h"

#include "math/special.h"
#include "search/sample/bridge.h"
#include "search/sample/highest.h"
#include "search/sample/shells.h"

/* In log probability: a summit this far below the highest is left out, and a valley this deep is
 * lifted, to this far below the mean of its rim and the highest summit. */
static const double NEGLIGIBLE = 10;
static const double DEEP = 3;
static const double SAG = 1;

/* Jumps between peaks do better than a lifted valley if each summit has a peak nearby in size, and
 * at most this far below the whole mass of the summit's size. */
static const double SHARP = 5;
enum { NEARBY = 4 };

/* A survey ends this far below the highest summit, and further the more sizes there are. */
static const double HOPELESS = 30;
static const double HOPELESS_PER_SIZE = 0.25;
static const double MOST_HOPELESS = 80;

/* A quick survey lags behind the sizes, and so finds distant ones too low: by 25 over 80 sizes
 * under heredity. A rise of HINT past a valley, even this far down, is therefore worth a close
 * survey. */
static const double HINT = 2;
static const double MOST_LAG = 45;

/* The budgets are in rough nanoseconds for each direction. */
typedef struct {
    double budget;
    size_t trips;
    size_t low_trips; /* far below the summits */
} effort;
static const effort QUICK = {2e7, 16, 4};
static const double CLOSE_BUDGET = 2e8;
enum { MOST_TRIPS = 256 };

typedef struct {
    vs_space *space;
    vs_walker *walker;
    vs_flip_law law;
    vs_random random;
    vs_model best;
    size_t start;      /* the best mode's size */
    double *height;    /* by size: its log mass, up to a constant; -infinity if not surveyed */
    vs_model *typical; /* by size */
    double highest;
    size_t near_summit; /* the highest size on the best mode's side of the valleys */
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

/* How far the prior's own mass by size rises from this size on, as in a mixture of a sparse and a
 * dense prior. Heredity leaves the number of models of each size unknown. */
static double prior_rise(const survey *self, size_t from, bool upward)
{
    const vs_space *space = self->space;
    if (space->has_parents)
        return 0;
    const double terms = (double)space->terms;
    const double first = space->log_prior[from] + vs_log_choose(terms, (double)from);
    double most = first;
    for (size_t size = from; is_size(self, size); size = next_size(size, upward))
        most = fmax(most, space->log_prior[size] + vs_log_choose(terms, (double)size));
    return most - first;
}

static vs_status measure(survey *self, effort allowed, bool upward)
{
    const vs_space *space = self->space;
    const double hopeless =
        fmin(HOPELESS + HOPELESS_PER_SIZE * (double)space->sizes, MOST_HOPELESS);
    double log_weight = 0; /* of all the models of a size, over those of the first */
    double height = self->height[self->start];
    const double refitting_before = self->walker->scorer.refitting;
    VS_TRY(vs_walker_place(self->walker, self->best));
    for (size_t size = next_size(self->start, upward); is_size(self, size);
         size = next_size(size, upward)) {
        const size_t trips =
            height > self->highest - NEGLIGIBLE ? allowed.trips : allowed.low_trips;
        allowed.budget -= (double)trips * vs_trip_cost(space, size);
        const double shortfall = self->highest - hopeless - height;
        const bool is_hopeless = shortfall > 0 && !(prior_rise(self, size, upward) > shortfall);
        const double refitting = self->walker->scorer.refitting - refitting_before;
        if (allowed.budget < refitting || is_hopeless || vs_now() > space->deadline)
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

static vs_status measure_all(survey *self, effort allowed)
{
    self->highest = self->space->log_prior[self->start];
    for (size_t size = 0; size < self->space->sizes; size++)
        self->height[size] = size == self->start ? self->highest : -INFINITY;
    VS_TRY(measure(self, allowed, true));
    return measure(self, allowed, false);
}

/* The highest size on one side, past a valley of that depth; SIZE_MAX for none. Raises
 * `near_summit` to the highest before that valley. */
static size_t far_summit(survey *self, bool upward, double depth)
{
    const double *height = self->height;
    double rim = height[self->start];
    double lowest = rim;
    size_t summit = SIZE_MAX;
    for (size_t size = self->start; is_size(self, size); size = next_size(size, upward)) {
        if (summit != SIZE_MAX) {
            summit = height[size] > height[summit] ? size : summit;
        } else if (fmin(rim, height[size]) > lowest + depth) {
            summit = size;
        } else if (height[size] > rim) {
            rim = height[size];
            lowest = rim;
            if (rim > height[self->near_summit])
                self->near_summit = size;
        } else {
            lowest = fmin(lowest, height[size]);
        }
    }
    return summit;
}

/* A rise past a valley, or a notable mode at a size that seemed negligible. */
static bool hints_at_summit(survey *self, const vs_model_set *peaks)
{
    const double least_peak = vs_height_at(self->space, peaks, 0) - NEGLIGIBLE;
    for (size_t i = 1; vs_height_at(self->space, peaks, i) > least_peak; i++)
        if (self->height[peaks->models[i].size] < self->highest - 2 * NEGLIGIBLE)
            return true;
    for (int upward = 0; upward < 2; upward++) {
        const size_t size = far_summit(self, upward, HINT);
        if (size != SIZE_MAX && self->height[size] > self->highest - MOST_LAG)
            return true;
    }
    return false;
}

/* Spreads its budget over the sizes that the quick survey reached, and those of the modes. */
static effort close_effort(const survey *self, const vs_model_set *peaks)
{
    size_t largest = 0;
    for (size_t size = 0; size < self->space->sizes; size++)
        largest = self->height[size] > -INFINITY ? size : largest;
    for (size_t i = 0; i < peaks->count; i++)
        largest = peaks->models[i].size > largest ? peaks->models[i].size : largest;
    const double cost = (double)(largest + 1) * vs_trip_cost(self->space, largest);
    const size_t trips =
        (size_t)fmin(fmax(CLOSE_BUDGET / cost, (double)QUICK.low_trips), MOST_TRIPS);
    return (effort){CLOSE_BUDGET, trips, trips};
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

static vs_status find_summits(survey *self, vs_summits *summits)
{
    const double least = self->highest - NEGLIGIBLE;
    self->near_summit = self->start;
    vs_set_clear(&summits->models);
    for (int upward = 0; upward < 2; upward++) {
        const size_t size = far_summit(self, upward, DEEP);
        if (size != SIZE_MAX && self->height[size] > least)
            VS_TRY(vs_set_add(self->space->job, &summits->models, self->typical[size], 1));
    }
    summits->outweigh_best = self->height[self->near_summit] <= least;
    return VS_OK;
}

/* `offset` turns the survey's heights into log posteriors. */
static bool has_sharp_peak(const survey *self, const vs_model_set *peaks, size_t size,
                           double offset)
{
    for (size_t i = 0; i < peaks->count; i++) {
        const size_t own = peaks->models[i].size;
        const size_t distance = own > size ? own - size : size - own;
        if (distance <= NEARBY &&
            vs_height_at(self->space, peaks, i) > self->height[size] + offset - SHARP)
            return true;
    }
    return false;
}

static vs_status do_jumps_suffice(const survey *self, const vs_model_set *peaks,
                                  const vs_model_set *summits, bool *suffice)
{
    VS_TRY(vs_walker_place(self->walker, (vs_model){0}));
    const double offset = vs_walker_log_posterior(self->walker) - self->height[0];
    *suffice = has_sharp_peak(self, peaks, self->near_summit, offset);
    for (size_t i = 0; i < summits->count; i++)
        *suffice &= has_sharp_peak(self, peaks, summits->models[i].size, offset);
    return VS_OK;
}

vs_status vs_bridge_valleys(vs_space *space, vs_walker *walker, const vs_model_set *peaks,
                            vs_random random, vs_summits *summits)
{
    vs_job *job = space->job;
    survey self = {.space = space,
                   .walker = walker,
                   .random = random,
                   .best = peaks->models[0],
                   .start = peaks->models[0].size,
                   .height = VS_NEW(job, double, space->sizes),
                   .typical = VS_NEW(job, vs_model, space->sizes)};
    VS_TRY(vs_flip_law_start(space, (vs_model){0}, VS_SHELL_POWER, &self.law));
    VS_TRY(measure_all(&self, QUICK));
    if (hints_at_summit(&self, peaks))
        VS_TRY(measure_all(&self, close_effort(&self, peaks)));
    VS_TRY(find_summits(&self, summits));
    bool jumps_suffice = true;
    if (summits->models.count > 0)
        VS_TRY(do_jumps_suffice(&self, peaks, &summits->models, &jumps_suffice));
    if (!jumps_suffice)
        VS_TRY(lift(&self));

    for (size_t size = 0; size < space->sizes; size++)
        vs_free(job, self.typical[size].terms);
    vs_free(job, self.typical);
    vs_free(job, self.height);
    vs_flip_law_finish(space, &self.law);
    return VS_OK;
}
