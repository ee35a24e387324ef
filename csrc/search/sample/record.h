/* What a chain leaves behind, and how to read it under any prior on size. */
#ifndef VS_SEARCH_SAMPLE_RECORD_H
#define VS_SEARCH_SAMPLE_RECORD_H

#include "model/set.h"

/* A chain spends time in models in proportion to their posterior probability. */
typedef struct {
    double iterations;
    double log_evidence;     /* of the run that the chain was part of */
    const double *log_prior; /* that it sampled under */
    size_t sizes;
    double *time;     /* by size */
    double **held;    /* by size, then term: the time with the term in the model; NULL for none */
    double *variance; /* by term, of the chain's estimate, from batch means */
    /* The models that it was in at evenly spaced times, with their log posteriors. While the chain
     * runs, their terms are in no order. */
    vs_model_set draws;
} vs_record;

/* The chains of one run, or of several on one problem. */
typedef struct {
    vs_record *records;
    size_t count;
    size_t terms;
    size_t sizes; /* the most that any record has */
} vs_records;

/* What turns a record's time at each size into probability under `log_prior`. Returns the log of
 * the new evidence over the old. */
double vs_record_factors(const vs_record *record, const double *log_prior, double *factor);

/* A guess at the probability, under `log_prior`, of the sizes up to `largest` that a record's
 * chain never reached. */
double vs_record_unseen(const vs_record *record, const double *log_prior, size_t largest);

#endif
