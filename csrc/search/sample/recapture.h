/* The normalising constant of the posterior, from how much of their time chains spend in the known
 * models (search/sample/known.h), and what it takes to prove an estimate of it wrong. */
#ifndef VS_SEARCH_SAMPLE_RECAPTURE_H
#define VS_SEARCH_SAMPLE_RECAPTURE_H

#include <stdbool.h>

#include "model/model.h"

typedef struct {
    double log_value;
    double error; /* the standard error of that; infinite if nothing is known */
} vs_evidence;

/* An error comes from the differences between this many independent parts of the work. */
enum { VS_EVIDENCE_PARTS = 8 };

/* Over a stretch of sampling, time / known_time estimates the evidence over the known mass. */
typedef struct {
    double time;
    double log_mass; /* of the known models; over several stretches, its mean by time */
    double known_time;
    double known_visits;
} vs_stretch;

/* Start it zeroed. */
typedef struct {
    vs_stretch parts[VS_EVIDENCE_PARTS];
    size_t stretches;
} vs_recaptures;

/* Stretches go to the parts in turn. */
void vs_add_stretch(vs_recaptures *recaptures, vs_stretch stretch);

vs_evidence vs_recaptured_evidence(const vs_recaptures *recaptures);

/* The jackknife's standard error, from the estimates that leave out each part. */
double vs_jackknife_error(const double *without_part);

/* What a run says of the posterior. */
typedef struct {
    vs_evidence evidence;
    size_t terms;
    const double *inclusion;
    const double *inclusion_error;
} vs_claims;

/* Whether a model has more mass than the claims allow. It can be no more probable than 1, than any
 * of its terms, or than the absence of any other. */
bool vs_disproves(const vs_claims *claims, vs_model model, double log_mass);

#endif
