#include "posterior/estimate/ensemble.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/threads.h"
#include "math/elementwise.h"
#include "model/picker.h"
#include "posterior/estimate/null_part.h"

/* Past this many active columns, x'Cx costs more than the mixture that it would save. */
enum { MOST_COVARIANCE_COLUMNS = 512 };

enum { LEAST_NODES = 3, NODES_PER_UNIT_WEIGHT = 2048, MEMBERS_PER_TASK = 64, FEW_COMPONENTS = 256 };

static const size_t TIER_SIZES[] = {[VS_COARSE] = 128, [VS_FINE] = 1024};

/* Several of the sample's lightest models, so that no single chance pick decides. */
static const double NEGLIGIBLE_WEIGHT = 1e-3;

static size_t nodes_for(double weight)
{
    return (size_t)fmax(LEAST_NODES, fmin(weight * NODES_PER_UNIT_WEIGHT, VS_MOST_NODES));
}

/* Hands out the parts of a block; with no block, it only counts them. */
typedef struct {
    char *block;
    size_t used;
} arena;

static void *take(arena *from, size_t count, size_t size)
{
    void *part = from->block ? from->block + from->used : NULL;
    from->used += (count * size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    return part;
}

static vs_status find_active(vs_job *job, const vs_ensemble_source *source, arena *memory,
                             vs_ensemble *self)
{
    const vs_problem *problem = source->problem;
    bool *present = VS_NEW(job, bool, problem->terms);
    VS_TRY(vs_job_status(job));
    const vs_model_set *sample = &source->average.sample;
    for (size_t m = 0; m < sample->count; m++)
        for (size_t i = 0; i < sample->models[m].size; i++)
            present[sample->models[m].terms[i]] = true;
    self->active = take(memory, self->columns, sizeof *self->active);
    self->place = take(memory, self->columns, sizeof *self->place);
    for (size_t term = 0; term < problem->terms; term++) {
        if (!self->exact && !present[term])
            continue;
        for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++) {
            if (memory->block) {
                self->active[self->active_count] = j;
                self->place[j] = self->active_count;
            }
            self->active_count++;
        }
    }
    vs_free(job, present);
    return VS_OK;
}

static size_t count_students(const vs_problem *problem)
{
    return problem->family->slopes_use_degrees ? problem->max_columns + 1 : 1;
}

static vs_status lay_out(vs_job *job, const vs_ensemble_source *source, arena *memory,
                         vs_ensemble *self)
{
    const vs_problem *problem = source->problem;
    const vs_model_set *sample = &source->average.sample;
    *self = (vs_ensemble){.most_degrees = vs_model_degrees(problem, 0),
                          .student_count = count_students(problem),
                          .columns = vs_response_column(problem),
                          .member_count = sample->count,
                          .null_count = problem->family->has_known_scale ? problem->k0 : 0,
                          .exact = source->average.mean != NULL};
    take(memory, 1, sizeof *self);
    VS_TRY(find_active(job, source, memory, self));
    const size_t active = self->active_count;
    self->mean = take(memory, self->columns, sizeof(double));
    self->noise = take(memory, self->null_count, sizeof(double));
    if (self->exact || active <= MOST_COVARIANCE_COLUMNS)
        self->covariance = vs_packed(take(memory, active * active, sizeof(double)), active, active);
    self->members = take(memory, sample->count, sizeof *self->members);
    self->students = take(memory, self->student_count, sizeof *self->students);
    size_t nodes = 0;
    for (size_t m = 0; m < sample->count; m++) {
        void *arrays = take(memory, vs_place_member(problem, sample->models[m], NULL, NULL), 1);
        if (arrays)
            vs_place_member(problem, sample->models[m], arrays, &self->members[m]);
        nodes += nodes_for(sample->weights[m]);
    }
    for (int detail = 0; detail < VS_TIERS; detail++) {
        const size_t room = detail == VS_COMPLETE ? nodes : vs_least(nodes, TIER_SIZES[detail]);
        vs_tier *tier = &self->tiers[detail];
        tier->count = room;
        tier->components = take(memory, room, sizeof(vs_component));
        tier->by_degrees.runs = take(memory, self->student_count, sizeof(vs_student_run));
    }
    return VS_OK;
}

vs_status vs_measure_ensemble(vs_job *job, const vs_ensemble_source *source, size_t *bytes)
{
    arena memory = {0};
    vs_ensemble ensemble;
    VS_TRY(lay_out(job, source, &memory, &ensemble));
    *bytes = memory.used;
    return VS_OK;
}

typedef struct {
    const vs_model_set *sample;
    vs_ensemble *ensemble;
    size_t *first_node; /* by member */
    vs_fitter *fitters; /* by worker */
} builder;

static vs_status fit_members(void *data, size_t task, size_t worker)
{
    const builder *self = data;
    vs_fitter *fitter = &self->fitters[worker];
    const size_t end = vs_least((task + 1) * MEMBERS_PER_TASK, self->sample->count);
    for (size_t m = task * MEMBERS_PER_TASK; m < end; m++) {
        vs_member *member = &self->ensemble->members[m];
        VS_TRY(vs_fit_member(fitter, self->sample->models[m], member));
        member->weight = self->sample->weights[m];
        vs_point nodes[VS_MOST_NODES];
        size_t count = nodes_for(member->weight);
        VS_TRY(vs_gauss_rule(&fitter->shrinkage, member->q, member->gain, nodes, &count));
        vs_component *to = self->ensemble->tiers[VS_COMPLETE].components + self->first_node[m];
        for (size_t i = 0; i < count; i++)
            to[i] = (vs_component){member, nodes[i].t, member->weight * nodes[i].mass};
    }
    return VS_OK;
}

static vs_status fit_all(vs_job *job, const vs_ensemble_source *source, vs_ensemble *ensemble)
{
    const vs_model_set *sample = &source->average.sample;
    builder self = {sample, ensemble, VS_NEW(job, size_t, sample->count + 1),
                    VS_NEW(job, vs_fitter, job->threads)};
    VS_TRY(vs_job_status(job));
    for (size_t m = 0; m < sample->count; m++)
        self.first_node[m + 1] = self.first_node[m] + nodes_for(sample->weights[m]);
    for (size_t worker = 0; worker < job->threads; worker++)
        self.fitters[worker] = vs_new_fitter(job, source->problem);
    VS_TRY(vs_parallel(job, (sample->count - 1) / MEMBERS_PER_TASK + 1, fit_members, &self));

    vs_tier *all = &ensemble->tiers[VS_COMPLETE];
    const size_t room = all->count;
    all->count = 0;
    for (size_t i = 0; i < room; i++)
        if (all->components[i].weight > 0)
            all->components[all->count++] = all->components[i];
    return all->count > 0 ? VS_OK : vs_fail(job, "no model has any mass");
}

static void assign_students(vs_ensemble *ensemble)
{
    for (size_t m = 0; m < ensemble->member_count; m++) {
        vs_member *member = &ensemble->members[m];
        const size_t used_up = (size_t)(ensemble->most_degrees - member->degrees);
        vs_student *student = &ensemble->students[used_up];
        if (student->degrees == 0)
            *student = vs_student_of(member->degrees);
        member->student = student;
    }
}

/* A counting sort, which keeps each member's components together. */
static vs_status sort_by_degrees(vs_job *job, vs_ensemble *ensemble)
{
    if (ensemble->student_count == 1)
        return VS_OK;
    const vs_tier all = ensemble->tiers[VS_COMPLETE];
    size_t *next = VS_NEW(job, size_t, ensemble->student_count + 1);
    vs_component *unsorted = VS_NEW(job, vs_component, all.count);
    VS_TRY(vs_job_status(job));
    memcpy(unsorted, all.components, all.count * sizeof *unsorted);
    for (size_t i = 0; i < all.count; i++)
        next[unsorted[i].member->student - ensemble->students + 1]++;
    for (size_t s = 0; s < ensemble->student_count; s++)
        next[s + 1] += next[s];
    for (size_t i = 0; i < all.count; i++) {
        const size_t place = next[unsorted[i].member->student - ensemble->students]++;
        all.components[place] = unsorted[i];
    }
    vs_free(job, unsorted);
    vs_free(job, next);
    return VS_OK;
}

static void find_runs(vs_tier *tier)
{
    for (size_t i = 0; i < tier->count; i++)
        vs_extend_runs(&tier->by_degrees, tier->components[i].member->student);
}

bool vs_reports_infinite_variance(const vs_ensemble *ensemble, double weight)
{
    return weight > NEGLIGIBLE_WEIGHT || vs_variance_is_infinite(ensemble->most_degrees);
}

static void weigh_degrees(vs_ensemble *ensemble)
{
    const vs_tier all = ensemble->tiers[VS_COMPLETE];
    double heaviest = 0;
    double without_variance = 0;
    for (size_t r = 0; r < all.by_degrees.count; r++) {
        const vs_student_run run = all.by_degrees.runs[r];
        double weight = 0;
        for (size_t i = run.first; i < run.end; i++)
            weight += all.components[i].weight;
        if (weight > heaviest) {
            heaviest = weight;
            ensemble->typical = run.student;
        }
        if (vs_variance_is_infinite(run.student->degrees))
            without_variance += weight;
    }
    ensemble->infinite_variance = vs_reports_infinite_variance(ensemble, without_variance);
}

/* The weight at and above which a component is kept as it is, when `room` are wanted in all. The
 * light ones share the places that the heavy ones leave, which may make more of them heavy. */
static double threshold_for(vs_tier all, size_t room)
{
    double threshold = INFINITY;
    size_t heavy_before = SIZE_MAX;
    for (;;) {
        size_t heavy = 0;
        double light_weight = 0;
        for (size_t i = 0; i < all.count; i++) {
            const double weight = all.components[i].weight;
            heavy += weight >= threshold;
            light_weight += weight < threshold ? weight : 0;
        }
        if (heavy >= room || heavy == heavy_before)
            return threshold;
        threshold = fmin(threshold, light_weight / (double)(room - heavy));
        heavy_before = heavy;
    }
}

/* Systematic picks would fall in step with the nodes of equally weighted members. */
static void resample_tier(vs_tier all, vs_tier *tier, vs_random *random)
{
    const size_t room = tier->count;
    const double draws = all.count > room ? 1 / threshold_for(all, room) : INFINITY;
    vs_picker picker = vs_stratified_picker(draws, random);
    double total = 0;
    tier->count = 0;
    for (size_t i = 0; i < all.count && tier->count < room; i++) {
        vs_component component = all.components[i];
        component.weight = vs_picker_weigh(&picker, component.weight);
        if (component.weight > 0)
            tier->components[tier->count++] = component;
        total += component.weight;
    }
    for (size_t i = 0; i < tier->count; i++)
        tier->components[i].weight /= total;
}

static double degrees_of(vs_component component)
{
    return component.member->student->degrees;
}

static double scale_of(vs_component component)
{
    return (component.member->q + component.t * component.member->gain) / degrees_of(component);
}

/* The squared coefficient of variation. */
static double squared_variation(vs_tier all, double (*value_of)(vs_component))
{
    double sum = 0;
    double square = 0;
    for (size_t i = 0; i < all.count; i++) {
        const double value = value_of(all.components[i]);
        sum += all.components[i].weight * value;
        square += all.components[i].weight * value * value;
    }
    return square / (sum * sum) - 1;
}

static void average_null_parts(vs_ensemble *ensemble)
{
    for (size_t m = 0; m < ensemble->member_count; m++) {
        const vs_member *member = &ensemble->members[m];
        vs_add_mean_noise(member, member->weight, ensemble->noise);
        ensemble->alpha += member->weight * member->null.alpha;
    }
}

vs_status vs_mean_coefficients(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                               double *coefficients)
{
    double *noise = VS_NEW(job, double, units->null_factor.rows);
    VS_TRY(vs_job_status(job));
    memcpy(noise, ensemble->noise, ensemble->null_count * sizeof *noise);
    vs_centred_coefficients(units, ensemble->mean, noise, coefficients);
    vs_free(job, noise);
    return VS_OK;
}

vs_status vs_build_ensemble(vs_job *job, const vs_ensemble_source *source, vs_ensemble *ensemble)
{
    arena memory = {.block = (char *)ensemble};
    VS_TRY(lay_out(job, source, &memory, ensemble));
    VS_TRY(fit_all(job, source, ensemble));
    assign_students(ensemble);
    VS_TRY(sort_by_degrees(job, ensemble));

    const vs_tier all = ensemble->tiers[VS_COMPLETE];
    vs_random random = vs_random_stream(source->seed, VS_ENSEMBLE_THINNING_STREAM);
    resample_tier(all, &ensemble->tiers[VS_COARSE], &random);
    resample_tier(all, &ensemble->tiers[VS_FINE], &random);
    for (int detail = 0; detail < VS_TIERS; detail++)
        find_runs(&ensemble->tiers[detail]);
    weigh_degrees(ensemble);
    if (vs_has_known_scale(ensemble))
        average_null_parts(ensemble);
    ensemble->sampled = all.count > FEW_COMPONENTS;
    ensemble->scale_spread = squared_variation(all, scale_of) + squared_variation(all, degrees_of);
    if (!ensemble->exact)
        return vs_sum_moments(job, ensemble);
    memcpy(ensemble->mean, source->average.mean, ensemble->columns * sizeof(double));
    ensemble->variance = source->average.variance;
    return vs_copy_matrix(job, source->average.covariance, ensemble->covariance);
}
