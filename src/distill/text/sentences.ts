/** The first stage: the texts' different sentences, shuffled, in one file. */
import { createHash } from "node:crypto";
import { DragomanError } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import { counted, formatNumber } from "../../base/wording.ts";
import { statOf } from "../../files/output.ts";
import type { Job } from "../job.ts";
import { hashOfText, KEY_LENGTH, keyed, sortedDistinct } from "../shuffle.ts";
import { sha256Of, type Written, writeLines } from "../working-files.ts";
import { readParagraphs } from "./paragraphs.ts";
import { MOST_CHARACTERS, Splitter } from "./split.ts";

/** All that decides the sentences and their order. Undefined if a text is a pipe, which can be read only once. */
export async function fingerprintOfTexts({ texts, part, seed, options }: Job): Promise<string | undefined> {
  const digests: string[] = [];
  for (const path of texts) {
    const found = await statOf(path);
    if (found && !found.isFile() && !found.isDirectory()) return undefined;
    digests.push(await sha256Of(path, options.signal));
  }
  const all = [[...new Set(digests)].sort(), part, seed, options.encoding];
  return createHash("sha256").update(JSON.stringify(all)).digest("hex");
}

export async function writeSentences(job: Job): Promise<Written> {
  const { texts, part, seed, files, notify } = job;
  const { encoding, signal, onProgress } = job.options;
  const splitter = new Splitter(job.languages.source);
  const counts = { found: 0, inPart: 0 };

  async function* wanted(): AsyncGenerator<string[]> {
    for (const path of texts) {
      const before = counts.found;
      for await (const paragraphs of readParagraphs(path, { encoding, onNotice: notify })) {
        const sentences = paragraphs.flatMap((paragraph) => splitter.sentencesIn(paragraph));
        // The seed has no say here, so that parts never overlap.
        const own = sentences.filter((sentence) => hashOfText(sentence) % part.of === part.number - 1);
        counts.found += sentences.length;
        counts.inPart += own.length;
        onProgress?.({ stage: "splitting", done: counts.found });
        yield own.map((sentence) => keyed(sentence, seed));
        await giveWay(signal);
      }
      if (counts.found === before) {
        throw new DragomanError(`${path} holds no sentence. Name plain text, or JSON Lines with the key "text".`);
      }
    }
    if (counts.inPart === 0) {
      throw new DragomanError(`Part ${part.number} of ${part.of} holds no sentence. Give more text, or fewer parts.`);
    }
  }
  async function* shuffled(): AsyncGenerator<string[]> {
    for await (const lines of sortedDistinct(wanted(), { scratch: files.scratch, signal })) {
      yield lines.map((line) => line.slice(KEY_LENGTH));
    }
  }
  const written = await writeLines(files.sentences, shuffled());

  const { debris, tooLong } = splitter.dropped;
  const left = [
    [counts.inPart - written.lines, "that came before"],
    [debris, "of markup or debris"],
    [tooLong, `of over ${MOST_CHARACTERS} characters`],
  ] as const;
  const reasons = left.flatMap(([count, why]) => (count > 0 ? `${formatNumber(count)} ${why}` : []));
  const where = part.of > 1 ? ` in part ${part.number} of ${part.of}` : "";
  notify(
    `Found ${counted(written.lines, "sentence")}${where}.${reasons.length > 0 ? ` Left out ${reasons.join(", ")}.` : ""}`,
  );
  return written;
}
