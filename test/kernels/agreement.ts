import type { Backend } from "../../src/backends/backend.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { assertAgreement, type Case, runCase } from "./harness.ts";
import { LAYOUTS, type Result } from "./stage.ts";

const reference = createReferenceBackend();
const answers = new Map<Case, Map<string, Result>>();

function answerTo(kernelCase: Case): Map<string, Result> {
  const answer = answers.get(kernelCase) ?? runCase(kernelCase, reference, "dense");
  answers.set(kernelCase, answer);
  return answer;
}

/** Tries every case, so that one run shows which sizes fail and which do not. */
export function failuresOf(cases: readonly Case[], backend: Backend): string[] {
  return cases.flatMap((kernelCase) =>
    LAYOUTS.flatMap((layout) => {
      try {
        assertAgreement(runCase(kernelCase, backend, layout), answerTo(kernelCase));
        return [];
      } catch (error) {
        return [`${kernelCase.name} (${layout}): ${error}`];
      }
    }),
  );
}
