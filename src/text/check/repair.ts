/** Mends what a model wrote. Nothing here relies on the model having behaved. */
import { type Alignment, matchingGap } from "../alignment.ts";
import { withoutControls } from "../controls.ts";
import type { Span } from "../marked.ts";
import type { Filled } from "../parts.ts";
import { findInventions } from "../protect/patterns.ts";
import type { StandIn } from "../protect/stand-ins.ts";
import type { Located } from "./locate.ts";

/** Turkish "%5", German "10 %ige" and French "5 $US" only look like placeholders, if the source gives cause for them. */
function isLanguage(text: string, { start, end }: Span, source: string): boolean {
  const found = text.slice(start, end);
  if (/^\$[A-Z]{2,3}$/.test(found)) return /\$|dollar/i.test(source);
  const isPercentage = /^%\d$/.test(found) || (/^%[a-z]$/.test(found) && /^\p{L}/u.test(text.slice(end, end + 1)));
  return isPercentage && /%|per ?cent/i.test(source);
}

/** Takes out placeholders, addresses, tags and emoji, which the model was never shown, and all of `unwanted`. */
export function withoutInventions(output: string, source: string, unwanted: readonly string[]): string {
  let text = withoutControls(output);
  for (let before = ""; before !== text; ) {
    before = text;
    const inventions = findInventions(text).filter((span) => !isLanguage(text, span, source));
    for (const { start, end } of inventions.reverse()) text = `${text.slice(0, start)} ${text.slice(end)}`;
    for (const each of unwanted) text = text.replaceAll(each, " ");
    text = text
      .replace(/[\ufffc\ufffd]/g, "")
      .replace(/ {2,}/g, " ")
      .trim();
  }
  // A model may take a label in small letters for the end of a word, or of a list.
  if (/^[\p{L}\d]/u.test(source)) text = text.replace(/^[-,:;.] ?(?=\p{L})/u, "");
  // "100%sicher" is a word, but would break a format string.
  return text.replace(/%(?=[sd])/g, "% ");
}

/** A glossary's ordinary words, for which a name would be a poor stand-in. */
export const isCommonWord = ({ isPlain, source, targets }: StandIn): boolean =>
  isPlain && source !== targets[0] && /\p{L}/u.test(targets[0]) && /^\p{Ll}+$/u.test(source);

/** Takes the model's own word for such a term as its place, if attention points at just one. */
export function withAlignedTerms(located: Located, standIns: readonly StandIn[], alignment: Alignment): Located {
  const { source, target, shares } = alignment;
  const isLost = (slot: number): boolean => !located.found[slot] && isCommonWord(standIns[slot]);
  const found = located.found.map((span, slot) => {
    if (!isLost(slot)) return span;
    const origin = source.findIndex((word) => word.slot === slot);
    const words = target.filter((word, t) => !word.isPunctuation && shares[t][origin] > 0.5);
    const isClear =
      words.length === 1 && !located.extra.some(({ start, end }) => start < words[0].end && words[0].start < end);
    return isClear ? { start: words[0].start, end: words[0].end } : undefined;
  });
  return { ...located, found, failed: located.failed.filter((slot) => !(isLost(slot) && found[slot])) };
}

interface Edit extends Span {
  readonly text: string;
  readonly slot?: number;
}

/**
 * Gives each slot exactly one place. Extra copies go. A lost stand-in replaces the word that the model made of it, such
 * as "Maria" for "Mary", or else goes between the words that correspond to its neighbours.
 */
export function withEverySlot(
  output: string,
  { found, extra }: Located,
  standIns: readonly StandIn[],
  alignment: Alignment,
): Filled {
  const { source, target, shares } = alignment;
  const edits: Edit[] = extra.map((span) => ({ ...span, text: "" }));
  const isFree = ({ start, end }: Span): boolean => !edits.some((edit) => edit.start < end && start < edit.end);
  for (const [slot, span] of found.entries())
    if (span) edits.push({ ...span, slot, text: output.slice(span.start, span.end) });

  for (const [slot, span] of found.entries()) {
    if (span) continue;
    const { source: text, isPlain } = standIns[slot];
    const origin = source.findIndex((word) => word.slot === slot);
    const looksLikeIt = (word: string): boolean =>
      /\d/.test(text) ? /\d/.test(word) : isPlain || !/^\p{Ll}/u.test(word);
    const [made] = [...target.keys()]
      .filter((t) => shares[t][origin] > 0.5 && !target[t].isPunctuation && isFree(target[t]))
      .filter((t) => looksLikeIt(target[t].text) && !source.some((word) => word.text === target[t].text))
      .sort((a, b) => shares[b][origin] - shares[a][origin]);
    if (made !== undefined) {
      edits.push({ start: target[made].start, end: target[made].end, slot, text });
      continue;
    }
    const lastGap = target.findLastIndex((word) => !word.isPunctuation) + 1;
    const at = target[matchingGap(alignment, origin, 0, lastGap) - 1]?.end ?? 0;
    const inside = edits.find((edit) => edit.start < at && at < edit.end);
    edits.push({ start: inside?.end ?? at, end: inside?.end ?? at, slot, text });
  }

  const slots: Span[] = [];
  let text = "";
  let taken = 0;
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const isNew = edit.start === edit.end;
    text += output.slice(taken, edit.start);
    if (edit.slot === undefined) text = text.trimEnd();
    if (isNew && /\S$/.test(text)) text += " ";
    if (edit.slot !== undefined)
      slots[edit.slot] = { ...found[edit.slot], start: text.length, end: text.length + edit.text.length };
    text += edit.text;
    taken = edit.end;
    if (isNew && /^[^\s.,;:!?)]/.test(output.slice(taken))) text += " ";
  }
  return { text: text + output.slice(taken), slots };
}
