/** From each change of the text or the languages to a new translation. */
import { formatNumber } from "../src/base/wording.ts";
import { AttentionView } from "./attention/view.ts";
import { part } from "./dom.ts";
import { hideFailure, showFailure } from "./failure.ts";
import type { LanguagePicker } from "./languages.ts";
import { Latest } from "./latest.ts";
import type { Result, Session } from "./provider.ts";
import { NOTHING, output, showResult } from "./result.ts";

/** In milliseconds: longer than the gap between most keystrokes. */
const TYPING_PAUSE = 200;

const [input, count, clear] = [part("textarea", "input"), part("span", "count"), part("button", "clear")];

export function runTranslator(picker: LanguagePicker, session: Session): void {
  const attention = new AttentionView(session);
  picker.onChange = (swapped) => {
    // A translation that is out of date, or missing, would take the user's text with it.
    if (swapped && output.value && output.ariaBusy !== "true") input.value = output.value;
    showResult(NOTHING);
    translate();
  };
  const translating = new Latest(output, (error) => {
    showResult(NOTHING);
    attention.follow(undefined);
    showFailure(error, translate);
  });

  function translate(delay = 0): void {
    const job = { text: input.value, ...picker.pair };
    const { length } = Array.from(job.text);
    const [used, limit] = [length, session.charLimit].map(formatNumber);
    count.textContent = length > 0 ? `${used} / ${limit}` : "";
    clear.disabled = length === 0;
    input.lang = job.source;

    function show(result: Result): void {
      hideFailure();
      output.lang = job.target;
      showResult(result);
      attention.follow(result === NOTHING ? undefined : job);
    }
    const isTooLong = length > session.charLimit;
    if (job.text.trim() && !isTooLong) {
      translating.run((signal) => session.translate(job, signal), show, delay);
      return;
    }
    translating.cancel();
    show(NOTHING);
    if (isTooLong) showFailure(`The text has ${used} characters, and the limit is ${limit}. Translate it in parts.`);
  }

  // While an input method composes, the field holds letters that are not yet the user's words.
  input.addEventListener("input", (event) => {
    if (!(event instanceof InputEvent && event.isComposing)) translate(TYPING_PAUSE);
  });
  input.addEventListener("compositionstart", () => translating.cancel());
  input.addEventListener("compositionend", () => translate(TYPING_PAUSE));
  clear.addEventListener("click", () => {
    input.select();
    input.focus();
    document.execCommand("delete"); // unlike a new value, this can be undone
  });
  part("footer", "engine").textContent = session.engine ?? "";
  translate();
}
