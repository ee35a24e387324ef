/* The one pass that clean data cost on their way into a design. */
#ifndef VS_DATA_FINITE_H
#define VS_DATA_FINITE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/isa.h"

VS_DECLARE_PER_ISA(bool, vs_all_finite, (const double *values, size_t count));

#endif
