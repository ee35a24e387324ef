/* Moves that add several terms at once, for terms that matter only together: the members of a near
 * identity (model/identities.h), and a term with the parents that it lacks. */
#ifndef VS_SEARCH_SAMPLE_JOINT_H
#define VS_SEARCH_SAMPLE_JOINT_H

#include "search/sample/walker.h"

enum { VS_MOST_JOINT_MOVES = 12 };

/* Tries each such move from `base`, and keeps the highest models that they lead to in `reached`
 * (search/sample/highest.h). */
vs_status vs_try_joint_moves(vs_walker *walker, const vs_model_set *identities, vs_model base,
                             vs_model_set *reached);

#endif
