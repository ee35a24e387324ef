/* What the files on estimates share (types: lua/varsel/core/estimate.lua). */
#ifndef VS_BINDING_ENSEMBLE_H
#define VS_BINDING_ENSEMBLE_H

#include "binding/binding.h"
#include "posterior/estimate/ensemble.h"
#include "posterior/estimate/units.h"

/* The ensemble at `index`, as core.ensemble made it. */
const vs_ensemble *vs_lua_check_ensemble(lua_State *L, int index);

/* The units of the varsel.Problem at `index`, which must have that many candidate columns. The
 * result lives as long as the table and the job. */
vs_units vs_lua_check_units(lua_State *L, int index, vs_job *job, size_t candidates);

#endif
