import { Command, Option } from "commander";
import { counted, formatNumber } from "../base/wording.ts";
import { describeCounts } from "../corpus/clean.ts";
import type { Pair } from "../corpus/corpus.ts";
import { type Inspection, type InspectOptions, inspect } from "../corpus/inspect.ts";
import type { Lengths } from "../corpus/lengths.ts";
import { describeDrops, NOISE_WORDING, NOISES, REASONS } from "../corpus/rules.ts";
import { withCorpusFlags } from "./corpus-flags.ts";
import { printLines, say } from "./terminal.ts";

interface InspectFlags extends InspectOptions {
  readonly print?: boolean;
  readonly json?: boolean;
}

const SHOWN_CHARACTERS = 100;

function describeOverlap({ overlap }: Inspection): string[] {
  if (!overlap) return [];
  const { pairs, sources, targets } = overlap;
  const warning = sources > 0 ? " That flatters the scores." : "";
  return [
    `Validation overlap: of ${counted(pairs, "pair")}, the corpus holds the source of ${formatNumber(sources)} ` +
      `and the target of ${formatNumber(targets)}.${warning}`,
  ];
}

function report(inspection: Inspection, options: InspectOptions): string[] {
  const { languages, read, kept, dropped, identical, lengths, examples, droppedExamples, noise } = inspection;
  const names = [languages?.source ?? "source", languages?.target ?? "target"];
  const width = Math.max(...names.map((name) => name.length));
  const shortened = (text: string): string =>
    text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text || "(empty)";
  const shown = (pair: Pair): string[] =>
    pair.map((text, side) => `  ${names[side].padEnd(width)}  ${shortened(text)}`);
  const row = (name: string, cells: readonly string[]): string =>
    name.padEnd(Math.max(12, width + 2)) + cells.map((cell) => cell.padStart(14)).join("");
  const lengthRow = (name: string, { shortest, median, percentile99, longest, total }: Lengths): string =>
    row(`  ${name}`, [shortest, median, percentile99, longest, total].map(formatNumber));

  const sameSides = identical > 0 ? `, ${formatNumber(identical)} of them with identical sides` : "";
  const paragraphs = [
    [`Read ${counted(read, "pair")} and kept ${formatNumber(kept)}${sameSides}.`, ...describeOverlap(inspection)],
    ...REASONS.filter((reason) => dropped[reason] > 0).map((reason) => [
      describeDrops(reason, dropped[reason], options),
      ...droppedExamples[reason].flatMap(shown),
    ]),
    ...NOISES.flatMap((kind) => {
      if (!noise || noise.found[kind].count === 0) return [];
      const { count, examples: found } = noise.found[kind];
      const among = noise.judged < kept ? `, of a sample of ${formatNumber(noise.judged)}` : "";
      return [
        [`--filter would leave out ${counted(count, "pair")} ${NOISE_WORDING[kind]}${among}.`, ...found.flatMap(shown)],
      ];
    }),
    [
      row("Characters", ["shortest", "median", "99% up to", "longest", "total"]),
      lengthRow(names[0], lengths.source),
      lengthRow(names[1], lengths.target),
    ],
    ["Examples, starting with the first pair:", ...examples.flatMap(shown)],
  ];
  return [paragraphs.map((lines) => lines.join("\n")).join("\n\n")];
}

async function inspectCorpora(corpora: string[], { print, json, ...options }: InspectFlags): Promise<void> {
  const printPairs = (pairs: readonly Pair[]): Promise<void> => printLines(pairs.map((pair) => JSON.stringify(pair)));
  const inspection = await inspect(corpora, { ...options, onNotice: say, onPairs: print ? printPairs : undefined });
  if (print) say([...describeCounts(inspection, options), ...describeOverlap(inspection)].join("\n"));
  else await printLines(json ? [JSON.stringify(inspection)] : report(inspection, options));
}

export function inspectCommand(): Command {
  const command = new Command("inspect")
    .description("show what training would read from a corpus, and what it would drop")
    .argument("<corpus...>", "files, zips, or stems of two parallel files (train for train.en and train.de)")
    .option("--pair <source-target>", "the languages, such as en-de")
    .option("--valid <corpus>", "count the sentences of this text that the corpus holds too")
    .option("--print", "print the pairs that are kept, one JSON array a line")
    .addOption(new Option("--json", "print the findings as one object").conflicts("print"));
  return withCorpusFlags(command).action(inspectCorpora);
}
