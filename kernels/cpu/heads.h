// What all attention kernels are given.
#pragma once

constexpr int MOST_BUCKETS = 256;

struct DistanceBias {
  Matrix table;  // [buckets, heads]
  Indices buckets;

  explicit operator bool() const { return bool(table); }
  // For a key so many positions after its query.
  INLINE int bucket(int distance) const {
    const int reach = buckets.columns / 2;
    return buckets.data[reach + (distance < -reach ? -reach : lesser(distance, reach))];
  }
};

struct Heads {
  int heads;
  Matrix queries, keys, values;
  float scale;  // of the scores
  DistanceBias bias;

  static Heads read(Arguments& in) {
    Heads all{in.integer(), in.matrix(), in.matrix(), in.matrix(), in.real(), {in.matrix(), in.indices()}};
    if (all.scale == 0) all.scale = 1 / __builtin_sqrtf(all.queries.columns / all.heads);
    return all;
  }
};
