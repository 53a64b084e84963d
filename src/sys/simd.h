/* SIMD vectors, through the extensions that GCC and Clang share, and aligned memory for them. */
#ifndef RELCP_SYS_SIMD_H
#define RELCP_SYS_SIMD_H

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 }; /* bytes */

/* The first address after `memory` that is a multiple of `alignment`. The block needs that many bytes to spare. */
static inline void *NextAligned(void *memory, size_t alignment)
{
  return (char *)memory + alignment - (uintptr_t)memory % alignment;
}

/* Four doubles, eight floats and four floats. */
typedef double Quad __attribute__((vector_size(32), aligned(8), may_alias));
typedef float  Octet __attribute__((vector_size(32), aligned(4), may_alias));
typedef float  Tetrad __attribute__((vector_size(16), aligned(4), may_alias));

/* The vector that starts at a pointer, which need not be aligned. AT() and READ() are for Quads. */
#define AT(pointer) (*(Quad *)(pointer))
#define READ(pointer) (*(const Quad *)(pointer))
#define OCTET(pointer) (*(Octet *)(pointer))
#define TETRAD(pointer) (*(Tetrad *)(pointer))

#if defined(__clang__) || __GNUC__ >= 12
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define JOIN(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7)
#else
typedef int Indices __attribute__((vector_size(32)));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Indices){__VA_ARGS__})
#define JOIN(a, b) ((Octet){(a)[0], (a)[1], (a)[2], (a)[3], (b)[0], (b)[1], (b)[2], (b)[3]})
#endif

/* The helpers of a cloned function have to be inlined, or they would not get its instruction set. */
#define INLINE static inline __attribute__((always_inline))

INLINE float MaxFloat(float a, float b)
{
  return a > b ? a : b;
}

/* The sums across the lanes of four Quads, which must be plain variables. */
#define LANE_SUMS(p, q, s, t)                                                                                          \
  (((Quad){(p)[0], (q)[0], (s)[0], (t)[0]} + (Quad){(p)[1], (q)[1], (s)[1], (t)[1]}) +                                 \
   ((Quad){(p)[2], (q)[2], (s)[2], (t)[2]} + (Quad){(p)[3], (q)[3], (s)[3], (t)[3]}))

#endif
