import { Command } from "commander";
import { DragomanError } from "../errors.ts";
import { nameOf } from "../files/bytes.ts";
import { readAllLines } from "../files/lines.ts";
import type { BleuOptions } from "../metrics/bleu.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import { type EvaluateOptions, evaluate } from "../translate/evaluate.ts";
import { counted } from "../wording.ts";
import { type TranslatorFlags, tokenizeOption, usingTranslator, withTranslatorFlags } from "./flags.ts";
import { inputFrom, printLines } from "./terminal.ts";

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

async function scoreFiles(file: string, referenceFiles: string[], flags: BleuOptions & JsonFlag): Promise<void> {
  const input = inputFrom(file);
  const hypotheses = await readAllLines(input);
  if (hypotheses.length === 0) throw new DragomanError(`${nameOf(input)} is empty. Give one translation on each line.`);
  const references: string[][] = [];
  for (const referenceFile of referenceFiles) {
    const lines = await readAllLines(referenceFile);
    if (lines.length !== hypotheses.length) {
      throw new DragomanError(
        `${nameOf(input)} has ${counted(hypotheses.length, "line")}, but ${referenceFile} has ${counted(lines.length, "line")}. ` +
          "Give one translation for each reference line.",
      );
    }
    references.push(lines);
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
