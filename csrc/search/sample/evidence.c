#include "search/sample/evidence.h"

#include "math/special.h"

enum { FEWEST_VISITS = 50 };

static double away_from_ends(double probability)
{
    return fmin(fmax(probability, 1e-9), 1 - 1e-9);
}

static double from_draws(const vs_chain *chains, size_t count, const double *inclusion)
{
    double log_null = 0, log_sum = -INFINITY, draws = 0;
    for (size_t term = 0; term < chains->shared->space->terms; term++)
        log_null += log1p(-away_from_ends(inclusion[term]));
    for (const vs_chain *chain = chains; chain < chains + count; chain++) {
        const double *draw = chain->draws.values;
        for (size_t i = 0; i < chain->draws.count; i++) {
            const size_t size = (size_t)draw[1];
            double log_ratio = log_null - draw[0];
            for (size_t j = 0; j < size; j++) {
                const double p = away_from_ends(inclusion[(size_t)draw[VS_DRAW_HEADER + j]]);
                log_ratio += log(p / (1 - p));
            }
            log_sum = vs_log_add(log_sum, log_ratio);
            draw += VS_DRAW_HEADER + size;
        }
        draws += (double)chain->draws.count;
    }
    return draws > 0 ? log(draws) - log_sum : -INFINITY;
}

double vs_log_evidence(const vs_recaptures *recaptures, const vs_chain *chains, size_t count,
                       const double *inclusion)
{
    const bool enough = recaptures->known_visits >= FEWEST_VISITS && recaptures->known_time > 0;
    const double estimate = enough ? recaptures->log_expected - log(recaptures->known_time)
                                   : from_draws(chains, count, inclusion);
    return fmax(estimate, chains->shared->known.log_mass);
}
