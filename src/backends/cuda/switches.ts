/** Ways that may be faster. They are off until `npm run bench:gpu -- switches` has compared them on a card. */
import { DragomanError } from "../../base/errors.ts";

export const SWITCHES = ["split-attention", "timed-products", "rounded-logits"] as const;
export type Switch = (typeof SWITCHES)[number];

export function switchesOn(): Switch[] {
  const given = (process.env.DRAGOMAN_CUDA_TRY ?? "").split(",").filter(Boolean);
  const unknown = given.find((name) => !SWITCHES.some((known) => known === name));
  if (unknown) throw new DragomanError(`DRAGOMAN_CUDA_TRY has "${unknown}"; use any of ${SWITCHES.join(",")}`);
  return SWITCHES.filter((name) => given.includes(name));
}
