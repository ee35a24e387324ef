/* The mean and covariance of an ensemble's own sample, where no exact ones are known. */
#include <math.h>

#include "posterior/estimate/ensemble.h"

/* Sums are taken about a reference: the mean for the `common` columns, which most of the mass
 * holds, and 0 for the rest. That loses no digits, and keeps each member's term sparse. */
typedef struct {
    vs_ensemble *ensemble;
    double *inclusion, *reference; /* by place */
    size_t *common, common_count;
    double *deviation, *pull; /* of one member, by place; all 0 between members */
    size_t *support;          /* the places where they are not 0 */
} summer;

static void add_pair(vs_matrix lower, size_t a, size_t b, double value)
{
    *vs_at(lower, a > b ? a : b, a > b ? b : a) += value;
}

static void add_between(const summer *self, const vs_member *member)
{
    const vs_ensemble *ensemble = self->ensemble;
    size_t count = 0;
    for (; count < self->common_count; count++) {
        self->support[count] = self->common[count];
        self->deviation[self->common[count]] = -self->reference[self->common[count]];
    }
    for (size_t j = 0; j < member->basis.rows; j++) {
        const size_t place = ensemble->place[member->columns[j]];
        const vs_response slope = vs_slope_response(member, j);
        self->deviation[place] += slope.mean - member->t_mean * slope.pull;
        self->pull[place] = slope.pull;
        if (!(self->inclusion[place] > 0.5))
            self->support[count++] = place;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++) {
            const size_t a = self->support[i], b = self->support[j];
            add_pair(ensemble->covariance, a, b,
                     member->weight * (self->deviation[a] * self->deviation[b] +
                                       member->t_variance * self->pull[a] * self->pull[b]));
        }
    for (size_t i = 0; i < count; i++)
        self->deviation[self->support[i]] = self->pull[self->support[i]] = 0;
}

static vs_status add_within(vs_job *job, const summer *self, const vs_member *member)
{
    const vs_ensemble *ensemble = self->ensemble;
    const double weight = member->weight * vs_variance_per_square(member->degrees);
    const double unseen = weight * vs_mean_response_square(member, (vs_response){.unseen = 1});
    for (size_t i = 0; i < member->basis.columns; i++) {
        const vs_response unit = {.variance = 1, .relief = member->share[i]};
        const double variance = weight * vs_mean_response_square(member, unit) -
                                (member->free > 0 ? unseen / member->share[i] : 0);
        const double *direction = vs_at(member->basis, 0, i);
        const size_t length = member->triangular ? i + 1 : member->basis.rows;
        for (size_t b = 0; b < length; b++) {
            double *column = vs_at(ensemble->covariance, 0, ensemble->place[member->columns[b]]);
            const double factor = variance * direction[b];
            for (size_t a = b; a < length; a++)
                column[ensemble->place[member->columns[a]]] += factor * direction[a];
        }
        if (i % 16 == 0)
            VS_TRY(vs_poll(job));
    }
    for (size_t j = 0; j < member->basis.rows; j++) {
        const size_t place = ensemble->place[member->columns[j]];
        add_pair(ensemble->covariance, place, place, unseen * member->free);
    }
    return VS_OK;
}

static vs_status sum_covariance(vs_job *job, summer *self)
{
    const vs_ensemble *ensemble = self->ensemble;
    for (size_t a = 0; a < ensemble->active_count; a++)
        if (self->inclusion[a] > 0.5) {
            self->common[self->common_count++] = a;
            self->reference[a] = ensemble->mean[ensemble->active[a]];
        }
    for (size_t m = 0; m < ensemble->member_count; m++) {
        add_between(self, &ensemble->members[m]);
        VS_TRY(add_within(job, self, &ensemble->members[m]));
    }
    for (size_t b = 0; b < ensemble->active_count; b++)
        for (size_t a = b; a < ensemble->active_count; a++) {
            *vs_at(ensemble->covariance, a, b) -=
                (ensemble->mean[ensemble->active[a]] - self->reference[a]) *
                (ensemble->mean[ensemble->active[b]] - self->reference[b]);
            *vs_at(ensemble->covariance, b, a) = *vs_at(ensemble->covariance, a, b);
        }
    return VS_OK;
}

vs_status vs_sum_moments(vs_job *job, vs_ensemble *ensemble)
{
    const size_t active = ensemble->active_count;
    summer self = {.ensemble = ensemble,
                   .inclusion = VS_NEW(job, double, active),
                   .reference = VS_NEW(job, double, active),
                   .common = VS_NEW(job, size_t, active),
                   .deviation = VS_NEW(job, double, active),
                   .pull = VS_NEW(job, double, active),
                   .support = VS_NEW(job, size_t, active)};
    VS_TRY(vs_job_status(job));
    for (size_t m = 0; m < ensemble->member_count; m++) {
        const vs_member *member = &ensemble->members[m];
        const double square = member->q + member->t_mean * member->gain;
        ensemble->variance += member->weight * square * vs_variance_per_square(member->degrees);
        for (size_t j = 0; j < member->basis.rows; j++) {
            const vs_response slope = vs_slope_response(member, j);
            const size_t column = member->columns[j];
            ensemble->mean[column] += member->weight * (slope.mean - member->t_mean * slope.pull);
            self.inclusion[ensemble->place[column]] += member->weight;
        }
        VS_TRY(vs_poll(job));
    }
    return ensemble->covariance.data ? sum_covariance(job, &self) : VS_OK;
}
