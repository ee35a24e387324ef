/* The mean and covariance of an ensemble's own sample, where no exact ones are known. */
#include "posterior/estimate/ensemble.h"

/* Sums are taken about a reference: the mean for the *common* columns, which most of the mass
 * holds, and 0 for the rest. That loses no digits, and keeps each member's term sparse. A *place*
 * is a column's position among the ensemble's active ones. */
typedef struct {
    vs_ensemble *ensemble;
    const double *inclusion; /* by place */
    double *reference;       /* by place */

    /* These describe one member. */
    double *mean;       /* by its columns */
    double *covariance; /* likewise, as from vs_member_moments */
    double *deviation;  /* from the reference, by place; all 0 between members */
    size_t *support;    /* the places where that is not 0; the common ones come first */
    size_t common_count;
} covariance_sum;

static bool is_common(const covariance_sum *self, size_t place)
{
    return self->inclusion[place] > 0.5;
}

static void add_to_lower_triangle(vs_matrix lower, size_t a, size_t b, double value)
{
    const size_t row = a > b ? a : b;
    *vs_at(lower, row, vs_least(a, b)) += value;
}

/* Adds the square of the member's mean, about the reference. */
static void add_between(const covariance_sum *self, const vs_member *member)
{
    const vs_ensemble *ensemble = self->ensemble;
    size_t count = self->common_count;
    for (size_t i = 0; i < count; i++)
        self->deviation[self->support[i]] = -self->reference[self->support[i]];
    for (size_t j = 0; j < member->basis.rows; j++) {
        const size_t place = ensemble->place[member->columns[j]];
        self->deviation[place] += self->mean[j];
        if (!is_common(self, place))
            self->support[count++] = place;
    }

    for (size_t i = 0; i < count; i++) {
        const size_t a = self->support[i];
        const double weighted = member->weight * self->deviation[a];
        for (size_t j = 0; j <= i; j++) {
            const size_t b = self->support[j];
            add_to_lower_triangle(ensemble->covariance, a, b, weighted * self->deviation[b]);
        }
    }
    for (size_t i = 0; i < count; i++)
        self->deviation[self->support[i]] = 0;
}

/* Adds the member's own covariance. */
static void add_within(const covariance_sum *self, const vs_member *member)
{
    const vs_ensemble *ensemble = self->ensemble;
    const double *next = self->covariance;
    for (size_t i = 0; i < member->basis.rows; i++) {
        const size_t a = ensemble->place[member->columns[i]];
        for (size_t j = 0; j <= i; j++) {
            const size_t b = ensemble->place[member->columns[j]];
            add_to_lower_triangle(ensemble->covariance, a, b, member->weight * *next++);
        }
    }
}

static size_t most_columns(const vs_ensemble *ensemble)
{
    size_t most = 0;
    for (size_t m = 0; m < ensemble->member_count; m++)
        if (ensemble->members[m].basis.rows > most)
            most = ensemble->members[m].basis.rows;
    return most;
}

/* Turns the sums about the reference into a covariance, with both its triangles. */
static void centre_on_mean(const covariance_sum *self)
{
    const vs_ensemble *ensemble = self->ensemble;
    for (size_t b = 0; b < ensemble->active_count; b++) {
        const double offset_b = ensemble->mean[ensemble->active[b]] - self->reference[b];
        for (size_t a = b; a < ensemble->active_count; a++) {
            const double offset_a = ensemble->mean[ensemble->active[a]] - self->reference[a];
            *vs_at(ensemble->covariance, a, b) -= offset_a * offset_b;
            *vs_at(ensemble->covariance, b, a) = *vs_at(ensemble->covariance, a, b);
        }
    }
}

static vs_status sum_covariance(vs_job *job, vs_ensemble *ensemble, const double *inclusion)
{
    const size_t active = ensemble->active_count;
    const size_t widest = most_columns(ensemble);
    const size_t triangle = widest * (widest + 1) / 2;
    covariance_sum self = {.ensemble = ensemble,
                           .inclusion = inclusion,
                           .reference = VS_NEW(job, double, active),
                           .mean = VS_NEW(job, double, widest),
                           .covariance = VS_NEW(job, double, triangle),
                           .deviation = VS_NEW(job, double, active),
                           .support = VS_NEW(job, size_t, active)};
    VS_TRY(vs_job_status(job));
    for (size_t place = 0; place < active; place++)
        if (is_common(&self, place)) {
            self.support[self.common_count++] = place;
            self.reference[place] = ensemble->mean[ensemble->active[place]];
        }

    for (size_t m = 0; m < ensemble->member_count; m++) {
        const vs_member *member = &ensemble->members[m];
        VS_TRY(vs_member_moments(job, member, self.mean, self.covariance));
        add_between(&self, member);
        add_within(&self, member);
    }
    centre_on_mean(&self);
    return VS_OK;
}

vs_status vs_sum_moments(vs_job *job, vs_ensemble *ensemble)
{
    double *inclusion = VS_NEW(job, double, ensemble->active_count);
    VS_TRY(vs_job_status(job));
    for (size_t m = 0; m < ensemble->member_count; m++) {
        const vs_member *member = &ensemble->members[m];
        ensemble->variance += member->weight * vs_member_error_variance(member);
        for (size_t j = 0; j < member->basis.rows; j++) {
            const size_t column = member->columns[j];
            const double mean = vs_form_location(vs_slope_form(member, j), member->t_mean);
            ensemble->mean[column] += member->weight * mean;
            inclusion[ensemble->place[column]] += member->weight;
        }
        VS_TRY(vs_poll(job));
    }
    return ensemble->covariance.data ? sum_covariance(job, ensemble, inclusion) : VS_OK;
}
