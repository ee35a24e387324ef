#include "posterior/estimate/marginal.h"

#include <math.h>

/* The exact conditional variance is a difference, good to 1e-15 or so of the squared mean. */
static const double LEAST_RELATIVE_VARIANCE = 1e-9;

/* The first component of the member after that of component i. */
static size_t next_member(vs_tier tier, size_t i)
{
    const vs_member *member = tier.components[i].member;
    while (i < tier.count && tier.components[i].member == member)
        i++;
    return i;
}

/* A counting sort of the members' columns. */
static vs_status index_occurrences(vs_job *job, const vs_ensemble *ensemble, vs_marginals *self)
{
    const vs_tier all = ensemble->tiers[VS_COMPLETE];
    size_t *first = VS_NEW(job, size_t, ensemble->columns + 2);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < all.count; i = next_member(all, i)) {
        const vs_member *member = all.components[i].member;
        for (size_t j = 0; j < member->basis.rows; j++)
            first[member->columns[j] + 2]++;
    }
    for (size_t j = 0; j < ensemble->columns; j++)
        first[j + 2] += first[j + 1];

    self->first_occurrence = first;
    self->occurrences = VS_NEW(job, vs_occurrence, first[ensemble->columns + 1]);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < all.count; i = next_member(all, i)) {
        const vs_member *member = all.components[i].member;
        for (size_t j = 0; j < member->basis.rows; j++) {
            const size_t place = first[member->columns[j] + 1]++;
            self->occurrences[place] = (vs_occurrence){i, j};
        }
    }
    return VS_OK;
}

vs_status vs_start_marginals(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                             const double *inclusion, bool standardise, vs_marginals *marginals)
{
    *marginals = (vs_marginals){.inclusion = inclusion,
                                .standardise = standardise,
                                .coefficients = VS_NEW(job, double, vs_coefficient_count(units)),
                                .runs = VS_NEW(job, vs_student_run, ensemble->student_count)};
    VS_TRY(vs_start_block(job, ensemble, units, VS_COMPLETE, &marginals->block));
    VS_TRY(vs_mean_coefficients(job, ensemble, units, marginals->coefficients));
    return index_occurrences(job, ensemble, marginals);
}

static void rescale(vs_marginal *marginal, double offset, double unit)
{
    marginal->mean = offset + unit * marginal->mean;
    marginal->conditional_mean = offset + unit * marginal->conditional_mean;
    marginal->sd *= marginal->sd > 0 ? unit : 0;
    marginal->conditional_sd *= unit;
    marginal->mixture.shift = offset + unit * marginal->mixture.shift;
    marginal->mixture.stretch *= unit;
}

/* The intercept (i = 0), or the coefficient of the null model's i-th column. */
static vs_status of_null_model(vs_marginals *self, size_t i, double mean, vs_marginal *marginal)
{
    vs_block *block = &self->block;
    const vs_units *units = block->units;
    const vs_ensemble *ensemble = block->ensemble;
    /* A multiple of the coefficient keeps `extra` near 1, whatever its column's units. */
    const double multiple = fabs(*vs_at(units->null_factor, i, i));
    /* The intercept is the value at the centres, less each coefficient times its centre. */
    const double per_centre = i == 0 && !self->standardise ? -multiple : 0;
    block->count = 1;
    block->extra[0] = 0;
    block->null[0] = 0;
    for (size_t j = 1; j < units->null_factor.rows; j++)
        block->null[j * VS_BLOCK] = per_centre * units->centre[units->kept_fixed[j - 1]];
    block->null[i * VS_BLOCK] = multiple;
    for (size_t j = 0; j < ensemble->active_count; j++)
        block->a[j * VS_BLOCK] = per_centre * units->centre[units->fixed + ensemble->active[j]];
    VS_TRY(VS_DISPATCH(block->job->isa, vs_settle_block)(block));

    const size_t only = 0;
    *marginal = (vs_marginal){.continuous = 1};
    VS_TRY(vs_block_mixtures(block, VS_COMPLETE, &only, 1, &marginal->mixture));
    marginal->sd = vs_combination_sd(block, only, &marginal->mixture);
    marginal->conditional_sd = marginal->sd;
    if (ensemble->exact && ensemble->sampled)
        vs_match_moments(&marginal->mixture, 0, sqrt(block->variance[only]));
    rescale(marginal, mean, vs_response_length(units) / multiple);
    return VS_OK;
}

/* A slope given its inclusion, in the sample. */
typedef struct {
    double weight;
    double mean;
    double variance;
    double continuous;       /* weight: empirical Bayes can shrink a slope to exactly 0 */
    double without_variance; /* the weight of the components of 2 degrees or fewer */
} conditional;

static void add_components(const vs_ensemble *ensemble, size_t first, vs_linear_form slope,
                           vs_mixture *mixture, conditional *given)
{
    const vs_tier all = ensemble->tiers[VS_COMPLETE];
    const size_t end = next_member(all, first);
    for (size_t i = first; i < end; i++) {
        const vs_component *component = &all.components[i];
        const double square = vs_form_square(component->member, slope, component->t);
        if (!(square > 0))
            continue;
        const double degrees = component->member->degrees;
        given->continuous += component->weight;
        if (vs_variance_is_infinite(degrees))
            given->without_variance += component->weight;
        vs_extend_runs(&mixture->by_degrees, component->member->student);
        mixture->weight[mixture->count] = component->weight;
        mixture->location[mixture->count] = vs_form_location(slope, component->t);
        mixture->inverse_scale[mixture->count] = sqrt(degrees / square);
        mixture->count++;
    }
}

static conditional gather_slope(const vs_marginals *self, size_t column, vs_mixture *mixture)
{
    const vs_ensemble *ensemble = self->block.ensemble;
    conditional given = {0};
    double between = 0;
    double within = 0;
    for (size_t i = self->first_occurrence[column]; i < self->first_occurrence[column + 1]; i++) {
        const vs_occurrence at = self->occurrences[i];
        const vs_member *member =
            ensemble->tiers[VS_COMPLETE].components[at.first_component].member;
        const vs_linear_form slope = vs_slope_form(member, at.position);
        add_components(ensemble, at.first_component, slope, mixture, &given);
        /* West's update, which subtracts no squares. */
        const double gap = vs_form_location(slope, member->t_mean) - given.mean;
        const double share = member->weight / (given.weight + member->weight);
        between += given.weight * share * gap * gap + member->weight * member->t_variance *
                                                          slope.shrinkable_mean *
                                                          slope.shrinkable_mean;
        within += member->weight * vs_mean_form_square(member, slope) *
                  vs_variance_per_square(member->degrees);
        given.mean += share * gap;
        given.weight += member->weight;
    }
    given.variance = (between + fmax(within, 0)) / given.weight;
    return given;
}

static void use_sample_moments(const vs_marginals *self, size_t column, conditional given,
                               vs_marginal *marginal)
{
    const size_t holders = self->first_occurrence[column + 1] - self->first_occurrence[column];
    if (holders == 0)
        return;
    const bool is_in_all = holders >= self->block.ensemble->member_count;
    const double absent = is_in_all ? 0 : fmax(1 - given.weight, 0);
    marginal->sd = sqrt(given.weight * (given.variance + absent * given.mean * given.mean));
    marginal->conditional_mean = given.mean;
    marginal->conditional_sd = sqrt(given.variance);
}

static void use_exact_moments(const vs_ensemble *ensemble, size_t column, double inclusion,
                              vs_marginal *marginal)
{
    const double variance = fmax(*vs_at(ensemble->covariance, column, column), 0);
    const double mean = marginal->mean / inclusion;
    const double given = variance / inclusion - (1 - inclusion) * mean * mean;
    marginal->sd = sqrt(variance);
    marginal->conditional_mean = mean;
    if (given > LEAST_RELATIVE_VARIANCE * mean * mean)
        marginal->conditional_sd = sqrt(given);
}

/* A column too rare for the sample gets the one Student's t that has its exact moments. */
static void stand_in(vs_marginal *marginal, const vs_student *student, double inclusion)
{
    vs_mixture *mixture = &marginal->mixture;
    const double scale = marginal->conditional_sd / sqrt(student->variance);
    if (!(scale > 0 && scale < INFINITY))
        return;
    vs_extend_runs(&mixture->by_degrees, student);
    mixture->count = 1;
    mixture->weight[0] = 1;
    mixture->location[0] = marginal->conditional_mean;
    mixture->inverse_scale[0] = 1 / scale;
    marginal->continuous = inclusion;
}

static void of_slope(vs_marginals *self, size_t column, vs_marginal *marginal)
{
    vs_block *block = &self->block;
    const vs_ensemble *ensemble = block->ensemble;
    const double inclusion = fmin(self->inclusion[column], 1);
    marginal->mean = ensemble->mean[column];
    marginal->mixture = (vs_mixture){.by_degrees = {.runs = self->runs},
                                     .isa = block->job->isa,
                                     .weight = block->weight,
                                     .location = block->location,
                                     .inverse_scale = block->inverse_scale};
    block->weights_of = NULL;
    const conditional given = gather_slope(self, column, &marginal->mixture);
    use_sample_moments(self, column, given, marginal);
    if (ensemble->exact && inclusion > 0)
        use_exact_moments(ensemble, column, inclusion, marginal);
    if (marginal->sd > 0 && vs_reports_infinite_variance(ensemble, given.without_variance)) {
        marginal->sd = INFINITY;
        marginal->conditional_sd = INFINITY;
    }
    const bool all_continuous = given.continuous > given.weight * (1 - 1e-9);
    if (given.weight > 0)
        marginal->continuous = inclusion * (all_continuous ? 1 : given.continuous / given.weight);
    else
        stand_in(marginal, ensemble->typical, inclusion);
    if (marginal->continuous > 0) {
        vs_mixture *mixture = &marginal->mixture;
        vs_finish_mixture(mixture);
        if (all_continuous && ensemble->exact && ensemble->sampled)
            vs_match_moments(mixture, marginal->conditional_mean, marginal->conditional_sd);
    }
    rescale(marginal, 0, vs_slope_unit(block->units, column));
}

vs_status vs_find_marginal(vs_marginals *marginals, size_t coefficient, vs_marginal *marginal)
{
    const vs_units *units = marginals->block.units;
    *marginal = (vs_marginal){.conditional_mean = NAN, .conditional_sd = NAN};
    if (coefficient > units->fixed)
        of_slope(marginals, coefficient - 1 - units->fixed, marginal);
    if (coefficient == 0) {
        const double mean =
            marginals->standardise ? 0 : vs_intercept(units, marginals->coefficients);
        VS_TRY(of_null_model(marginals, 0, mean, marginal));
    }
    for (size_t i = 1; i < units->null_factor.rows; i++)
        if (coefficient == 1 + units->kept_fixed[i - 1])
            VS_TRY(of_null_model(marginals, i, marginals->coefficients[coefficient], marginal));
    if (marginals->standardise)
        rescale(marginal, 0, vs_relative_spread(units, coefficient));
    return vs_poll(marginals->block.job);
}
