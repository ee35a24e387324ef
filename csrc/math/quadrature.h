/* The one integrator: adaptive Gauss-Lobatto quadrature in log space, for positive integrands.
 * It does VS_INTEGRALS related integrals at once, on shared nodes, one in each vector lane.
 *
 * Panels include their end points, so the single peak of an integrand is found however narrow it
 * is and however poor the hints are. Kinks, jumps and valleys between peaks need `breaks`.
 * The work on one call is capped, so its integrands must peak within a few widths of each other. */
#ifndef VS_MATH_QUADRATURE_H
#define VS_MATH_QUADRATURE_H

#include <stddef.h>

#include "base/isa.h"

enum { VS_INTEGRALS = 16, VS_PANEL_NODES = 24 };

typedef struct {
    /* Fills log_value[i * VS_INTEGRALS + j] for each of the panel's nodes t[i] and each integral j,
     * with a finite number or -infinity. */
    void (*log_integrand)(void *data, const double *t, double *log_value);
    /* Optional. Sees each node of the final rule, with the log of its share of integral 0 before
     * that is normalised. */
    void (*visit)(void *data, double t, double log_mass);
    void *data;
    double low, high;
    double centre, width; /* hints: where the mass lies, and a few standard deviations of it */
    const double *breaks; /* ascending */
    size_t break_count;
} vs_integral;

/* Fills log_integral[0..VS_INTEGRALS), to about 1e-12 or the integrand's own rounding. */
VS_DECLARE_PER_ISA(void, vs_integrate, (const vs_integral *integral, double *log_integral));

#endif
