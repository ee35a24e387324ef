/* The normalising constant of the posterior, which sampling alone does not give. */
#ifndef VS_SEARCH_SAMPLE_EVIDENCE_H
#define VS_SEARCH_SAMPLE_EVIDENCE_H

#include "search/sample/chain.h"

/* Over a stretch of sampling, time / known_time estimates the evidence over the known mass. */
typedef struct {
    double log_expected; /* of the sum over stretches of time times known mass */
    double known_time;
    double known_visits;
} vs_recaptures;

/* From the recaptures, if the chains came back to known models often enough. Otherwise the
 * posterior is spread thin, and the chains' draws are compared with independent terms that have
 * the same `inclusion` (Gelfand and Dey, 1994), which is rough. */
double vs_log_evidence(const vs_recaptures *recaptures, const vs_chain *chains, size_t count,
                       const double *inclusion);

#endif
