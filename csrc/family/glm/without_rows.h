/* What is left of the family in a fit that was saved without its rows. It serves whatever asks only
 * about the terms and their rank, and fails the job at the first attempt to fit a model. */
#ifndef VS_FAMILY_GLM_WITHOUT_ROWS_H
#define VS_FAMILY_GLM_WITHOUT_ROWS_H

#include "family/family.h"

extern const vs_family vs_glm_without_rows;

#endif
