import { Command, Option } from "commander";
import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import type { ReadingOptions } from "../corpus/options.ts";
import { nameOf } from "../files/bytes.ts";
import { readAllLines } from "../files/lines.ts";
import { checkOutputs } from "../files/output.ts";
import type { BleuOptions } from "../metrics/bleu.ts";
import { type Comparison, type Estimate, pairedBootstrap } from "../metrics/bootstrap.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import { type SentenceScores, sentenceScores } from "../metrics/sentences.ts";
import { type EvaluateOptions, evaluate } from "../translate/evaluate.ts";
import { inColumns } from "./columns.ts";
import { encodingOption, tokenizeOption } from "./flags.ts";
import { languagesToPickBy, type PairFlags, withCorpusArgument } from "./pair-flags.ts";
import { abortOnSignal } from "./signals.ts";
import { inputFrom, printLines, say } from "./terminal.ts";
import { type TranslatorFlags, usingTranslator, withTranslatorFlags } from "./translator-flags.ts";

interface PrintFlags {
  readonly json?: boolean;
  readonly sentences?: boolean;
}

interface Printed extends Scores {
  readonly sentences?: readonly (SentenceScores & { readonly hypothesis: string })[];
}

interface ScoreFlags extends BleuOptions, PrintFlags, Pick<ReadingOptions, "encoding"> {
  readonly baseline?: string;
}

const SIGNIFICANT = 0.05;

const bleuLabel = ({ bleuStyle }: Scores): string => (bleuStyle === "paper" ? "Paper-style BLEU" : "BLEU");

function scoreTable(scores: Scores): string[] {
  const label = bleuLabel(scores);
  return [
    `${label} ${scores.bleu.toFixed(2).padStart(6)}  ${scores.signature}`,
    `${"chrF".padEnd(label.length)} ${scores.chrf.toFixed(2).padStart(6)}  ${scores.chrfSignature}`,
  ];
}

function comparisonTable(scores: Scores, { bleu, chrf }: Comparison): string[] {
  const shown = ({ score, margin }: Estimate): string => `${score.toFixed(2)} ± ${margin.toFixed(2)}`;
  const rows = Object.entries({ [bleuLabel(scores)]: bleu, chrF: chrf }).map(
    ([label, { system, baseline, pValue, signature }]) => {
      const lead = system.score > baseline.score ? "better" : "worse";
      return [
        label,
        shown(system),
        shown(baseline),
        pValue.toFixed(3),
        pValue < SIGNIFICANT ? lead : "may be chance",
        signature,
      ];
    },
  );
  return inColumns([["", "System", "Baseline", "p", "", ""], ...rows], { left: [0, 4, 5] });
}

async function printScores(scores: Printed, { json }: PrintFlags, comparison?: Comparison): Promise<void> {
  if (scores.bleuStyle === "paper")
    say("Paper-style BLEU is tokenized and splits compounds. Do not compare it with sacreBLEU.");
  if (json) return printLines([JSON.stringify({ ...scores, comparison })]);
  const table = comparison ? comparisonTable(scores, comparison) : scoreTable(scores);
  if (!scores.sentences) return printLines(table);
  // Standard output has one line for each sentence and no other, so that it can be sorted or pasted.
  await printLines(
    scores.sentences.map(({ bleu, chrf, hypothesis }) =>
      [bleu.toFixed(2), chrf.toFixed(2), hypothesis.replace(/[\t\r\n]+/g, " ")].join("\t"),
    ),
  );
  say(table.join("\n"));
}

const sentencesOption = (): Option =>
  new Option("--sentences", "print each sentence's BLEU, chrF and translation, with tabs between");

const lengthWithoutTrailingBlanks = (lines: readonly string[]): number =>
  lines.findLastIndex((line) => line.trim() !== "") + 1;

const isComposed = (lines: readonly string[]): boolean => lines.every((line) => line === line.normalize("NFC"));

async function scoreFiles(file: string, referenceFiles: string[], flags: ScoreFlags): Promise<void> {
  const input = inputFrom(file);
  const hypotheses = await readAllLines(input, { encoding: flags.encoding, onNotice: say });
  if (hypotheses.length === 0) throw new DragomanError(`${nameOf(input)} is empty. Give one translation on each line.`);
  const otherFiles = flags.baseline === undefined ? referenceFiles : [...referenceFiles, flags.baseline];
  const others: string[][] = [];
  for (const otherFile of otherFiles)
    others.push(await readAllLines(otherFile, { encoding: flags.encoding, onNotice: say }));

  // Blank lines at the end, which only some of the files have, are an editor's doing.
  const files = [hypotheses, ...others];
  const count = Math.max(Math.min(...files.map(({ length }) => length)), ...files.map(lengthWithoutTrailingBlanks));
  for (const lines of files) lines.splice(count);

  for (const [i, lines] of others.entries()) {
    if (lines.length !== hypotheses.length) {
      throw new DragomanError(
        `${nameOf(input)} has ${counted(hypotheses.length, "line")}, but ${otherFiles[i]} has ${counted(lines.length, "line")}. ` +
          "Give one translation for each reference line.",
      );
    }
    if (isComposed(lines) !== isComposed(hypotheses)) {
      const name = isComposed(lines) ? nameOf(input) : otherFiles[i];
      say(`warning: ${name} is not in Unicode's NFC form, so letters that look alike may not match.`);
    }
  }
  const references = others.slice(0, referenceFiles.length);
  const baseline = others.at(referenceFiles.length);
  const options = { tokenize: flags.tokenize, lowercase: flags.lowercase };
  const comparison = baseline && pairedBootstrap(hypotheses, baseline, references, options);
  const each = flags.sentences ? sentenceScores(hypotheses, references, options) : undefined;
  const sentences = each?.map((own, i) => ({ hypothesis: hypotheses[i], ...own }));
  await printScores({ ...scoresOf(hypotheses, references, options), sentences }, flags, comparison);
}

export function scoreCommand(): Command {
  return new Command("score")
    .description("BLEU and chrF of translations against references")
    .argument("<hypotheses>", 'a file, or "-" for standard input')
    .argument("<reference...>", "one file for each reference translation")
    .addOption(tokenizeOption())
    .option("--lowercase", "ignore case")
    .option("--baseline <file>", "another system's translations, to compare with by paired bootstrap")
    .addOption(sentencesOption())
    .addOption(encodingOption())
    .option("--json", "print one object")
    .action(scoreFiles);
}

type EvaluateFlags = TranslatorFlags & PairFlags & PrintFlags & Pick<EvaluateOptions, "tokenize" | "out">;

async function evaluateCorpus(corpus: string, flags: EvaluateFlags): Promise<void> {
  const {
    pair,
    tokenize,
    out,
    sentences,
    format,
    encoding,
    columns,
    delimiter,
    glossary = [],
    doNotTranslate = [],
  } = flags;
  if (out === "-")
    throw new DragomanError("The scores go to standard output. Name a file for --out, or use --sentences.");
  if (out !== undefined) await checkOutputs([out], [...glossary, ...doNotTranslate]);
  const options = { pair, tokenize, out, sentences, format, encoding, columns, delimiter, onNotice: say };
  await usingTranslator(
    { ...(await languagesToPickBy(corpus, flags)), ...flags },
    async (translator, search) => {
      // A file that is being written must be cleared away.
      const signal = out === undefined ? undefined : abortOnSignal();
      try {
        await printScores(await evaluate(translator, corpus, { ...search, ...options, signal }), flags);
      } catch (error) {
        if (!signal?.aborted) throw error;
        say(`Stopped. ${out} was not written.`);
      }
    },
    { corpusMaySteer: true },
  );
}

export function evaluateCommand(): Command {
  return withCorpusArgument(withTranslatorFlags(new Command("evaluate")))
    .description("translate a corpus's source side, and score it against the target side")
    .addOption(tokenizeOption())
    .option("--out <file>", "save the translations, one on each line")
    .addOption(sentencesOption())
    .option("--json", "print one object")
    .action(evaluateCorpus);
}
