import { counted, formatNumber } from "../../base/wording.ts";
import type { Learner } from "../step/learner.ts";
import { EXTRA_KEYS } from "./extras.ts";
import { expectedStepsOf } from "./plan.ts";
import type { Settings } from "./settings.ts";

function describeBudget({ steps, minutes, batchTokens }: Settings, epochTokens: number): string {
  const epochs = steps && Number(((steps * Math.min(batchTokens, epochTokens)) / epochTokens).toPrecision(2));
  const limits = [steps && `${counted(steps, "step")} (about ${epochs} epochs)`, minutes && `${minutes} min`];
  return limits.filter(Boolean).join(" or ");
}

/** What was picked, as lines for a person. run.json has every setting. */
export function describePlan(s: Settings, { backend, layout }: Learner, epochTokens: number): string[] {
  const preset = s.preset ? `preset ${s.preset}, ` : "";
  const ssru = s.ssru ? "SSRU decoder, " : "";
  const cooldown = s.cooldown > 0 ? `, cooling down over the last ${Math.round(100 * s.cooldown)}%` : "";
  const expectedSteps = expectedStepsOf(s, { targetTokens: epochTokens, nominalFlops: backend.nominalFlops });
  const extras = EXTRA_KEYS.filter((key) => s[key]).map((key) => `${key}=${s[key]}`);
  const tooShort =
    "This budget ends within the warm-up, so the model will learn little. Lower warmupSteps, or train longer.";
  return [
    `Device: ${backend.description}.`,
    `Model: ${preset}${s.encoderLayers} + ${s.decoderLayers} layers of width ${s.dModel}, ${s.norm}-norm, ${ssru}` +
      `vocabulary ${formatNumber(s.vocabSize)}, ${counted(layout.parameterCount, "parameter")}.`,
    `Budget: ${describeBudget(s, epochTokens)}, in batches of ${counted(s.batchTokens, "target token")}.`,
    `Schedule: ${s.optimizer === "muon" ? "Muon, " : ""}learning rate ${Number(s.learningRate.toPrecision(3))} after ${counted(s.warmupSteps, "warm-up step")}` +
      `${cooldown}; dropout ${s.dropout}.`,
    ...(extras.length > 0 ? [`Extras: ${extras.join(", ")}.`] : []),
    ...(expectedSteps < s.warmupSteps ? [tooShort] : []),
  ];
}
