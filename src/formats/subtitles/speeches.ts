/** Joins the turns that one sentence runs through. */
import { fullStopsOf } from "../../text/split/abbreviations.ts";
import { ENDS_SENTENCE, SINGS, TAG, type Turn } from "./turns.ts";

/** In seconds: a pause that ends a sentence whatever its punctuation, and one that does so where nothing else tells. */
const LONG_PAUSE = 4;
const PAUSE = 1;
/** In characters. Captions without punctuation would otherwise be one sentence. */
const LONGEST = 320;
const LONGEST_UNPUNCTUATED = 140;

const TAGS = new RegExp(TAG, "gi");
const LEADING_DOTS = /^(?:\.{3}|…) ?/;
const TRAILING_DOTS = / ?(?:\.{3}|…)$/;

const pauseBetween = (left: Turn, right: Turn): number => right.cue.from - left.cue.to;

export function speechesOf(text: string, turns: readonly Turn[]): Turn[][] {
  const wordsOf = ({ start, end }: Turn): string => text.slice(start, end).replace(TAGS, "");
  const smallWords = new Set(text.match(/(?<!\p{L})\p{Ll}{1,30}/gu));
  const endsSentence = fullStopsOf(undefined);
  // A time within a cue must stay in that cue.
  const standsAlone = (turn: Turn): boolean =>
    turn.opening === "sound" || /<\d|^\P{L}*$/u.test(text.slice(turn.start, turn.end));

  function goesOn(left: Turn, right: Turn): boolean {
    const pause = pauseBetween(left, right);
    if (left.cue === right.cue || !(pause > -PAUSE && pause < LONG_PAUSE)) return false;
    if (standsAlone(left) || standsAlone(right) || right.opening === "speaker") return false;
    const [before, after] = [wordsOf(left).slice(-80), wordsOf(right)];
    const word = /\p{L}{1,30}/u.exec(after)?.[0] ?? "";
    const startsSmall = /^\p{Ll}/u.test(word);
    if (right.opening === "dash" && !startsSmall) return false;
    if (TRAILING_DOTS.test(before)) return startsSmall || LEADING_DOTS.test(after);
    if (ENDS_SENTENCE.test(before)) {
      const last = /([\p{L}.]+)\.$/u.exec(before)?.[1];
      return last !== undefined && !endsSentence(last, word);
    }
    if (SINGS.test(text.slice(left.end, right.start))) return false;
    if (/[,;，、]$/.test(before) || !/^\p{Lu}\p{Ll}/u.test(word)) return true;
    // A capital starts a sentence or a name, and a name is never written small.
    return pause < PAUSE && !smallWords.has(word.toLowerCase());
  }

  /** Where a speech that has grown too long is best cut: after punctuation, or at its longest pause. */
  function bestCut(speech: readonly Turn[]): number {
    const merit = (at: number): number =>
      pauseBetween(speech[at - 1], speech[at]) + 2 * Number(/[,;:，、]$/.test(wordsOf(speech[at - 1]))) + at / 100;
    let best = Math.ceil(speech.length / 3);
    for (let at = best; at < speech.length; at++) if (merit(at) > merit(best)) best = at;
    return best;
  }

  const isPunctuated = turns.filter((turn) => ENDS_SENTENCE.test(wordsOf(turn).slice(-8))).length > turns.length / 20;
  const speeches: Turn[][] = [];
  for (const turn of turns) {
    const speech = speeches.at(-1);
    const last = speech?.at(-1);
    if (!speech || !last || !goesOn(last, turn) || (!isPunctuated && pauseBetween(last, turn) >= PAUSE)) {
      speeches.push([turn]);
      continue;
    }
    speech.push(turn);
    const length = speech.reduce((sum, { start, end }) => sum + end - start, 0);
    if (length > (isPunctuated ? LONGEST : LONGEST_UNPUNCTUATED)) speeches.push(speech.splice(bestCut(speech)));
  }

  return withoutDots(text, speeches);
}

/** The turns of a translation, joined where those of its source are. Cues go by their times, or else by their places. */
export function joinedAlong(text: string, turns: readonly Turn[], source: readonly Turn[][]): Turn[][] {
  const namesOf = ({ cue, number }: Turn): string[] => [`${cue.from} ${cue.to} ${number}`, `${cue.number} ${number}`];
  const speechOf = new Map(source.flatMap((speech) => speech.flatMap(namesOf).map((name) => [name, speech])));
  const speeches: Turn[][] = [];
  let previous: Turn[] | undefined;
  for (const turn of turns) {
    const [byTime, byPlace] = namesOf(turn).map((name) => speechOf.get(name));
    const speech = byTime ?? byPlace;
    if (speech && speech === previous) speeches[speeches.length - 1].push(turn);
    else speeches.push([turn]);
    previous = speech;
  }
  return withoutDots(text, speeches);
}

/** Dots that only say that a sentence goes on stay with their cues. */
function withoutDots(text: string, speeches: readonly Turn[][]): Turn[][] {
  return speeches.map((speech) =>
    speech.map((turn, i) => {
      const written = text.slice(turn.start, turn.end);
      const lead = (i > 0 && LEADING_DOTS.exec(written)?.[0]) || "";
      const tail = (i < speech.length - 1 && TRAILING_DOTS.exec(written)?.[0]) || "";
      const [start, end] = [turn.start + lead.length, turn.end - tail.length];
      return turn.wraps.every((wrap) => wrap.start > start && wrap.end < end) ? { ...turn, start, end } : turn;
    }),
  );
}
