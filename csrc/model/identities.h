/* Near identities: small sets of terms in which one column is almost a combination of the others,
 * as a total is of its items. If the response follows the gap, the set matters only as a whole, and
 * no search by single terms will come upon it. They depend on the candidate columns alone, so they
 * serve every likelihood. */
#ifndef VS_MODEL_IDENTITIES_H
#define VS_MODEL_IDENTITIES_H

#include "model/problem.h"
#include "model/set.h"

/* Fills a zeroed set. A weight is the share of the column's variance that the others leave. The
 * work is bounded, so among very many columns some identities are missed, or all. */
vs_status vs_find_identities(vs_job *job, const vs_problem *problem, vs_model_set *identities);

#endif
