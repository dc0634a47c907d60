/** A page that is given as a string is translated as one text, so that it has its sentences and alternatives. */
import { standardCode } from "../../languages/language.ts";
import type { SearchStyle } from "../../search/beam.ts";
import type { TextOptions } from "../../text/options.ts";
import { translateText } from "../../text/pipeline.ts";
import type { Code, RichText } from "../../text/rich.ts";
import type { SentenceModel } from "../../text/sentence-model.ts";
import { steer } from "../../text/steer/steer.ts";
import type { Alternative, Translation } from "../../text/translation.ts";
import { Rewritten, type Unit } from "../units.ts";
import { Page } from "./page.ts";

/** The units' texts, and all that lies round them as line breaks. Those are spelt as the source, to keep its lines. */
function joined({ source, places }: Page, units: readonly Unit[]): RichText {
  function gap(start: number, end: number): Code {
    const code: Code = { kind: "spelling", reads: "\n", written: source.slice(start, end) };
    places.set(code, { start, end });
    return code;
  }
  const texts = units.flatMap(({ start, text }, i) => [gap(units[i - 1]?.end ?? 0, start), ...text]);
  return [...texts, gap(units.at(-1)?.end ?? 0, source.length)];
}

export async function translateHtml(
  input: string,
  given: TextOptions & SearchStyle,
  model: SentenceModel,
): Promise<Translation> {
  const { text: source } = steer(input, given, model);
  const { tag } = model.languages.splitTag(input);
  const options = tag ? { ...given, target: tag } : given;
  const languages = model.languages.choose(options);
  const page = new Page(source, languages.source);

  // Asides come first, since a sentence may hold their markup.
  const aside = await translateText(joined(page, page.asides), options, model);
  const values: string[] = [];
  for (const part of aside.parts ?? []) {
    if (typeof part === "string") values[values.length - 1] += part;
    else values.push("");
  }
  const changes = page.asides.flatMap(({ start, end, text, write }, i) =>
    values[i] === text[0] ? [] : [{ start, end, text: write([values[i]], () => "") }],
  );
  const { copy } = new Rewritten(source, [
    ...changes,
    ...page.languageEdits(languages.target && standardCode(languages.target)),
  ]);

  const body = await translateText(joined(page, page.lines), options, model, (text) => page.write(text, copy));
  const whole = ({ text, score, confidence, warnings }: Alternative): Alternative => ({
    ...{ text, score: score + aside.score, confidence: Math.min(confidence, aside.confidence) },
    warnings: [...warnings, ...aside.warnings].sort((a, b) => a.line - b.line),
  });
  const { sentences, attention } = body;
  return { ...whole(body), sentences, alternatives: body.alternatives.map(whole), ...(attention && { attention }) };
}
