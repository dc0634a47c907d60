/** The other wordings of one sentence. */
import { element } from "../../src/report/page/dom.ts";
import { button, part } from "../dom.ts";
import { selectText } from "../input.ts";
import type { Sentence } from "../text/draft.ts";
import { differenceOf } from "./difference.ts";
import { doubtAttribute } from "./doubt.ts";

export const panel = part("section", "wording");
const [list, source, none] = [part("ul", "alternatives"), part("button", "source"), part("p", "no-alternatives")];

interface Shown {
  readonly sentence: Sentence;
  /** It is one of several, so its source must say which. */
  readonly isAmongOthers: boolean;
  readonly language: string;
  readonly pick: (place: number) => void;
}

const entries = (): HTMLElement[] => Array.from(list.querySelectorAll("button"));

export const focusAlternatives = (): void => (entries().at(0) ?? source).focus();

export function showAlternatives(shown: Shown | undefined): void {
  const focused = entries().findIndex((entry) => entry.contains(document.activeElement));
  const [inUse, ...others] = shown?.sentence.wordings ?? [];
  panel.hidden = !shown || (others.length === 0 && !shown.isAmongOthers);
  list.replaceChildren();
  if (!shown) return;

  const { sentence, isAmongOthers, language, pick } = shown;
  Object.assign(source, { textContent: sentence.source, hidden: !isAmongOthers });
  source.onclick = () => selectText(sentence.start, sentence.source.length);
  none.hidden = others.length > 0;
  for (const [i, wording] of others.entries()) {
    const [before, changed, after] = differenceOf(wording.text, inUse.text);
    const words = element("span", {}, before, element("mark", {}, changed), after);
    const entry = button(() => pick(i + 1), element("span", doubtAttribute(wording), words));
    list.append(element("li", {}, Object.assign(entry, { dir: "auto", lang: language })));
  }
  entries()[focused]?.focus({ preventScroll: true });
}
