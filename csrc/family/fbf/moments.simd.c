/* Posterior moments of FBF's t, as integrals over the log odds s of u ~ Beta(a, b). */
#include "base/vector.h"
#include "family/fbf/scratch.h"
#include "math/special.h"

/* Past its last bend, the integrand falls at least as fast as e^(-|s| / 4). */
static const double TAIL_LENGTH = 150;

typedef struct {
    double a, b;
    const double *ratio, *power;
} moments;

static void log_integrand(void *data, const double *s, double *log_value)
{
    const moments *of = data;
    for (size_t i = 0; i < VS_PANEL_NODES; i++) {
        const double odds_against = exp(-s[i]);
        const double log_density = -of->a * log1p(odds_against) - of->b * log1p(1 / odds_against);
        for (size_t j = 0; j < VS_INTEGRALS; j += VS_LANES) {
            const vs_vec log_t = -vs_log1p(vs_load(of->ratio + j) * odds_against);
            vs_store(log_value + i * VS_INTEGRALS + j,
                     log_density + vs_load(of->power + j) * log_t);
        }
    }
}

void VS_PER_ISA(vs_fbf_t_powers)(size_t degrees, size_t k, const double *ratio, const double *power,
                                 double *mean)
{
    moments of = {(double)k / 2 + 0.25, vs_fbf_shape(degrees, k), ratio, power};
    const double centre = log(of.a / of.b);
    const double log_total = vs_log_beta(of.a, of.b);
    const vs_integral integral = {.log_integrand = log_integrand,
                                  .data = &of,
                                  .low = fmin(centre, 0) - TAIL_LENGTH,
                                  .high = fmax(centre, log(ratio[0])) + TAIL_LENGTH,
                                  .centre = centre,
                                  .width = fmin(2.5, 8 * sqrt(1 / of.a + 1 / of.b))};
    VS_PER_ISA(vs_integrate)(&integral, mean);
    for (size_t j = 0; j < VS_INTEGRALS; j++)
        mean[j] = exp(mean[j] - log_total);
}
