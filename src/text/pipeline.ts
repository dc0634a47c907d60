/** A text's whole way to its translation: protect, split, translate, check, restore. Each step has a folder beside this. */
import { startAll } from "../base/pacing.ts";
import type { SearchStyle } from "../search/beam.ts";
import { type Attempt, checked, failuresOf, lacksLead, saysMuchMore, seemsShort } from "./check/check.ts";
import { type Document, type Outcome, spelling } from "./document.ts";
import { TextFault } from "./fault.ts";
import type { Span } from "./marked.ts";
import { opened } from "./opened.ts";
import type { TextOptions } from "./options.ts";
import { partsOf } from "./parts.ts";
import { protect } from "./protect/protect.ts";
import { Sentence } from "./protect/sentence.ts";
import { Repertoire } from "./repertoire.ts";
import { restored } from "./restore/restore.ts";
import { stitch } from "./restore/stitch.ts";
import { markedFrom, type RichText, writeRich } from "./rich.ts";
import type { SentenceModel } from "./sentence-model.ts";
import { halves, halvesAtColon, halvesAtMark } from "./split/halves.ts";
import { sentencesOf } from "./split/sentences.ts";
import { missingTag } from "./steer/leading-tag.ts";
import { steer } from "./steer/steer.ts";
import type { SteeredModel } from "./steer/steered-model.ts";
import { assemble, type Piece, type RichTranslation } from "./translation.ts";
import { FAULTS, lostLetters } from "./warnings.ts";

/** No subword has more UTF-16 units, so a longer sentence need not be encoded to know that it has too many. */
const MOST_CHARACTERS = 128 * 32;
const MOST_ATTEMPTS = 4;

/** The options have been checked, and the model's own search has filled their gaps. `write` spells a rich text. */
export async function translateText(
  input: string | RichText,
  options: TextOptions & SearchStyle,
  model: SentenceModel,
  write: (text: RichText) => string = writeRich,
): Promise<RichTranslation> {
  const isRich = typeof input !== "string";
  const { text, steered, terms, source, target } = steer(isRich ? "" : input, options, model);
  if (options.split === false) return assemble(await asItStands(text, steered), options);

  // Protect: markup, placeholders, terms and numbers become marks.
  const read = isRich ? markedFrom(input) : { text, marks: new Map() };
  const repertoire = Repertoire.of(model.subwords.source);
  const marked = protect(read, { repertoire, terms, writtenInLatin: source?.script === "Latn" });

  // Split. The sentences start together, so that they share batches.
  const sentences = sentencesOf(marked, source?.language);
  if (sentences.length > 0 && steered.lacksTag) throw missingTag(model.languages);
  const document = {
    marked,
    isRich,
    languages: { source: source?.language, target: target?.language },
    steered,
  };
  const started = await startAll(sentences, (span) => translateSentence(document, span), { between: 64 });

  // All that lies between the sentences is copied.
  const translation = assemble(stitch(document, (await Promise.all(started)).flat()), options);
  return isRich ? opened(translation, input, write) : translation;
}

async function translateSentence(document: Document, span: Span): Promise<Outcome[]> {
  const { marked, steered, languages } = document;
  if (span.end - span.start > MOST_CHARACTERS) return inHalves(document, span, "long");
  const sentence = new Sentence(partsOf(marked, span, spelling(document)), steered, languages.source);

  // The model reads a stand-in for each mark. Those that it loses or doubles get another, until all come through.
  let best: Attempt | undefined;
  for (let round = 0; round < MOST_ATTEMPTS; round++) {
    const shown = sentence.show();
    if (!shown) break;
    // Translate, and check.
    const hypotheses = await steered.model.search(steered.framed(shown.ids), steered.search);
    const attempt = await checked(hypotheses, shown, sentence, steered);
    if (!best || failuresOf(attempt) < failuresOf(best)) best = attempt;
    if (!sentence.replaceStandIns(attempt.readings[0].failed)) break;
  }
  if (!best) return inHalves(document, span, "long");
  if (!/[\p{L}\p{N}]/u.test(best.readings[0].text)) return [{ ...span, faults: [FAULTS.noWords] }];

  // Restore: the marks go back, in the places that the translation has for them.
  const whole = await restored(document, span, sentence, best);
  if (!whole) return inHalves(document, span, "marks", halvesAtMark);
  const lostLead = steered.hasPrefix && lacksLead(best);
  if (!lostLead && !seemsShort(best)) return [whole];
  const parts = await inHalves(document, span, "shortened", lostLead ? halvesAtColon : halves);
  return saysMuchMore(parts, whole) ? parts : [whole];
}

/** `marks`: the sentence's tags or placeholders could not keep their order. */
async function inHalves(
  document: Document,
  span: Span,
  reason: "long" | "marks" | "shortened",
  cut = halves,
): Promise<Outcome[]> {
  const parts = cut(document.marked, span);
  if (parts.some(({ start, end }) => end - start === span.end - span.start))
    return [{ ...span, faults: [FAULTS.noWords] }];
  const outcomes = await Promise.all(parts.map((part) => translateSentence(document, part)));
  const notice: Outcome = { start: span.start, end: span.start, faults: [FAULTS[reason]] };
  return [notice, ...outcomes.flat()];
}

async function asItStands(text: string, steered: SteeredModel): Promise<Piece[]> {
  // Given a prefix alone, a model would make a sentence up.
  if (steered.hasPrefix && text.trim() === "") return [];
  const { subwords, maxPositions } = steered.model;
  const ids = subwords.source.encode(text);
  if (ids.length > steered.room) {
    const tokens = ids.length + maxPositions - steered.room;
    throw new TextFault(`has ${tokens} tokens, and the model takes ${maxPositions}. Shorten it, or allow splitting.`);
  }
  const hypotheses = await steered.model.search(steered.framed(ids), steered.search);
  const candidates = hypotheses.map(({ tokens, score }) => ({ ...steered.read(tokens, text), score }));
  const faults = [...lostLetters(candidates[0].doubtful), ...(hypotheses[0].cut ? [FAULTS.cut] : [])];
  const warnings = faults.map((fault) => ({ ...fault, line: 1 }));
  return [{ source: text, candidates, warnings, attention: await steered.attention(ids, hypotheses[0]) }];
}
