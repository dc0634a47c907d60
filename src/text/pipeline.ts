/** A text's whole way to its translation: protect, split, translate, check, restore. Each step has a folder beside this. */
import { compact } from "../base/compact.ts";
import { startAll } from "../base/pacing.ts";
import { Conventions } from "../languages/conventions.ts";
import type { SearchStyle } from "../search/beam.ts";
import { MOST_CHARACTERS_A_TOKEN } from "../subwords/subwords.ts";
import { asItStands } from "./as-it-stands.ts";
import type { Reading } from "./check/attempt.ts";
import { bestAttempt } from "./check/check.ts";
import { withDoubt } from "./check/confidence.ts";
import { breaksOff, isBetter, isLost } from "./check/faults.ts";
import { type Document, type Outcome, spelling } from "./document.ts";
import { type Span, writtenIn } from "./marked.ts";
import { opened } from "./opened.ts";
import type { TextOptions } from "./options.ts";
import { partsOf } from "./parts.ts";
import { protect } from "./protect/protect.ts";
import { MOST_TOKENS, Sentence } from "./protect/sentence.ts";
import { Repertoire } from "./repertoire.ts";
import { restored } from "./restore/restore.ts";
import { copyOf, joined, stitch, warned } from "./restore/stitch.ts";
import { markedFrom, type RichText, writeRich } from "./rich.ts";
import type { SentenceModel } from "./sentence-model.ts";
import { halves, halvesAtMark } from "./split/halves.ts";
import { translateParted } from "./split/parted.ts";
import { sentencesOf } from "./split/sentences.ts";
import { constructsOf } from "./split/structure.ts";
import { missingTag } from "./steer/leading-tag.ts";
import { steer } from "./steer/steer.ts";
import { assemble, type RichTranslation } from "./translation.ts";
import { faultOf } from "./warnings.ts";

/** A longer sentence need not be encoded to know that it has too many tokens. */
const MOST_CHARACTERS = MOST_TOKENS * MOST_CHARACTERS_A_TOKEN;
/** Asides are taken out one at a time, and the rest is read again after each. */
const MOST_CONSTRUCTS = 16;

/** The options have been checked, and the model's own search has filled their gaps. `write` spells a rich text. */
export async function translateText(
  input: string | RichText,
  options: TextOptions & SearchStyle,
  model: SentenceModel,
  write: (text: RichText) => string = writeRich,
): Promise<RichTranslation> {
  const isRich = typeof input !== "string";
  const { text, steered, terms, patterns, source, target } = steer(isRich ? "" : input, options, model);
  if (options.split === false) return assemble(await asItStands(text, steered), options);

  // Protect: markup, placeholders and terms become marks.
  const customs = { source: await Conventions.of(source), target: await Conventions.of(target) };
  const read = isRich ? markedFrom(input) : { text: compact(text), marks: new Map() };
  const repertoire = Repertoire.of(model.subwords.source);
  const marked = protect(read, { repertoire, customs, terms, patterns, writtenInLatin: source?.script === "Latn" });

  // Split. The sentences start together, so that they share batches.
  const sentences = sentencesOf(marked, source?.language);
  if (sentences.length > 0 && steered.lacksTag) throw missingTag(model.languages);
  const languages = { source: source?.language, target: target?.language };
  const sharesScript = source !== undefined && source.script === target?.script;
  const document = { marked, isRich, languages, customs, sharesScript, steered, repertoire };
  const translate = async (span: Span): Promise<Outcome> =>
    withDoubt(await translateSentence(document, span), writtenIn(marked, span));
  const started = await startAll(sentences, translate, { between: 64 });

  // All that lies between the sentences is copied.
  const translation = assemble(stitch(document, await Promise.all(started)), options);
  return isRich ? opened(translation, input, write) : translation;
}

async function translateSentence(document: Document, span: Span): Promise<Outcome> {
  const { marked } = document;
  if (span.end - span.start > MOST_CHARACTERS) return inHalves(document, span, "long");
  const constructs = constructsOf(marked, span, document.repertoire);
  if (constructs.length > MOST_CONSTRUCTS) return inHalves(document, span, "long");
  const unreadable = constructs.find(({ isUnreadable }) => isUnreadable);
  if (unreadable) return translateParted(document, span, unreadable, translateSentence);

  // Translate, and check.
  const attempt = await bestAttempt(Sentence.of(document, partsOf(marked, span, spelling(document))));
  if (!attempt) return inHalves(document, span, "long");
  const [best, ...others] = attempt.readings;
  if (!hasWords(best)) return untranslated(document, span);
  if (breaksOff(attempt, best)) return inHalves(document, span, "shortened");
  const lost = constructs.find((construct) => !construct.survivesIn(best.text));
  if (lost) return translateParted(document, span, lost, translateSentence);

  // An alternative is offered only if it needs none of the remedies.
  const isSound = (reading: Reading): boolean =>
    hasWords(reading) &&
    !reading.loops &&
    !breaksOff(attempt, reading) &&
    reading.failed.length + reading.lostNames.length === 0 &&
    (!isLost(attempt, reading) || isLost(attempt, best)) &&
    constructs.every((construct) => construct.survivesIn(reading.text));

  // Restore: the marks go back, in the places that the translation has for them.
  const whole = await restored(span, attempt, [best, ...others.filter(isSound)]);
  if (!whole) return inHalves(document, span, "marks", halvesAtMark);
  if (!isLost(attempt, best)) return whole;
  const parted = await inHalves(document, span, "shortened");
  return isBetter(parted, whole) ? parted : whole;
}

const hasWords = ({ text }: Reading): boolean => /[\p{L}\p{N}]/u.test(text);

const untranslated = (document: Document, span: Span): Outcome =>
  warned(copyOf(document, span), faultOf("noWords", writtenIn(document.marked, span)));

/** `marks`: the sentence's tags or placeholders could not keep their order. */
async function inHalves(
  document: Document,
  span: Span,
  reason: "long" | "marks" | "shortened",
  cut = halves,
): Promise<Outcome> {
  const parts = cut(document.marked, span);
  if (parts.some(({ start, end }) => end - start === span.end - span.start)) return untranslated(document, span);
  const whole = joined(document, span, await Promise.all(parts.map((part) => translateSentence(document, part))));
  // The sentence is named once, however often its halves were halved.
  const candidates = whole.candidates.map((each) => ({
    ...each,
    faults: each.faults.filter(({ kind }) => kind !== "split"),
  }));
  const opening = { start: span.start, end: Math.min(span.end, span.start + 200) };
  return warned({ ...whole, candidates }, faultOf(reason, writtenIn(document.marked, opening)));
}
