/* Cuts a plan's tree into pieces and tasks. */
#ifndef VS_SEARCH_EXACT_PIECES_H
#define VS_SEARCH_EXACT_PIECES_H

#include "search/exact/plan.h"

/* Fills the plan from `tasks` on. */
vs_status vs_cut_into_pieces(vs_plan *plan);

#endif
