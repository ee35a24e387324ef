/* A fitted model's slopes. Where its terms overlap, many slopes give the same fitted values; the
 * model's are those of least length on z's columns, which favour no order of the terms. */
#ifndef VS_MODEL_PSEUDO_INVERSE_H
#define VS_MODEL_PSEUDO_INVERSE_H

#include "model/least_squares.h"

/* Fills the packed `inverse`, of fit->count rows and fit->rank columns, with the pseudo-inverse of
 * the first fit->rank rows of the model's columns in fit->r. It takes Q'y to the slopes. With full
 * rank it is the inverse of the triangle R. */
vs_status vs_pseudo_inverse(const vs_model_fit *fit, vs_matrix inverse);

#endif
