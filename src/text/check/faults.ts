/** What is wrong with a translation that could not be mended. */
import type { Outcome } from "../document.ts";
import { needsNoSpaces } from "../letters.ts";
import type { Fault } from "../translation.ts";
import { inventedNumbers } from "../values/values.ts";
import { doubt, faultOf, lostLetters } from "../warnings.ts";
import type { Attempt, Reading } from "./attempt.ts";
import { copiedShare, meanOf } from "./confidence.ts";

/** From this many tokens on, a translation with less than this share of the source's length may have lost a clause. */
const SHORTFALL = { tokens: 16, share: 0.7 };
/** From this many on, one with less than this share surely has. */
const GREAT_SHORTFALL = { tokens: 8, share: 0.5 };
/** A long sentence whose tokens have a mean log-probability below this is beyond the model. */
const BEYOND = { tokens: 24, mean: -0.7 };
/** How much longer than the whole the translations of its halves must be, to show that the whole had left words out. */
const LEAST_GAIN = 1.3;
/** In tokens. A shorter translation that lacks its stop has mostly lost nothing else. */
const FEWEST_BEFORE_A_BREAK = 96;

/** Languages differ in both tokens and characters, so a translation must fall short in both. */
function fallsShort(
  { draft, ids }: Attempt,
  { hypothesis, loops, length, text }: Reading,
  { tokens, share } = SHORTFALL,
): boolean {
  if (ids.length < tokens || (hypothesis.cut && !loops)) return false;
  return (text.length < share * draft.text.length || needsNoSpaces(draft.text)) && length < share * ids.length;
}

/** Thai rightly has no stop. */
export const lacksItsStop = (source: string, target: string): boolean =>
  /\p{Sentence_Terminal}["'”’»)]?$/u.test(source) && /[\p{Ll}\p{Lu}\d,-]["”“]?$/u.test(target);

/** A model that learned from text cut at some length ends there, surely and even inside a word. T5's was 128 tokens. */
export const breaksOff = ({ draft }: Attempt, { text, length, loops, hypothesis }: Reading): boolean =>
  length >= FEWEST_BEFORE_A_BREAK && !loops && !hypothesis.cut && lacksItsStop(draft.text, text);

/** Whether the sentence may fare better in halves. */
export function isLost(attempt: Attempt, reading: Reading): boolean {
  const isBeyond =
    attempt.ids.length >= BEYOND.tokens && (reading.loops || meanOf(reading.hypothesis.logProbabilities) < BEYOND.mean);
  return isBeyond || fallsShort(attempt, reading);
}

/** Some translations are short by right. Then the halves say no more than the whole, and no more surely. */
export function isBetter({ candidates: [halves] }: Outcome, { candidates: [whole] }: Outcome): boolean {
  // Output that never came to an end is babble, and does not count.
  const [parted, entire] = [halves, whole].map(({ text, faults }) =>
    faults.some(({ kind }) => kind === "cut") ? 0 : text.length,
  );
  return parted > LEAST_GAIN * entire || (whole.confidence < 0.5 && halves.confidence > whole.confidence && parted > 0);
}

/** Five words in a row, the last four in small letters. Fewer may be a borrowed phrase. */
const PHRASE = /(?<!\p{L})(?=(\p{L}+(?: \p{Ll}+){4})(?!\p{L}))/gu;
const QUOTED = /["“„«][^"“”„«»]*["“”»]/g;

/** The first stretch that the model passed on as it was, in a sentence that it otherwise translated. */
export function copiedPhrase(source: string, output: string): string | undefined {
  const phrases = Array.from(source.replace(QUOTED, ",").matchAll(PHRASE), ([, phrase]) => phrase);
  return phrases.find((phrase) => output.includes(phrase));
}

/** `words` are those of the translation outside its slots, and `written` is the sentence as it stands in the input. */
export function faultsOf(attempt: Attempt, reading: Reading, words: string, written: string): Fault[] {
  const { slots, document, words: source } = attempt.sentence;
  const { hypothesis, loops, found, doubtful, lostNames } = reading;
  const hasValues = slots.some(({ isNumber }) => isNumber);
  const copied = copiedShare(source, words, 4) > 0.85 ? written : copiedPhrase(source, words);
  const isCopy = copied !== undefined && document.languages.source !== document.languages.target;
  return [
    ...inventedNumbers(source, words, hasValues, document.customs).map((number) => faultOf("invented", number)),
    ...slots.flatMap((slot, i) => (found[i] ? [] : faultOf("placed", slot.written))),
    ...slots.flatMap(({ plain, written }, i) => (plain?.doubt && !found[i]?.text ? doubt(plain.doubt, written) : [])),
    ...lostNames.map((name) => faultOf("missing", name)),
    ...lostLetters(doubtful, written),
    ...(isCopy ? [faultOf("copied", copied)] : []),
    ...(loops ? [faultOf("loop", written)] : []),
    ...(hypothesis.cut ? [faultOf("cut", written)] : []),
    ...(!loops && fallsShort(attempt, reading, GREAT_SHORTFALL) ? [faultOf("short", written)] : []),
  ];
}
