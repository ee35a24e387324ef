/* Newton's method for the fits that the information's cross products cannot resolve: those of
 * nearly collinear columns, or of rows whose curvatures differ by many orders of magnitude.
 * Whenever a pivot loses its digits, the columns are made orthogonal under the present information.
 */
#ifndef VS_FAMILY_GLM_CAREFUL_H
#define VS_FAMILY_GLM_CAREFUL_H

#include "family/glm/newton.h"

/* One for each thread; it starts as zeros. Memory belongs to the job. */
typedef struct {
    vs_iterate iterate;  /* on the new columns */
    vs_matrix columns;   /* the new ones */
    vs_matrix transform; /* the new columns are the old ones times this; more space follows */
    size_t room;
} vs_careful_fit;

/* Maximises the likelihood from the coefficients and dispersion of `start`, which stays as it is.
 * Fails the job if that does not converge. The solver must have no penalty. */
vs_status vs_fit_carefully(vs_solver *solver, const vs_iterate *start, vs_careful_fit *fit);

/* The last fit's coefficients on the columns that it was given. */
void vs_careful_coefficients(const vs_careful_fit *fit, double *coefficients);

/* The least loss from an iterate that holds its quadratic model: quickly if possible, and otherwise
 * carefully. The iterate is left at some valid point, and at the solution in the first case. */
vs_status vs_find_least_loss(vs_solver *solver, vs_iterate *iterate, vs_careful_fit *spare,
                             double *loss);

/* The mode under a normal prior about 0, whose precision is the triangle `penalty`, from the
 * iterate's coefficients and dispersion. Fails the job if that does not converge. */
vs_status vs_find_mode(vs_solver *solver, const double *penalty, vs_iterate *iterate);

/* Takes a converged iterate's last step, and finds the information and its factor there. */
vs_status vs_settle(vs_solver *solver, vs_iterate *iterate);

#endif
