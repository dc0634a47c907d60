/**
 * A model that learned from prose often hands a short label back as it came. It may translate the same words without
 * their stop, in small letters or inside a sentence. The limits are mean log-probabilities, tuned as docs/benchmarks.md says.
 */
import { capitalised } from "../letters.ts";
import { CAPITALISED } from "../protect/case.ts";
import { type Attempt, attempted, failuresOf, type Reading } from "./attempt.ts";
import { copiedShare, meanOf } from "./confidence.ts";

/** One word that is copied more surely is meant, as "Server" or "Windows" is. */
const SURE = -0.11;
/** Below these a translation is worse than the copy, and a copy that is `repeated` in a sentence proves nothing. */
const LEAST = { bare: -0.8, noun: -0.4, repeated: -0.25, small: -0.6, verb: -0.7 };
/** How much likelier a label must be as a verb than as a noun. */
const VERBS_LEAD = 0.1;
/** How far another hypothesis may fall short of the copy. More gives "Bereiche" for "Domains". */
const MARGIN = 0.3;
const WIDER = { beam: 6, nBest: 6 };
/** Up to six words that are no sentence, and no path through menus. */
const LABEL = /^[^\s>|›»→]+(?: [^\s>|›»→]+){0,5}(?<![^.][.!?])$/;

/** By target language, how to find the label in a translation of "The label." and of "You can label." */
const CARRIERS: Readonly<Record<string, { readonly noun: RegExp; readonly verb?: RegExp }>> = {
  // An adjective would keep the ending that the article gave it.
  de: { noun: /^D(?:er|ie|as) (\p{Lu}.*)\.$/u, verb: /^Sie können ((?:.* )?\p{Ll}+n)\.$/u },
  // Too many French labels pass for verbs: "Taper" for "Type".
  fr: { noun: /^L(?:es? |a |['’])(.+)\.$/u },
};

const lettersOf = (text: string): string => text.toLowerCase().replace(/\P{L}/gu, "");
const meanIn = ({ hypothesis }: Reading): number => meanOf(hypothesis.logProbabilities);
const bestMean = ({ readings: [best] }: Attempt): number => meanIn(best);
const isCopy = ({ draft }: Attempt, { text }: Reading): boolean => lettersOf(text) === lettersOf(draft.text);

function isSound(attempt: Attempt, least: number): boolean {
  const [{ text }] = attempt.readings;
  // "AirPlay" and "ID" have one spelling.
  const keepsNames = attempt.draft.text.split(/\P{L}/u).every((word) => !/.\p{Lu}/u.test(word) || text.includes(word));
  return /^[\p{L}\d]/u.test(text) && keepsNames && failuresOf(attempt) === 0 && bestMean(attempt) > least;
}

const isTranslation = (attempt: Attempt, least: number): boolean =>
  isSound(attempt, least) && !isCopy(attempt, attempt.readings[0]);

/** "Firefox" or "Google Drive": all its words have a capital, and the vocabulary knows the first best with one. */
function isName({ sentence: { words, known } }: Attempt): boolean {
  const [, first] = /^(\p{Lu}\p{Ll}+)(?: \p{Lu}\p{L}*)*$/u.exec(words) ?? [];
  return first !== undefined && known.source.piecesOf(first) === 1 && known.source.usualCase(first) === first;
}

/** The attempt itself, unless it is a copy and another is better. */
export async function withoutCopying(first: Attempt): Promise<Attempt> {
  const { sentence, draft } = first;
  const { source, target } = sentence.document.languages;
  const copy = await withoutStop(first);
  if (source === target || !isCopy(copy, copy.readings[0]) || !/\p{Ll}{2}/u.test(sentence.words)) return copy;
  if (isName(first)) return copy;
  const isSure = bestMean(copy) > SURE;
  const other = LABEL.test(draft.text) ? await asLabel(first, isSure && !draft.text.includes(" ")) : undefined;
  return other ?? (isSure ? copy : ((await fromWiderSearch(first)) ?? copy));
}

async function withoutStop(attempt: Attempt): Promise<Attempt> {
  const { sentence, readings } = attempt;
  const shown = copiedShare(sentence.words, readings[0].text) === 1 ? sentence.show({ isBare: true }) : undefined;
  if (!shown || shown.text === attempt.text) return attempt;
  const bare = await attempted(shown, sentence);
  const isBetter = failuresOf(bare) === 0 && bestMean(bare) > LEAST.bare;
  return isBetter && copiedShare(sentence.words, bare.readings[0].text) < 1 ? bare : attempt;
}

/** A copy that `isMeant` only gets the target's spelling: "Filter" for "filter". */
async function asLabel(copy: Attempt, isMeant: boolean): Promise<Attempt | undefined> {
  const { source, target = "" } = copy.sentence.document.languages;
  const carriers = source === "en" && Object.hasOwn(CARRIERS, target) ? CARRIERS[target] : undefined;
  if (isMeant && /^\p{Lu}/u.test(copy.draft.text)) return undefined;
  const words = inSmallLetters(copy);

  const noun = carriers && (await reworded(copy, `The ${words}.`, carriers.noun));
  const isRepeated = noun?.readings[0].text === copy.readings[0].text;
  const fits = noun && isSound(noun, isRepeated ? LEAST.repeated : LEAST.noun);
  if (fits && (!isMeant || isCopy(noun, noun.readings[0]))) return noun;
  if (isMeant) return undefined;
  const small = await reworded(copy, words, /^(.*)$/);
  if (small && isTranslation(small, LEAST.small)) return small;
  const verb = carriers?.verb && noun && (await reworded(copy, `You can ${words}.`, carriers.verb));
  return verb && isTranslation(verb, Math.max(LEAST.verb, bestMean(noun) + VERBS_LEAD)) ? verb : undefined;
}

/** Without its stop. Beside a name, as in "Google Drive", an ordinary word keeps its capital. */
function inSmallLetters({ text, draft, sentence }: Attempt): string {
  const words = text.replace(/\.$/, "");
  const isStandIn = (at: number): boolean => draft.slots.some(({ start, end }) => start <= at && at < end);
  const isOwn = (word: string, at: number): boolean => /^.\p{Ll}+$/u.test(word) && !isStandIn(at);
  const own = [...words.matchAll(CAPITALISED)].filter(({ 0: word, index }) => isOwn(word, index));
  if (own.length > 1 && !own.every(([word]) => sentence.known.source.isSmallAsARule(word))) return words;
  return words.replace(CAPITALISED, (word, at: number) => (isOwn(word, at) ? word.toLowerCase() : word));
}

/** The model reads `text`, and `label` finds the label in what it writes. Undefined if that is too long for it. */
async function reworded(copy: Attempt, text: string, label: RegExp): Promise<Attempt | undefined> {
  const { sentence, draft, standIns } = copy;
  const { steered } = sentence.document;
  const capitals = new Map(copy.text.match(CAPITALISED)?.map((word) => [word.toLowerCase(), word]));
  function inCase(output: string): string {
    const words = output.replace(/[\p{L}\d]+/gu, (word) => capitals.get(word) ?? word);
    return /^\p{Lu}/u.test(copy.text) ? capitalised(words) : words;
  }
  const undress = (output: string): string => copy.undress(inCase(label.exec(output)?.[1] ?? ""));
  const ids = steered.model.subwords.source.encode(text);
  return ids.length > steered.room ? undefined : attempted({ text, undress, draft, standIns, ids }, sentence);
}

async function fromWiderSearch(copy: Attempt): Promise<Attempt | undefined> {
  const wider = await attempted(copy, copy.sentence, WIDER);
  const others = wider.readings.map((reading) => ({ ...wider, readings: [reading] }));
  return others.find((other) => isTranslation(other, bestMean(wider) - MARGIN));
}
