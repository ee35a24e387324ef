/* The normalising constant of the posterior, which sampling alone does not give. */
#ifndef VS_SEARCH_SAMPLE_EVIDENCE_H
#define VS_SEARCH_SAMPLE_EVIDENCE_H

#include "search/sample/rounds.h"

/* From the recaptures, if the chains came back to known models often enough. Otherwise the
 * posterior is spread thin, and its mass is measured shell by shell from a typical model outward
 * (search/sample/shells.h), until the shells hold half of the chains' draws. */
vs_status vs_estimate_evidence(const vs_sampler *sampler, uint64_t seed, vs_evidence *evidence);

#endif
