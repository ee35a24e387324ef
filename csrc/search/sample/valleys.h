/* A posterior can have a sparse and a dense mode, each spread over countless models, so that
 * neither their peaks nor a jump between those says how they share the mass. This measures the mass
 * of each size, and lifts the working prior (search/sample/bridge.h) over a valley between two
 * summits, so that chains walk from one to the other. */
#ifndef VS_SEARCH_SAMPLE_VALLEYS_H
#define VS_SEARCH_SAMPLE_VALLEYS_H

#include "model/set.h"
#include "search/sample/walker.h"

/* Start it zeroed. */
typedef struct {
    vs_model_set models; /* a typical one of each summit that a valley parts from the best mode */
    bool outweigh_best;  /* so far that no chain should start on its side */
} vs_summits;

/* `peaks` are the modes, the best first. */
vs_status vs_bridge_valleys(vs_space *space, vs_walker *walker, const vs_model_set *peaks,
                            vs_random random, vs_summits *summits);

#endif
