#include "search/sample/recapture.h"

#include "math/special.h"

enum { FEWEST_VISITS = 50 };

/* A proof lies this many standard errors, and this much probability, beyond what was claimed. */
static const double ERRORS_ALLOWED = 5;
static const double SLACK = 0.02;

static vs_stretch joined(vs_stretch a, vs_stretch b)
{
    if (!(a.time > 0) || !(b.time > 0))
        return a.time > 0 ? a : b;
    const double time = a.time + b.time;
    const double log_mass =
        vs_log_add(log(a.time / time) + a.log_mass, log(b.time / time) + b.log_mass);
    return (vs_stretch){time, log_mass, a.known_time + b.known_time,
                        a.known_visits + b.known_visits};
}

void vs_add_stretch(vs_recaptures *recaptures, vs_stretch stretch)
{
    vs_stretch *part = &recaptures->parts[recaptures->stretches++ % VS_EVIDENCE_PARTS];
    *part = joined(*part, stretch);
}

/* `left_out` may be past the last part. */
static double estimate_without(const vs_recaptures *recaptures, size_t left_out)
{
    vs_stretch all = {0};
    for (size_t i = 0; i < VS_EVIDENCE_PARTS; i++)
        if (i != left_out)
            all = joined(all, recaptures->parts[i]);
    if (all.known_visits < FEWEST_VISITS || !(all.known_time > 0))
        return -INFINITY;
    return all.log_mass + log(all.time / all.known_time);
}

double vs_jackknife_error(const double *without_part)
{
    double mean = 0;
    for (size_t i = 0; i < VS_EVIDENCE_PARTS; i++)
        mean += without_part[i] / VS_EVIDENCE_PARTS;
    if (!isfinite(mean))
        return INFINITY;
    double squares = 0;
    for (size_t i = 0; i < VS_EVIDENCE_PARTS; i++)
        squares += (without_part[i] - mean) * (without_part[i] - mean);
    return sqrt(squares * (VS_EVIDENCE_PARTS - 1) / VS_EVIDENCE_PARTS);
}

vs_evidence vs_recaptured_evidence(const vs_recaptures *recaptures)
{
    double without_part[VS_EVIDENCE_PARTS];
    for (size_t i = 0; i < VS_EVIDENCE_PARTS; i++)
        without_part[i] = estimate_without(recaptures, i);
    return (vs_evidence){estimate_without(recaptures, VS_EVIDENCE_PARTS),
                         vs_jackknife_error(without_part)};
}

bool vs_disproves(const vs_claims *claims, vs_model model, double log_mass)
{
    const vs_evidence evidence = claims->evidence;
    const double least = exp(log_mass - evidence.log_value - ERRORS_ALLOWED * evidence.error);
    if (!(least > SLACK))
        return false;
    double most = 1;
    size_t next = 0;
    for (size_t term = 0; term < claims->terms; term++) {
        const bool is_present = next < model.size && model.terms[next] == term;
        const double agreeing = is_present ? claims->inclusion[term] : 1 - claims->inclusion[term];
        most = fmin(most, agreeing + ERRORS_ALLOWED * claims->inclusion_error[term]);
        next += is_present;
    }
    return least > most + SLACK;
}
