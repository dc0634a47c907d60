// Dropout, the residual sum and LayerNorm. A warp holds a row in its registers, PACKS_PER_LANE packs in each lane.
#include "dropout.cuh"
#include "reduce.cuh"

constexpr int WARPS = 8;

// RMS norm, and a norm with no bias, are compiled apart, so that the paper's pays nothing for them.
#ifndef REDUCED
#define REDUCED 0
#endif

// Calls visit(k, column) for this lane's packs of a row.
template <class Visit>
DEVICE void along_row(int width, Visit visit) {
  UNROLL for (int k = 0; k < PACKS_PER_LANE; k++) {
    const int column = (k * WARP + lane_number()) * PACK;
    if (column < width) visit(k, column);
  }
}

struct AddNorm {
  Matrix residual, branch, sum, normed;
  Floats statistics, gain, bias;
  Dropout dropout;
  float epsilon;
  int rms;
};

KERNEL(add_norm, WARPS * WARP, AddNorm, a) {
  const int row = block_number() * WARPS + warp_number(), width = a.sum.columns;
  if (row >= a.sum.rows) return;
  const unsigned seed = a.dropout.seed_of(row);
  Pack x[PACKS_PER_LANE];
  float total = 0, squares = 0;
  along_row(width, [&](int k, int column) {
    x[k] = load(a.residual[row] + column);
    if (a.branch.data) {
      // Rounded here, so that the statistics are those of the sum that the backward pass reads.
      const Pack added = load(a.branch[row] + column);
      EACH(i) x[k].at[i] = as_stored(x[k].at[i] + added.at[i] * a.dropout.factor(seed, column + i));
    }
    EACH(i) total += x[k].at[i];
  });
  const float mean = REDUCED && a.rms ? 0 : over_lanes(total, Sum{}) / width;
  along_row(width, [&](int k, int) { EACH(i) squares += (x[k].at[i] - mean) * (x[k].at[i] - mean); });
  const float scale = 1 / sqrtf(over_lanes(squares, Sum{}) / width + a.epsilon);

  along_row(width, [&](int k, int column) {
    const Pack gain = load(a.gain.data + column);
    Pack y = REDUCED && !a.bias.data ? Pack{} : load(a.bias.data + column);
    EACH(i) y.at[i] += (x[k].at[i] - mean) * scale * gain.at[i];
    store(a.sum[row] + column, x[k]);
    store(a.normed[row] + column, y);
  });
  if (lane_number() == 0) a.statistics[row][0] = mean, a.statistics[row][1] = scale;
}

// Adds up what the block's warps hold for each column.
DEVICE void sum_over_warps(const Pack (&sums)[PACKS_PER_LANE], int width, float* out) {
  SHARED float of_warps[WARPS][PACK][WARP + 1];  // padded, to spread a pack over the banks
  UNROLL for (int k = 0; k < PACKS_PER_LANE; k++) {
    sync_block();
    EACH(i) of_warps[warp_number()][i][lane_number()] = sums[k].at[i];
    sync_block();
    const int offset = thread_number(), column = k * WARP * PACK + offset;
    if (offset < WARP * PACK && column < width) {
      float total = 0;
      UNROLL for (int warp = 0; warp < WARPS; warp++) total += of_warps[warp][offset % PACK][offset / PACK];
      out[column] = total;
    }
  }
}

struct AddNormBackward {
  Matrix sum, normed_gradient, sum_gradient, residual_gradient, branch_gradient;
  Floats statistics, gain;
  Floats shares;  // [blocks, width or 2 * width]: each block's part of the gain's gradient, then of any bias's
  Dropout dropout;
  int rms;
};

// With z = (x - mean) * scale and g = gain * dy: dx = scale * (g - average(g) - z * average(g z)).
// RMS norm has no mean, and so no average(g).
KERNEL(add_norm_backward, WARPS * WARP, AddNormBackward, a) {
  const int width = a.sum.columns;
  Pack d_gain[PACKS_PER_LANE] = {}, d_bias[PACKS_PER_LANE] = {};
  for (int row = block_number() * WARPS + warp_number(); row < a.sum.rows; row += block_count() * WARPS) {
    const float mean = a.statistics[row][0], scale = a.statistics[row][1];
    Pack z[PACKS_PER_LANE], g[PACKS_PER_LANE];
    float g_total = 0, gz_total = 0;
    along_row(width, [&](int k, int column) {
      const Pack x = load(a.sum[row] + column), dy = load(a.normed_gradient[row] + column);
      const Pack gain = load(a.gain.data + column);
      EACH(i) {
        z[k].at[i] = (x.at[i] - mean) * scale;
        g[k].at[i] = dy.at[i] * gain.at[i];
        g_total += g[k].at[i];
        gz_total += g[k].at[i] * z[k].at[i];
        d_gain[k].at[i] += dy.at[i] * z[k].at[i];
        d_bias[k].at[i] += dy.at[i];
      }
    });
    const float g_average = REDUCED && a.rms ? 0 : over_lanes(g_total, Sum{}) / width;
    const float gz_average = over_lanes(gz_total, Sum{}) / width;

    const unsigned seed = a.dropout.seed_of(row);
    along_row(width, [&](int k, int column) {
      Pack dx = a.sum_gradient.data ? load(a.sum_gradient[row] + column) : Pack{};
      EACH(i) dx.at[i] += scale * (g[k].at[i] - g_average - z[k].at[i] * gz_average);
      store(a.residual_gradient[row] + column, dx);
      if (!a.branch_gradient.data) return;
      EACH(i) dx.at[i] *= a.dropout.factor(seed, column + i);
      store(a.branch_gradient[row] + column, dx);
    });
  }
  sum_over_warps(d_gain, width, a.shares[block_number()]);
  if (!REDUCED || a.shares.columns > width) sum_over_warps(d_bias, width, a.shares[block_number()] + width);
}
