// Sums and maxima across threads. They are always grouped alike, so equal inputs give equal bits: nothing here adds
// floats atomically.
#pragma once

#include "matrix.cuh"

constexpr int WARP = 32;

DEVICE int lane_number() { return thread_number() % WARP; }
DEVICE int warp_number() { return thread_number() / WARP; }

DEVICE float from_lane(float value, int lane) { return float_from(from_lane(bits_of(value), lane)); }
DEVICE int from_lane(int value, int lane) { return int(from_lane(unsigned(value), lane)); }

struct Sum {
  DEVICE float operator()(float a, float b) const { return a + b; }
};
struct Largest {
  DEVICE float operator()(float a, float b) const { return fmaxf(a, b); }
};
struct Least {
  DEVICE int operator()(int a, int b) const { return lesser(a, b); }
};

// Combines the lanes whose numbers differ only in the bits from FIRST up to END. Each gets the result.
template <int FIRST = 1, int END = WARP, class Value, class Combine>
DEVICE Value over_lanes(Value value, Combine combine) {
  UNROLL for (int bit = FIRST; bit < END; bit *= 2) value = combine(value, from_lane(value, lane_number() ^ bit));
  return value;
}

// Every thread of the block calls it, and gets the result.
template <class Value, class Combine>
DEVICE Value over_block(Value value, Combine combine, Value neutral) {
  SHARED Value of_warps[WARP];
  value = over_lanes(value, combine);
  sync_block();  // the call before may still be reading
  if (lane_number() == 0) of_warps[warp_number()] = value;
  sync_block();
  return over_lanes(lane_number() < thread_count() / WARP ? of_warps[lane_number()] : neutral, combine);
}

// True in the last of `blocks` blocks to get here, which can then read what the others wrote. The counter ends at 0.
DEVICE bool is_last_to_finish(unsigned* counter, int blocks) {
  SHARED bool last;
  fence();
  sync_block();
  if (thread_number() == 0) {
    fence();
    last = count_up(counter, blocks - 1) == unsigned(blocks - 1);
    fence();
  }
  sync_block();
  return last;
}

// The denominator of a softmax, in one pass: total is the sum of e^(x - largest) so far.
struct Denominator {
  float largest = -3e38f, total = 0;  // finite, so that no step takes infinity from infinity

  template <int COUNT>
  DEVICE void add(const float (&scores)[COUNT]) {
    float highest = largest;
    UNROLL for (int i = 0; i < COUNT; i++) highest = fmaxf(highest, scores[i]);
    rebase(highest);
    UNROLL for (int i = 0; i < COUNT; i++) total += exponential(scores[i] - largest);
  }
  DEVICE void rebase(float highest) {
    total *= exponential(largest - highest);
    largest = highest;
  }
  DEVICE void join_lanes() {
    rebase(over_lanes(largest, Largest{}));
    total = over_lanes(total, Sum{});
  }
  DEVICE void join_block() {
    rebase(over_block(largest, Largest{}, -INFINITE));
    total = over_block(total, Sum{}, 0.f);
  }
};
