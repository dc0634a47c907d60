import type { Backend } from "../../src/backends/backend.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { assertAgreement, type Case, runCase } from "./harness.ts";
import type { Layout, Narrowing, Result } from "./stage.ts";

const reference = createReferenceBackend();
const wideAnswers = new Map<Case, Map<string, Result>>();
const narrowAnswers = new Map<Case, Map<string, Result>>();

function answerTo(kernelCase: Case, narrowing?: Narrowing): Map<string, Result> {
  const answers = narrowing ? narrowAnswers : wideAnswers;
  const answer = answers.get(kernelCase) ?? runCase(kernelCase, reference, "dense", narrowing);
  answers.set(kernelCase, answer);
  return answer;
}

/** Tries every case, so that one run shows which sizes fail and which do not. */
export function failuresOf(
  cases: readonly Case[],
  backend: Backend,
  layouts: readonly Layout[] = ["dense", "strided"],
): string[] {
  const narrow = backend.working === "bfloat16";
  return cases.flatMap((kernelCase) =>
    layouts.flatMap((layout) => {
      try {
        const answers = answerTo(kernelCase, narrow ? {} : undefined);
        assertAgreement(runCase(kernelCase, backend, layout, narrow ? { answers } : undefined), answers);
        return [];
      } catch (error) {
        return [`${kernelCase.name} (${layout}): ${error}`];
      }
    }),
  );
}
