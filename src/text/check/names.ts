/**
 * Names that a model has garbled. A strong model may rightly turn "Chechnya" into "Tschetschenien", and is then sure of
 * it. So a name counts as lost only if it is rare, is not in the translation, and the model was unsure.
 */
import { distance } from "fastest-levenshtein";
import type { Hypothesis } from "../../search/beam.ts";
import type { Subwords } from "../../subwords/subwords.ts";
import { CAPITALISED, capitalisesNouns } from "../protect/case.ts";
import type { Sentence } from "../protect/sentence.ts";
import { meanOf } from "./confidence.ts";

/** Below these log-probabilities the model was unsure: of one word, and of the mean token of a sentence. */
const UNSURE = { word: -1.5, sentence: -0.5 };
/** What follows a name that starts an English sentence. */
const AFTER_A_NAME = /^(?: \p{Lu}|['’]s\b| (?:said|says|lives|lived|told|met|wrote|and \p{Lu}))/u;
const HAS_INNER_CAPITAL = /\p{Ll}\p{Lu}\p{Ll}/u;

function namesIn({ parts, known, document }: Sentence): string[] {
  return parts.flatMap((part, i) => {
    if (typeof part !== "string") return [];
    return Array.from(part.matchAll(CAPITALISED)).flatMap(({ index, 0: word }) => {
      const [before, after] = [part.slice(0, index), part.slice(index + word.length)];
      const startsClause = (i === 0 && !/[\p{L}\d]/u.test(before)) || /[.!?:"“] ?$/.test(before);
      // "plan B", but not "I" and "U.S."
      if (word.length === 1)
        return startsClause || word === "I" || before.endsWith(".") || /^\.\S/.test(after) ? [] : word;
      if (HAS_INNER_CAPITAL.test(word)) return word;
      if (capitalisesNouns(document.languages.source) || (startsClause && !AFTER_A_NAME.test(after))) return [];
      return known.source.piecesOf(word) > 1 && !known.source.isSmallAsARule(word) ? word : [];
    });
  });
}

/** Each word of a translation, with its log-probability. */
function wordsOf({ tokens, logProbabilities }: Hypothesis, subwords: Subwords): [string, number][] {
  const words: [string, number][] = [];
  for (let start = 0, end = 1; end <= tokens.length; end++) {
    if (end < tokens.length && !/\s|\P{L}$/u.test(subwords.decode(tokens.slice(end - 1, end + 1)))) continue;
    words.push([subwords.decode(tokens.slice(start, end)), (end - start) * meanOf(logProbabilities.slice(start, end))]);
    start = end;
  }
  return words;
}

export function lostNames(sentence: Sentence, output: string, hypothesis: Hypothesis): string[] {
  // Capitals do not tell a name from a word.
  if (!sentence.document.sharesScript || sentence.inCapitals) return [];
  const absent = [...new Set(namesIn(sentence))].filter((name) =>
    name.length > 1
      ? !output.toLowerCase().includes(name.toLowerCase())
      : !new RegExp(`(?<!\\p{L})${name}(?!\\p{Ll})`, "u").test(output),
  );
  if (absent.length === 0) return [];
  const words = wordsOf(hypothesis, sentence.document.steered.model.subwords.target);
  const isUnsure = meanOf(hypothesis.logProbabilities) < UNSURE.sentence;
  return absent.filter((name) => {
    // No language has another form of a letter, or of "GitHub".
    if (name.length === 1 || HAS_INNER_CAPITAL.test(name)) return true;
    const likeness = (word: string): number =>
      1 - distance(word.toLowerCase(), name.toLowerCase()) / Math.max(word.length, name.length);
    const [nearest] = words.filter(([word]) => likeness(word) >= 0.4).sort(([a], [b]) => likeness(b) - likeness(a));
    return nearest ? nearest[1] < UNSURE.word : isUnsure;
  });
}
