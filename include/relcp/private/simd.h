/* Short vectors, through the extensions that GCC and Clang share. */
#ifndef RELCP_SIMD_H
#define RELCP_SIMD_H

typedef double Quad __attribute__((vector_size(32), aligned(8), may_alias));

#define AT(pointer) (*(Quad *)(pointer))
#define READ(pointer) (*(const Quad *)(pointer))

/* The helpers of a cloned function have to be inlined, or they would not get its instruction set. */
#define INLINE static inline __attribute__((always_inline))

/* The sums across the lanes of four Quads, which must be plain variables. */
#define LANE_SUMS(p, q, s, t)                                                                                          \
  (((Quad){(p)[0], (q)[0], (s)[0], (t)[0]} + (Quad){(p)[1], (q)[1], (s)[1], (t)[1]}) +                                 \
   ((Quad){(p)[2], (q)[2], (s)[2], (t)[2]} + (Quad){(p)[3], (q)[3], (s)[3], (t)[3]}))

#endif
