/* Instruction sets, and the choice between them at run time.
 *
 * A file named *.simd.c is compiled once per instruction set. It names what it exports with
 * VS_PER_ISA(name); a header declares all the copies with VS_DECLARE_PER_ISA; and a caller picks
 * one with VS_DISPATCH(isa, name)(arguments). */
#ifndef VS_BASE_ISA_H
#define VS_BASE_ISA_H

#include <stddef.h>

typedef enum { VS_ISA_BASELINE, VS_ISA_AVX2, VS_ISA_AVX512 } vs_isa;

/* No instruction set has more lanes than this; arrays padded to it suit them all. */
enum { VS_MAX_LANES = 8 };

static inline size_t vs_padded(size_t count)
{
    return (count + VS_MAX_LANES - 1) / VS_MAX_LANES * VS_MAX_LANES;
}

/* The widest set that this build holds and this processor runs. */
vs_isa vs_best_isa(void);

#if defined(__x86_64__) && !defined(VS_BASELINE_ONLY)
#define VS_WIDE_ISAS
#endif

#ifndef VS_ISA
#define VS_ISA baseline
#endif
#define VS_PASTE_ISA(name, isa) name##_##isa
#define VS_NAME_FOR_ISA(name, isa) VS_PASTE_ISA(name, isa)
#define VS_PER_ISA(name) VS_NAME_FOR_ISA(name, VS_ISA)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a parameter list. */
#ifdef VS_WIDE_ISAS
#define VS_DECLARE_PER_ISA(type, name, parameters) \
    type name##_baseline parameters;               \
    type name##_avx2 parameters;                   \
    type name##_avx512 parameters
#define VS_DISPATCH(isa, name) \
    ((isa) == VS_ISA_AVX512 ? name##_avx512 : (isa) == VS_ISA_AVX2 ? name##_avx2 : name##_baseline)
#else
#define VS_DECLARE_PER_ISA(type, name, parameters) type name##_baseline parameters
#define VS_DISPATCH(isa, name) ((void)(isa), name##_baseline)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
