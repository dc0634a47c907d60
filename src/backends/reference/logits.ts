import type { CrossEntropy, TopTokens } from "../kernels.ts";
import type { Memory } from "./memory.ts";
import { logSumExp } from "./softmax.ts";

/** loss = -sum(q log p), with p = softmax(logits). Its gradient is p - q. */
export function crossEntropy(memory: Memory, loss: CrossEntropy): void {
  const { smoothing, gradientScale } = loss;
  const logits = memory.grid(loss.logits);
  const targets = memory.grid(loss.targets);
  const losses = memory.grid(loss.losses);
  const vocabulary = logits.columns;

  for (let r = 0; r < logits.rows; r++) {
    const target = targets.get(r, 0);
    const counts = target >= 0;
    const row = logits.copyRow(r);
    const logDenominator = logSumExp(row);
    let smoothed = 0;
    for (let token = 0; token < vocabulary; token++) {
      const logP = row[token] - logDenominator;
      const q = (token === target ? 1 - smoothing : 0) + smoothing / vocabulary;
      smoothed -= q * logP;
      if (gradientScale !== undefined) logits.set(r, token, counts ? gradientScale * (Math.exp(logP) - q) : 0);
    }
    losses.set(r, 0, counts ? smoothed : 0);
    losses.set(r, 1, counts ? logDenominator - row[target] : 0);
  }
}

export function topTokens(memory: Memory, choice: TopTokens): void {
  const logits = memory.grid(choice.logits);
  const bans = memory.grid(choice.bans);
  const tokens = memory.grid(choice.tokens);
  const logProbabilities = memory.grid(choice.logProbabilities);

  for (let r = 0; r < logits.rows; r++) {
    const row = logits.copyRow(r);
    const logDenominator = logSumExp(row);
    const remaining = row.map((logit, token) => logit - logDenominator + bans.get(0, token));
    for (let place = 0; place < tokens.columns; place++) {
      let bestToken = -1;
      let best = -Infinity;
      for (let token = 0; token < remaining.length; token++) {
        // Strictly greater: a tie keeps the lower id, and neither -Infinity nor NaN ever wins.
        if (remaining[token] > best) [bestToken, best] = [token, remaining[token]];
      }
      tokens.set(r, place, bestToken);
      logProbabilities.set(r, place, best);
      if (bestToken >= 0) remaining[bestToken] = -Infinity;
    }
  }
}
