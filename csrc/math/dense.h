/* Dense kernels that any thread may call: they allocate nothing, start no thread, never poll, and
 * give bits that depend only on their arguments and the instruction set. Call one as
 * VS_DISPATCH(isa, name)(...), or as VS_PER_ISA(name)(...) from another *.simd.c file.
 * math/triangle.h has solves and Cholesky's factor on top of them.
 *
 * They stand in for the BLAS, which a guest cannot use safely. OpenBLAS hands work to threads of
 * its own (for dtrmv at any size), its last bits depend on their number, that
 * number belongs to the host, and it retries for ever when it cannot map its 128 MB buffer.
 *
 * A matrix must have a row_step of 1, unless it "may have any steps". An output must not overlap
 * an input. Shapes are not checked. */
#ifndef VS_MATH_DENSE_H
#define VS_MATH_DENSE_H

#include "base/isa.h"
#include "math/matrix.h"

/* sum += factor a b, where a and b may have any steps. */
VS_DECLARE_PER_ISA(void, vs_add_product, (double factor, vs_matrix a, vs_matrix b, vs_matrix sum));

/* sum += factor a' b. With b = a this is a Gram matrix, and exactly symmetric. */
VS_DECLARE_PER_ISA(void, vs_add_cross_product,
                   (double factor, vs_matrix a, vs_matrix b, vs_matrix sum));

/* Householder's reflection I - tau v v', where v is 1 followed by `tail`. */
typedef struct {
    double tau;
    const double *tail;
} vs_reflection;

/* The reflection that takes the vector (head, tail) to (r, 0, ..., 0). Leaves r in `head`, and the
 * reflection's own tail in `tail`. If the tail is zero already, tau is 0 and nothing changes. */
VS_DECLARE_PER_ISA(vs_reflection, vs_make_reflection, (double *head, double *tail, size_t length));

/* Applies `count` reflections in turn to each column. Reflection i acts on the column's value in
 * row i of `heads` followed by all its values in `tails`, whose rows number as many as its tail. */
VS_DECLARE_PER_ISA(void, vs_apply_reflections,
                   (const vs_reflection *reflections, size_t count, vs_matrix heads,
                    vs_matrix tails));

#endif
