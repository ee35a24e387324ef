/* A look for those who only want the best neighbours. Where the family can screen the terms, it
 * ranks them roughly, and only the most promising entrants are scored. */
#ifndef VS_SEARCH_SAMPLE_GLANCE_H
#define VS_SEARCH_SAMPLE_GLANCE_H

#include "search/sample/walker.h"

/* As vs_walker_look, but the entrants that were passed over have a log weight of -infinity. Every
 * other weight is exact. The walker must not be narrowed. */
vs_status vs_walker_glance(vs_walker *walker);

#endif
