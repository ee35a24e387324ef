#include "search/sample/evidence.h"

#include "math/special.h"

enum { FEWEST_VISITS = 50 };

static double away_from_ends(double probability)
{
    return fmin(fmax(probability, 1e-9), 1 - 1e-9);
}

static double gelfand_dey(const vs_chain *chains, size_t count, const double *inclusion)
{
    double log_null = 0;
    for (size_t term = 0; term < chains->shared->space->terms; term++)
        log_null += log1p(-away_from_ends(inclusion[term]));
    double log_sum = -INFINITY;
    double draw_count = 0;
    for (size_t chain = 0; chain < count; chain++) {
        const vs_model_set *draws = &chains[chain].record.draws;
        for (size_t i = 0; i < draws->count; i++) {
            double log_ratio = log_null - draws->weights[i];
            for (size_t j = 0; j < draws->models[i].size; j++) {
                const double p = away_from_ends(inclusion[draws->models[i].terms[j]]);
                log_ratio += log(p / (1 - p));
            }
            log_sum = vs_log_add(log_sum, log_ratio);
        }
        draw_count += (double)draws->count;
    }
    return draw_count > 0 ? log(draw_count) - log_sum : -INFINITY;
}

double vs_log_evidence(const vs_recaptures *recaptures, const vs_chain *chains, size_t count,
                       const double *inclusion)
{
    const bool enough = recaptures->known_visits >= FEWEST_VISITS && recaptures->known_time > 0;
    const double estimate = enough ? recaptures->log_expected - log(recaptures->known_time)
                                   : gelfand_dey(chains, count, inclusion);
    return fmax(estimate, chains->shared->known.log_mass);
}
