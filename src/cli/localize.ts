import { Command, Option } from "commander";
import { DragomanError } from "../base/errors.ts";
import { counted, formatNumber } from "../base/wording.ts";
import { checkOutputs } from "../files/output.ts";
import { FORMAT_NAMES } from "../formats/registry.ts";
import { describePlace } from "../formats/translate-file.ts";
import { localize } from "../localize/localize.ts";
import type { LocalizeOptions } from "../localize/options.ts";
import type { Finding, LocalizedFile } from "../localize/report.ts";
import { addingUp, encodingOption, memoryOption } from "./flags.ts";
import { JobProgress } from "./job-progress.ts";
import { abortOnSignal } from "./signals.ts";
import { printLines, say } from "./terminal.ts";
import { withTranslatorFlags } from "./translator-flags.ts";

interface LocalizeFlags extends LocalizeOptions {
  readonly split?: boolean;
  readonly json?: boolean;
}

/** Of what a run would put right by itself, a check names this many in each file. */
const MOST_NAMED = 10;

const isRoutine = ({ kind }: Finding): boolean => kind === "missing" || kind === "stale" || kind === "gone";
const countOf = (findings: readonly Finding[], kind: Finding["kind"]): number =>
  findings.filter((each) => each.kind === kind).length;

function summaryOf({ output, source, language, state, counts, findings }: LocalizedFile): string {
  const name = output === source ? `${output} (${language})` : output;
  if (state === "removed") return `${name}: removed, since ${source} is gone`;
  const kinds = ["missing", "stale", "gone", "leftOut", "outdated", "broken", "doubtful"] as const;
  const all = [
    ...Object.entries(counts),
    ...kinds.map((kind) => [kind.replace("leftOut", "left out"), countOf(findings, kind)] as const),
  ];
  const parts = all.filter(([, count]) => count > 0).map(([word, count]) => `${formatNumber(count)} ${word}`);
  if (state === "stale" && counts.removed > 0) return `${name}: its source, ${source}, is gone`;
  return `${name}: ${parts.join(", ") || (state === "stale" ? `not in step with ${source}` : "brought in step")}`;
}

function complaintsOf({ error, source, output, state, findings }: LocalizedFile, isCheck: boolean): string[] {
  if (state === "missing") return [`error: ${source} has no translation at ${output}.`];
  const routine = findings.filter(isRoutine);
  const named = [
    ...findings.filter((each) => !isRoutine(each) && each.kind !== "doubtful"),
    ...routine.slice(0, MOST_NAMED),
  ];
  const lines = named.map((finding) => {
    const place = describePlace(finding.file, finding) + (finding.file === output ? "" : `, in ${output}`);
    return `${isCheck || finding.kind === "leftOut" ? "error" : "warning"}: ${place}: ${finding.message}`;
  });
  if (routine.length > MOST_NAMED)
    lines.push(`error: ${output} has ${formatNumber(routine.length - MOST_NAMED)} more like these.`);
  return error === undefined ? lines : [`error: ${error}`];
}

function adviceOn(files: readonly LocalizedFile[], { review, check }: LocalizeFlags): string[] {
  const findings = files.flatMap((file) => file.findings);
  const [leftOut, outdated, doubtful] = (["leftOut", "outdated", "doubtful"] as const).map((kind) =>
    countOf(findings, kind),
  );
  const hasWritten = files.some(({ state }) => state === "written");
  return [
    files.some(({ state }) => state === "stale" || state === "missing") &&
      "Run the same command without --check, and commit what it changes.",
    leftOut > 0 && `${counted(leftOut, "string")} could not be translated, and must be written by hand.`,
    outdated > 0 &&
      `${counted(outdated, "translation")} by people may be out of date. ` +
        "Correct them, or add --outdated accept if they still hold, or --outdated replace to translate them again.",
    doubtful > 0 &&
      hasWritten &&
      !check &&
      review === undefined &&
      `Add --review review.csv to list the doubtful ones, worst first.`,
  ].filter((line) => line !== false);
}

async function run(sources: string[], { json, split, doNotTranslate, ...flags }: LocalizeFlags): Promise<void> {
  const { encoding, review, check = false } = flags;
  if (!split) throw new DragomanError("--no-split is for plain lines, and would lose placeholders here. Drop it.");
  if (review !== undefined) await checkOutputs([review], doNotTranslate ?? []);
  const terms =
    doNotTranslate && (await (await import("./terms.ts")).readTerms(doNotTranslate, { encoding, onNotice: say }));
  const [progress, signal, said] = [new JobProgress(), abortOnSignal(), new Set<string>()];
  /** A source's fault is found once for each language. */
  function sayOnce(message: string): void {
    if (!said.has(message)) progress.say(message);
    said.add(message);
  }
  function onFile(file: LocalizedFile): void {
    for (const line of complaintsOf(file, check)) sayOnce(line);
    progress.clear();
    const isQuiet =
      file.state === "failed" || (file.state === "unchanged" && file.findings.every(({ kind }) => kind === "doubtful"));
    if (json || !isQuiet) void printLines([json ? JSON.stringify(file) : summaryOf(file)]);
  }
  try {
    const { ok, files } = await localize(sources, {
      ...{ ...flags, doNotTranslate: terms, signal, onFile, onNotice: sayOnce },
      onProgress: ({ output, ...done }) => progress.show(output, "strings", done),
    });
    const isIdle =
      ok &&
      files.every(({ state, findings }) => state === "unchanged" && findings.every(({ kind }) => kind === "doubtful"));
    if (isIdle && !json) await printLines([`${counted(files.length, "translation")} up to date.`]);
    for (const line of adviceOn(files, flags)) say(line);
    if (!ok) process.exitCode = 1;
  } catch (error) {
    if (!signal.aborted) throw error;
    progress.say("Stopped. The same command goes on from here.");
  } finally {
    progress.clear();
  }
}

export function localizeCommand(): Command {
  const target = new Option("--target <languages>", "those to translate into, spelt as in the paths: de,fr,pt-BR");
  const outdated = new Option(
    "--outdated <what>",
    "for a person's translation whose source has changed (default: keep)",
  );
  return withTranslatorFlags(new Command("localize"), target.argParser(addingUp).makeOptionMandatory())
    .description("keep a project's translations in step with their sources")
    .argument("<source...>", "locale files, pages and documents, or folders of them")
    .option("--out <path>", "where each translation goes, with {lang}, and {path} or {dir}, {name} and {ext}")
    .option("--check", "write nothing, and fail if a translation is missing, stale or broken")
    .option("--review <file>", "list the doubtful strings there as CSV, worst first")
    .option("--redo", "translate again all that no person wrote")
    .addOption(outdated.choices(["keep", "accept", "replace"]))
    .option("--exclude <pattern>", "what to pass over in a folder, as in .gitignore", addingUp)
    .option("--lock <file>", "where the state is kept (default: dragoman.lock)")
    .addOption(new Option("--format <name>", "(default: by each file's name and contents)").choices(FORMAT_NAMES))
    .addOption(memoryOption())
    .addOption(encodingOption())
    .option("--json", "print one object for each file, with its findings")
    .action(run);
}
