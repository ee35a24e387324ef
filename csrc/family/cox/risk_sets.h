/* The order of the rows in Cox's partial likelihood.
 *
 * Strata follow one another. Within one, time falls, and at equal times the censored rows come
 * first. A risk set is then all the rows of its stratum up to the last of its events. */
#ifndef VS_FAMILY_COX_RISK_SETS_H
#define VS_FAMILY_COX_RISK_SETS_H

#include "family/glm/likelihood.h"

/* Lists the rows in that order, from observations in any. A row that is in no risk set is left out,
 * and an event is listed as often as its weight says, since each copy is a tie. The list belongs to
 * the job. */
vs_status vs_order_by_risk(vs_job *job, const vs_observations *observed, size_t **order,
                           size_t *count);

/* Gives each stratum of a column the same mean. Differences between strata say nothing, and so they
 * must add nothing to a model's rank. The rows are in order. */
void vs_level_strata(const vs_observations *observed, double *column);

/* The rows' `own` tables, by row and with one more 0 at the end. */
typedef struct {
    double *continues; /* 1 if the row is in the stratum of the one before */
    double *is_tied;   /* 1 if the row and the one before are events at the same time */
    double *tie_share; /* 1 over the number of tied rows, at the last of them; 1 for a lone row */
    bool has_ties;
} vs_risk_sets;

vs_status vs_prepare_risk_sets(vs_job *job, const vs_observations *observed, vs_rows *rows);

#endif
