import { NO_EXTRAS } from "./extras.ts";
import type { Settings } from "./settings.ts";

/** A plan with changes on top. A new budget replaces the old one whole, and `extras: false` drops those it picked. */
export function changedSettings<Plan extends Settings>(plan: Plan, changes: Partial<Settings>): Plan {
  const newBudget = "steps" in changes || "minutes" in changes ? { steps: undefined, minutes: undefined } : {};
  const dropped = changes.extras === false && plan.extras ? NO_EXTRAS : {};
  return { ...plan, ...newBudget, ...dropped, ...changes };
}
