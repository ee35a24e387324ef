#include "search/sample/evidence.h"

#include "base/threads.h"
#include "math/special.h"
#include "search/sample/shells.h"

/* Recaptures with a smaller error than this are enough. */
static const double PRECISE = 0.05;

/* The shells take this share of the sampling's work, within these rough nanoseconds. If their
 * error is then above ROUGH, they are measured again with several times the work. */
static const double ROUGH = 0.2;
static const double MORE_WORK = 6;
static const double SHARE_OF_WORK = 0.125;
static const double LEAST_WORK = 2e7;
static const double MOST_WORK = 1e9;
enum { FEWEST_TRIPS = 4, MOST_TRIPS = 4096 };

enum { PARTS = VS_EVIDENCE_PARTS };

typedef struct {
    const vs_sampler *sampler;
    uint64_t seed;
    vs_model centre;
    double log_centre; /* its mass */
    double work;
    size_t radius; /* of the outermost shell */
    size_t trips;
    double draws[PARTS];
    double draws_within[PARTS];
    vs_crossing *crossings; /* by part, then by the shell that they start from */
} ball;

/* The draw that differs least from the others, on average. The best model may be nothing like
 * them, and shells about it would have to pass through a change of phase. */
static void choose_centre(ball *self)
{
    const vs_sampler *sampler = self->sampler;
    double least = INFINITY;
    for (size_t chain = 0; chain < sampler->count; chain++) {
        const vs_model_set *draws = &sampler->chains[chain].record.draws;
        for (size_t i = 0; i < draws->count; i++) {
            const vs_model model = draws->models[i];
            double excess = 0; /* of its mean distance over the null model's */
            for (size_t j = 0; j < model.size; j++)
                excess += 1 - 2 * sampler->pooled.inclusion[model.terms[j]];
            if (excess < least && draws->weights[i] > -INFINITY) {
                least = excess;
                self->centre = model;
                self->log_centre = draws->weights[i];
            }
        }
    }
}

static size_t distance(const ball *self, const bool *in_centre, vs_model model)
{
    size_t shared = 0;
    for (size_t i = 0; i < model.size; i++)
        shared += in_centre[model.terms[i]];
    return self->centre.size + model.size - 2 * shared;
}

/* Counts the draws by their distance and then their part. Each part is a run of draws. */
static void count_draws(ball *self, const bool *in_centre, size_t total, double *counts)
{
    const vs_sampler *sampler = self->sampler;
    size_t passed = 0;
    for (size_t chain = 0; chain < sampler->count; chain++) {
        const vs_model_set *draws = &sampler->chains[chain].record.draws;
        for (size_t i = 0; i < draws->count; i++) {
            const size_t part = passed++ * PARTS / total;
            const double weight = sampler->chains[chain].record.iterations / (double)draws->count;
            counts[distance(self, in_centre, draws->models[i]) * PARTS + part] += weight;
            self->draws[part] += weight;
        }
    }
}

static double sum_without(const double *by_part, size_t left_out)
{
    double sum = 0;
    for (size_t part = 0; part < PARTS; part++)
        sum += part == left_out ? 0 : by_part[part];
    return sum;
}

static vs_status choose_radius(ball *self)
{
    const vs_sampler *sampler = self->sampler;
    vs_job *job = sampler->space.job;
    bool *in_centre = VS_NEW(job, bool, sampler->space.terms);
    double *counts = VS_NEW(job, double, (sampler->space.terms + 1) * PARTS);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < self->centre.size; i++)
        in_centre[self->centre.terms[i]] = true;
    size_t total = 0;
    for (size_t chain = 0; chain < sampler->count; chain++)
        total += sampler->chains[chain].record.draws.count;
    count_draws(self, in_centre, total, counts);
    for (self->radius = 0;; self->radius++) {
        for (size_t part = 0; part < PARTS; part++)
            self->draws_within[part] += counts[self->radius * PARTS + part];
        if (2 * sum_without(self->draws_within, PARTS) >= sum_without(self->draws, PARTS))
            break;
    }
    vs_free(job, in_centre);
    vs_free(job, counts);
    return VS_OK;
}

/* Returns the work that they will take. */
static double choose_trips(ball *self)
{
    const vs_sampler *sampler = self->sampler;
    double mean_size = 0;
    for (size_t term = 0; term < sampler->space.terms; term++)
        mean_size += sampler->pooled.inclusion[term];
    const double work = fmin(self->work, MOST_WORK);
    const double cost =
        (double)(PARTS * self->radius) * vs_trip_cost(&sampler->space, (size_t)mean_size);
    self->trips = (size_t)fmin(fmax(work / cost, FEWEST_TRIPS), MOST_TRIPS);
    return cost * (double)self->trips;
}

static vs_status walk_outward(void *data, size_t part, size_t worker)
{
    const ball *self = data;
    const vs_space *space = &self->sampler->space;
    vs_walker *walker = &self->sampler->walkers[worker];
    vs_random random = vs_random_stream(self->seed, VS_FIRST_SHELL_STREAM + part);
    vs_flip_law law;
    VS_TRY(vs_flip_law_start(space, self->centre, VS_SHELL_POWER, &law));
    law.log_prior = space->log_prior;
    VS_TRY(vs_walker_place(walker, self->centre));
    vs_crossing crossing = {0};
    for (size_t shell = 0; shell < self->radius; shell++) {
        if (crossing.far > -INFINITY)
            VS_TRY(vs_cross_to_shell(walker, &law, true, self->trips, &random, &crossing));
        self->crossings[part * self->radius + shell] = crossing;
    }
    vs_flip_law_finish(space, &law);
    return VS_OK;
}

/* The mass of the ball, over the share of the draws in it. `left_out` may be past the last part. */
static double estimate_without(const ball *self, size_t left_out)
{
    double log_ball = self->log_centre;
    double log_shell = log_ball - log(self->sampler->space.real_share[self->centre.size]);
    for (size_t shell = 0; shell < self->radius; shell++) {
        vs_crossing sum = {-INFINITY, -INFINITY, -INFINITY};
        for (size_t part = 0; part < PARTS; part++) {
            if (part == left_out)
                continue;
            const vs_crossing *crossing = &self->crossings[part * self->radius + shell];
            sum.near = vs_log_add(sum.near, crossing->near);
            sum.far = vs_log_add(sum.far, crossing->far);
            sum.far_real = vs_log_add(sum.far_real, crossing->far_real);
        }
        log_ball = vs_log_add(log_ball, log_shell + sum.far_real - sum.near);
        log_shell += sum.far - sum.near;
    }
    const double within = sum_without(self->draws_within, left_out);
    return log_ball - log(within / sum_without(self->draws, left_out));
}

/* Replaces `evidence` if it does better, unless the least work would be too much. */
static vs_status measure_ball(ball *self, vs_evidence *evidence)
{
    vs_job *job = self->sampler->space.job;
    const double work = choose_trips(self);
    if (work > 2 * MOST_WORK)
        return VS_OK;
    self->crossings = VS_NEW(job, vs_crossing, PARTS * self->radius);
    VS_TRY(vs_job_status(job));
    vs_choose_threads(self->sampler, work);
    VS_TRY(vs_parallel(job, PARTS, walk_outward, self));
    double without_part[PARTS];
    for (size_t part = 0; part < PARTS; part++)
        without_part[part] = estimate_without(self, part);
    const vs_evidence measured = {estimate_without(self, PARTS), vs_jackknife_error(without_part)};
    if (isfinite(measured.log_value) && measured.error <= evidence->error)
        *evidence = measured;
    vs_free(job, self->crossings);
    return VS_OK;
}

static vs_status estimate_by_shells(const vs_sampler *sampler, uint64_t seed, vs_evidence *evidence)
{
    const double iterations = sampler->chains->record.iterations * (double)sampler->count;
    ball self = {.sampler = sampler,
                 .seed = seed,
                 .log_centre = -INFINITY,
                 .work = fmax(SHARE_OF_WORK * iterations * sampler->iteration_cost, LEAST_WORK)};
    choose_centre(&self);
    if (self.log_centre == -INFINITY)
        return VS_OK;
    VS_TRY(choose_radius(&self));
    VS_TRY(measure_ball(&self, evidence));
    if (evidence->error <= ROUGH || self.work >= MOST_WORK || vs_now() > sampler->space.deadline)
        return VS_OK;
    self.work *= MORE_WORK;
    return measure_ball(&self, evidence);
}

vs_status vs_estimate_evidence(const vs_sampler *sampler, uint64_t seed, vs_evidence *evidence)
{
    *evidence = vs_recaptured_evidence(&sampler->recaptures);
    if (evidence->error > PRECISE)
        VS_TRY(estimate_by_shells(sampler, seed, evidence));
    /* The known models alone have this much. */
    evidence->log_value = fmax(evidence->log_value, sampler->shared.known.log_mass);
    return VS_OK;
}
