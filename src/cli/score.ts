import { Command } from "commander";
import { DragomanError } from "../errors.ts";
import { nameOf } from "../files/bytes.ts";
import { readAllLines } from "../files/lines.ts";
import type { BleuOptions } from "../metrics/bleu.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import { type EvaluateOptions, evaluate } from "../translate/evaluate.ts";
import { counted } from "../wording.ts";
import { tokenizeOption } from "./flags.ts";
import { inputFrom, printLines, say } from "./terminal.ts";
import { type TranslatorFlags, usingTranslator, withTranslatorFlags } from "./translator-flags.ts";

interface JsonFlag {
  readonly json?: boolean;
}

function printScores(scores: Scores, { json }: JsonFlag): Promise<void> {
  const { bleu, chrf, signature, chrfSignature } = scores;
  const table = [
    `BLEU ${bleu.toFixed(2).padStart(6)}  ${signature}`,
    `chrF ${chrf.toFixed(2).padStart(6)}  ${chrfSignature}`,
  ];
  return printLines(json ? [JSON.stringify(scores)] : table);
}

const lengthWithoutTrailingBlanks = (lines: readonly string[]): number =>
  lines.findLastIndex((line) => line.trim() !== "") + 1;

const isComposed = (lines: readonly string[]): boolean => lines.every((line) => line === line.normalize("NFC"));

async function scoreFiles(file: string, referenceFiles: string[], flags: BleuOptions & JsonFlag): Promise<void> {
  const input = inputFrom(file);
  const hypotheses = await readAllLines(input);
  if (hypotheses.length === 0) throw new DragomanError(`${nameOf(input)} is empty. Give one translation on each line.`);
  const references: string[][] = [];
  for (const referenceFile of referenceFiles) references.push(await readAllLines(referenceFile));

  // Blank lines at the end, which only some of the files have, are an editor's doing.
  const files = [hypotheses, ...references];
  const count = Math.max(Math.min(...files.map(({ length }) => length)), ...files.map(lengthWithoutTrailingBlanks));
  for (const lines of files) lines.splice(count);

  for (const [i, lines] of references.entries()) {
    if (lines.length !== hypotheses.length) {
      throw new DragomanError(
        `${nameOf(input)} has ${counted(hypotheses.length, "line")}, but ${referenceFiles[i]} has ${counted(lines.length, "line")}. ` +
          "Give one translation for each reference line.",
      );
    }
    if (isComposed(lines) !== isComposed(hypotheses)) {
      const name = isComposed(lines) ? nameOf(input) : referenceFiles[i];
      say(`warning: ${name} is not in Unicode's NFC form, so letters that look alike may not match.`);
    }
  }
  await printScores(scoresOf(hypotheses, references, { tokenize: flags.tokenize, lowercase: flags.lowercase }), flags);
}

export function scoreCommand(): Command {
  return new Command("score")
    .description("BLEU and chrF of translations against references")
    .argument("<hypotheses>", 'a file, or "-" for standard input')
    .argument("<reference...>")
    .addOption(tokenizeOption())
    .option("--lowercase", "ignore case")
    .option("--json", "print one object")
    .action(scoreFiles);
}

type EvaluateFlags = TranslatorFlags & JsonFlag & Pick<EvaluateOptions, "pair" | "tokenize">;

function evaluateCorpus(corpus: string, flags: EvaluateFlags): Promise<void> {
  const { pair, tokenize } = flags;
  return usingTranslator(flags, async (translator, search) => {
    await printScores(await evaluate(translator, corpus, { ...search, pair, tokenize }), flags);
  });
}

export function evaluateCommand(): Command {
  return withTranslatorFlags(new Command("evaluate"))
    .description("translate a corpus's source side, and score it against the target side")
    .argument("<corpus>", "a TSV file, or the stem of two parallel files")
    .option("--pair <source-target>", "the corpus's languages (default: the model's)")
    .addOption(tokenizeOption())
    .option("--json", "print one object")
    .action(evaluateCorpus);
}
