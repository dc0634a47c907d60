/** Finds the ICU messages in what a worker is given: a passage that is one, or some lines of a plain text. */
import { codeIn } from "../../languages/language.ts";
import type { SearchStyle } from "../../search/beam.ts";
import type { TextOptions } from "../../text/options.ts";
import { translateText } from "../../text/pipeline.ts";
import type { SentenceModel } from "../../text/sentence-model.ts";
import { steer } from "../../text/steer/steer.ts";
import type { RichTranslation } from "../../text/translation.ts";
import type { Passage } from "../format.ts";
import { translateWrapped } from "../wrapped.ts";
import { combined, moved } from "./combine.ts";
import { type Message, parseMessage } from "./parse.ts";
import { CHOICE, untilBalanced } from "./sign.ts";
import { type Job, translateMessage } from "./translate-message.ts";

export async function translateIcu(
  input: string | Passage,
  given: TextOptions & SearchStyle,
  model: SentenceModel,
): Promise<RichTranslation> {
  const { text } = steer(typeof input === "string" ? input : "", given, model);
  const tag = typeof input === "string" ? model.languages.splitTag(input).tag : undefined;
  const options = tag ? { ...given, target: codeIn(tag) } : given;
  const job: Job = {
    translate: (text) =>
      typeof text === "string"
        ? translateText(text, options, model)
        : translateWrapped(text, (whole) => translateText(whole, options, model)),
    target: steer("", options, model).target?.baseName,
    alternatives: options.alternatives ?? 0,
  };
  if (typeof input !== "string") {
    const message = parseMessage(input);
    return message ? translateMessage(input, message, job) : job.translate(input.text);
  }
  const blocks = blocksOf(text);
  const translations = blocks.map(({ text, message }) =>
    message ? translateMessage({ text: [text] }, message, job) : job.translate(text),
  );
  return joined(await Promise.all(translations), blocks, job.alternatives);
}

interface Block {
  readonly text: string;
  readonly message?: Message;
}

/** A line that holds a choice is a message. So are several, where the choice runs on. */
function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let taken = 0;
  for (const { 0: line, index: start } of text.matchAll(/[^\r\n]+/g)) {
    if (start < taken || !CHOICE.test(line)) continue;
    for (const candidate of [line, untilBalanced(text, start)]) {
      const message = start >= taken && CHOICE.test(candidate) && parseMessage({ text: [candidate] });
      if (!message) continue;
      blocks.push({ text: text.slice(taken, start) }, { text: candidate, message });
      taken = start + candidate.length;
    }
  }
  return [...blocks, { text: text.slice(taken) }].filter((block) => block.text !== "");
}

function joined(
  translations: readonly RichTranslation[],
  blocks: readonly Block[],
  alternatives: number,
): RichTranslation {
  let [lines, start] = [0, 0];
  const pieces = translations.map((translation, i) => {
    const piece = moved(translation, (line) => line + lines, start);
    lines += blocks[i].text.match(/\r\n?|\n/g)?.length ?? 0;
    start += translation.text.length;
    return piece;
  });
  const whole = combined(pieces, alternatives, (picks) => ({ text: picks.map(({ text }) => text).join("") }));
  return { ...whole, sentences: pieces.flatMap(({ sentences }) => sentences) };
}
