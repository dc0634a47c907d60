/** A translation, with its alternatives and warnings. */
import { element } from "../src/report/page/dom.ts";
import { differenceOf } from "./difference.ts";
import { button, fill, part } from "./dom.ts";
import type { Result } from "./provider.ts";

export const NOTHING: Result = { text: "", alternatives: [], warnings: [] };

export const output = part("output", "output");
const [copy, copied] = [part("button", "copy"), part("span", "copied")];
const [alternatives, warnings] = [part("ul", "alternatives"), part("ul", "warnings")];

export function showResult(result: Result): void {
  showWording(result);
  fill(
    warnings,
    result.warnings.map(({ line, message }) => [
      button(() => selectLine(line), `Line ${line}`),
      element("span", {}, message),
    ]),
  );
}

/** A chosen alternative changes places with the translation. */
function showWording(wording: Omit<Result, "warnings">): void {
  output.value = wording.text;
  copy.disabled = wording.text === "";
  copied.textContent = "";
  function entryOf(text: string, place: number): HTMLElement[] {
    function choose(): void {
      showWording({ text, alternatives: wording.alternatives.with(place, wording.text) });
      alternatives.querySelectorAll("button")[place].focus();
    }
    const [before, changed, after] = differenceOf(text, wording.text);
    const entry = button(choose, before, element("mark", {}, changed), after);
    return [Object.assign(entry, { dir: "auto", lang: output.lang })];
  }
  fill(alternatives, wording.alternatives.map(entryOf));
}

function selectLine(line: number): void {
  const input = part("textarea", "input");
  const lines = input.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  // Focus scrolls to a caret, but not to a selection.
  input.setSelectionRange(start, start);
  input.focus();
  input.setSelectionRange(start, start + (lines.at(line - 1)?.length ?? 0));
}

copy.addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(output.value);
    copied.textContent = "Copied";
  } catch {
    // A page that comes by plain HTTP from another machine has no clipboard.
    getSelection()?.selectAllChildren(output);
    copied.textContent = document.execCommand("copy") ? "Copied" : "Selected, for you to copy";
  }
});
