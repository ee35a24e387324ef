/* The order in which the exact search decides the terms. */
#ifndef VS_SEARCH_EXACT_ORDER_H
#define VS_SEARCH_EXACT_ORDER_H

#include "model/problem.h"

/* Forward selection, so that leaving out an early term costs much and bounds bite soon. Parents
 * come before their children. Terms that would keep a node from being a stub come before the last
 * `tail` others, which leaves those free for the vector kernel. Terms that no model with mass
 * depends on are left out. `order` has room for all. */
vs_status vs_order_terms(vs_job *job, const vs_problem *problem, size_t tail, size_t *order,
                         size_t *count);

#endif
