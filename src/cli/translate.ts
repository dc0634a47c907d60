import { Command, Option } from "commander";
import { DragomanError } from "../base/errors.ts";
import { nameOf, peek, readBytes, type Source } from "../files/bytes.ts";
import { checkOutputs, statOf, type Write, writeOutput } from "../files/output.ts";
import { asUtf8, readWholeFile } from "../files/whole-file.ts";
import { FORMAT_NAMES, formatOf, hasKnownEnding, isArchive } from "../formats/registry.ts";
import type { TranslateOptions, Translator } from "../translate/translator.ts";
import { encodingOption, memoryOption, number } from "./flags.ts";
import { JobProgress } from "./job-progress.ts";
import { abortOnSignal } from "./signals.ts";
import { inputFrom, print, say } from "./terminal.ts";
import { type Job, translated, translateLines, writeJson } from "./translate-lines.ts";
import { type TranslatorFlags, usingTranslator, withTranslatorFlags } from "./translator-flags.ts";

interface TranslateFlags extends TranslatorFlags, Pick<TranslateOptions, "alternatives" | "attention"> {
  readonly format?: string;
  readonly memory?: readonly string[];
  readonly out?: string;
  readonly json?: boolean;
}

/** A file with a format comes with its bytes. Plain text is read as it is translated. */
async function opened(input: Source, flags: TranslateFlags): Promise<{ format: string; bytes?: Uint8Array }> {
  const named = flags.format ?? (typeof input !== "string" || !flags.split ? "text" : undefined);
  const name = nameOf(input);
  if (named === "text" || (!named && /\.txt(\.gz)?$/i.test(name))) return { format: "text" };
  if (named === "html" || (!named && /\.x?html?(\.gz)?$/i.test(name))) return { format: "html" };
  if (!named && !hasKnownEnding(name)) {
    // A pipe can be read only once.
    if (!(await statOf(name))?.isFile()) return { format: "text" };
    const { head, chunks } = await peek(readBytes(input));
    await chunks.next();
    await chunks.return(undefined);
    return { format: formatOf(name, head) };
  }
  const bytes = await readWholeFile(input);
  const format = named ?? formatOf(name, bytes);
  return { format, bytes: isArchive(format) ? bytes : await asUtf8(name, bytes, flags.encoding) };
}

function checkForFormat(name: string, format: string, flags: TranslateFlags): void {
  if (isArchive(format) && flags.out === undefined) {
    throw new DragomanError(`${name} is an archive, so its translation needs a file. Name one with --out.`);
  }
  const forLines = flags.attention
    ? "--attention"
    : flags.alternatives
      ? "--alternatives"
      : !flags.split && "--no-split";
  if (!forLines) return;
  throw new DragomanError(`${forLines} is for plain text, but ${name} is ${format}. Drop it, or add --format text.`);
}

async function memoryOf(flags: TranslateFlags, { languages }: Translator): Promise<TranslateOptions["memory"]> {
  if (flags.memory === undefined) return undefined;
  const { source = languages?.source ?? "en", target = languages?.target } = flags;
  if (target === undefined) throw new DragomanError("--memory needs to know the languages. Add --source and --target.");
  const { readMemory } = await import("../corpus/memory.ts");
  return readMemory(flags.memory, { source, target }, { encoding: flags.encoding, onNotice: say });
}

async function translatePage(job: Job): Promise<void> {
  const { html, mark } = await (await import("./html-file.ts")).readPage(job.input, job.reading);
  const page = await translated(job, html);
  await (job.json ? writeJson(job, html, page) : job.write(mark + page.text));
}

async function translate(file: string | undefined, flags: TranslateFlags): Promise<void> {
  const { alternatives, attention, encoding, json = false } = flags;
  if ((alternatives || attention) && !json) {
    const more = attention ? "attention" : "alternatives";
    throw new DragomanError(`Plain output has one line for each input line. Add --json to see ${more}.`);
  }
  const input = inputFrom(file);
  const out = flags.out === "-" ? undefined : flags.out;
  const inputs = [typeof input === "string" ? input : "/dev/stdin", flags.glossary, flags.doNotTranslate, flags.memory];
  if (out !== undefined)
    await checkOutputs(
      [out],
      inputs.flat().filter((path) => path !== undefined),
    );
  const { format, bytes } = await opened(input, flags);
  if (bytes) checkForFormat(nameOf(input), format, { ...flags, out });

  await usingTranslator(flags, async (translator, shared) => {
    const memory = await memoryOf(flags, translator);
    // A file that is being written must be cleared away. Standard input may never end, so it cannot wait for that.
    const signal = out !== undefined && (bytes || typeof input === "string") ? abortOnSignal() : undefined;
    const progress = new JobProgress();
    async function run(write: Write): Promise<void> {
      const options = { ...shared, alternatives, attention, memory, signal };
      const reading = { encoding, isSoleFile: true, onNotice: say };
      const job = { translator, options, input, reading, json, write, progress };
      if (bytes) await (await import("./translate-whole.ts")).translateWhole(job, bytes, format, !json || !!out);
      else if (format === "html") await translatePage({ ...job, options: { ...options, format } });
      else await translateLines(job, out !== undefined || (typeof input === "string" && !process.stdout.isTTY));
    }
    try {
      await (out === undefined ? run(print) : writeOutput(out, run, `.${process.pid}`));
    } catch (error) {
      if (!signal?.aborted) throw error;
      progress.say(`Stopped. ${out} was not written.`);
    } finally {
      progress.clear();
    }
  });
}

export function translateCommand(): Command {
  const format = new Option("--format <name>", "text is line by line (default: by the file's name and contents)");
  return withTranslatorFlags(new Command("translate"))
    .description("translate a file, or standard input")
    .argument("[file]", 'text, a locale file, Markdown, subtitles or a document; with none, or "-", standard input')
    .option("--out <file>", "where to write the translation (default: standard output)")
    .addOption(format.choices([...new Set([...FORMAT_NAMES, "html"])]))
    .addOption(memoryOption())
    .addOption(encodingOption())
    .option("--json", "print one object for each line or string, with its confidence and warnings")
    .option("--alternatives <n>", "other translations to give, with --json", number)
    .option("--attention", "give each sentence's subwords and attention weights, with --json")
    .action(translate);
}
