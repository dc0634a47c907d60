// Numbers in device memory. Each file is compiled with two names set:
//   REAL  float32 or bfloat16: the type of the activations
//   PACK  8 where every row is a whole number of aligned 16-byte words, and otherwise 1
#pragma once

#include "device.cuh"

using float32 = float;
struct bfloat16 {
  unsigned short bits;
};
using Real = REAL;

#define INFINITE float_from(0x7f800000)

DEVICE float widened(float x) { return x; }
DEVICE float widened(bfloat16 x) { return float_from(unsigned(x.bits) << 16); }
DEVICE float first_of(unsigned pair) { return float_from(pair << 16); }
DEVICE float second_of(unsigned pair) { return float_from(pair & 0xffff0000); }
DEVICE void put(float* to, float x) { *to = x; }
DEVICE void put(bfloat16* to, float x) { to->bits = bfloat16_pair(x, 0) & 0xffff; }

// What storing a number as an activation makes of it.
DEVICE float as_stored(float x) { return sizeof(Real) == 2 ? first_of(bfloat16_pair(x, 0)) : x; }

// bfloat16 keeps 8 bits, so it has no use for the exact function.
DEVICE float exponential(float x) { return sizeof(Real) == 2 ? rough_exp(x) : expf(x); }

DEVICE int lesser(int a, int b) { return a < b ? a : b; }
DEVICE int greater(int a, int b) { return a > b ? a : b; }

template <class Element>
struct MatrixOf {
  Element* data;  // null when an optional argument is absent
  int rows, columns, stride;

  DEVICE Element* operator[](int row) const { return data + (long long)row * stride; }
};

using Matrix = MatrixOf<Real>;
using Floats = MatrixOf<float>;
using Indices = MatrixOf<int>;

// An argument that differs from batch to batch. A graph's arguments are fixed, so there it is held in memory.
template <class Value>
struct Varying {
  const Value* held;
  Value given;

  DEVICE Value get() const { return held ? *held : given; }
};

// What a thread moves in one instruction.
struct alignas(16) Words {
  unsigned word[4];
};

// Neighbouring numbers of a row, as float32.
struct Pack {
  float at[PACK];
};

#define EACH(i) UNROLL for (int i = 0; i < PACK; i++)

template <class Element>
DEVICE Pack load(const Element* from) {
  Pack pack;
  if constexpr (PACK == 1) {
    pack.at[0] = widened(*from);
  } else if constexpr (sizeof(Element) == 2) {
    const Words pairs = *reinterpret_cast<const Words*>(from);
    EACH(i) pack.at[i] = i % 2 ? second_of(pairs.word[i / 2]) : first_of(pairs.word[i / 2]);
  } else {
    const Words halves[2] = {reinterpret_cast<const Words*>(from)[0], reinterpret_cast<const Words*>(from)[1]};
    EACH(i) pack.at[i] = float_from(halves[i / 4].word[i % 4]);
  }
  return pack;
}

template <class Element>
DEVICE void store(Element* to, const Pack& pack) {
  if constexpr (PACK == 1) {
    put(to, pack.at[0]);
  } else if constexpr (sizeof(Element) == 2) {
    Words pairs;
    EACH(i) if (i % 2) pairs.word[i / 2] = bfloat16_pair(pack.at[i - 1], pack.at[i]);
    *reinterpret_cast<Words*>(to) = pairs;
  } else {
    Words halves[2];
    EACH(i) halves[i / 4].word[i % 4] = bits_of(pack.at[i]);
    reinterpret_cast<Words*>(to)[0] = halves[0];
    reinterpret_cast<Words*>(to)[1] = halves[1];
  }
}

// Shares out a matrix's packs among all threads of the launch, as visit(row, column).
template <class Visit>
DEVICE void for_each_pack(int rows, int columns, Visit visit) {
  const unsigned across = columns / PACK, total = rows * across, threads = block_count() * thread_count();
  for (unsigned i = block_number() * thread_count() + thread_number(); i < total; i += threads)
    visit(int(i / across), int(i % across) * PACK);
}
