import { Command } from "commander";
import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import { languagesOf } from "../corpus/corpus.ts";
import type { ReadingOptions } from "../corpus/options.ts";
import { nameOf } from "../files/bytes.ts";
import { readAllLines } from "../files/lines.ts";
import { languageCalled } from "../languages/labels.ts";
import type { Languages } from "../languages/language.ts";
import { parseLanguages } from "../languages/pair.ts";
import type { BleuOptions } from "../metrics/bleu.ts";
import { type Comparison, type Estimate, pairedBootstrap } from "../metrics/bootstrap.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import { type EvaluateOptions, evaluate } from "../translate/evaluate.ts";
import { inColumns } from "./columns.ts";
import { withReadingFlags } from "./corpus-flags.ts";
import { encodingOption, tokenizeOption } from "./flags.ts";
import { inputFrom, printLines, say } from "./terminal.ts";
import { type TranslatorFlags, usingTranslator, withTranslatorFlags } from "./translator-flags.ts";

interface JsonFlag {
  readonly json?: boolean;
}

interface ScoreFlags extends BleuOptions, JsonFlag, Pick<ReadingOptions, "encoding"> {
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

function printScores(scores: Scores, { json }: JsonFlag, comparison?: Comparison): Promise<void> {
  if (scores.bleuStyle === "paper")
    say("Paper-style BLEU is tokenized and splits compounds. Do not compare it with sacreBLEU.");
  if (json) return printLines([JSON.stringify({ ...scores, comparison })]);
  return printLines(comparison ? comparisonTable(scores, comparison) : scoreTable(scores));
}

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
  await printScores(scoresOf(hypotheses, references, options), flags, comparison);
}

export function scoreCommand(): Command {
  return new Command("score")
    .description("BLEU and chrF of translations against references")
    .argument("<hypotheses>", 'a file, or "-" for standard input')
    .argument("<reference...>", "one file for each reference translation")
    .addOption(tokenizeOption())
    .option("--lowercase", "ignore case")
    .option("--baseline <file>", "another system's translations, to compare with by paired bootstrap")
    .addOption(encodingOption())
    .option("--json", "print one object")
    .action(scoreFiles);
}

type EvaluateFlags = TranslatorFlags & JsonFlag & ReadingOptions & Pick<EvaluateOptions, "pair" | "tokenize">;

/** The corpus's languages, where it falls to them to pick the model. */
async function languagesToPickBy(corpus: string, flags: EvaluateFlags): Promise<Languages | undefined> {
  const { model, pair, format, encoding, columns, delimiter } = flags;
  if (model !== undefined && model !== "auto") return undefined;
  if (pair === undefined) {
    return model && !flags.target ? languagesOf(corpus, { format, encoding, columns, delimiter }) : undefined;
  }
  const languages = parseLanguages(pair);
  return languageCalled(languages.source) && languageCalled(languages.target) ? languages : undefined;
}

async function evaluateCorpus(corpus: string, flags: EvaluateFlags): Promise<void> {
  const { pair, tokenize, format, encoding, columns, delimiter } = flags;
  const options = { pair, tokenize, format, encoding, columns, delimiter, onNotice: say };
  await usingTranslator(
    { ...(await languagesToPickBy(corpus, flags)), ...flags },
    async (translator, search) => printScores(await evaluate(translator, corpus, { ...search, ...options }), flags),
    { corpusMaySteer: true },
  );
}

export function evaluateCommand(): Command {
  return withReadingFlags(withTranslatorFlags(new Command("evaluate")))
    .description("translate a corpus's source side, and score it against the target side")
    .argument("<corpus>", "a file, a zip, or the stem of two parallel files")
    .option("--pair <source-target>", "the corpus's languages, which also steer a multilingual model")
    .addOption(tokenizeOption())
    .option("--json", "print one object")
    .action(evaluateCorpus);
}
