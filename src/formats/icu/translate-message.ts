/** Translates an ICU message, each of its branches as a whole sentence. */
import { type RichText, unsealed, writeRich } from "../../text/rich.ts";
import type { Alternative, RichTranslation, Warning } from "../../text/translation.ts";
import type { Passage } from "../format.ts";
import { MOST_BRANCHES, type Tree, treesOf } from "./branches.ts";
import { combined, moved } from "./combine.ts";
import type { Message } from "./parse.ts";
import { printTree } from "./print.ts";

export interface Job {
  readonly translate: (text: string | RichText) => Promise<RichTranslation>;
  /** The language that is written, if the model says. */
  readonly target?: string;
  readonly alternatives: number;
}

const TOO_MANY = `A message has more than ${MOST_BRANCHES} branches, so it was copied. Split it into several.`;

const textsIn = (tree: Tree): RichText[] =>
  "text" in tree ? [tree.text] : tree.branches.flatMap(([, each]) => textsIn(each));

/** The message counts as one sentence. */
export async function translateMessage(
  { text: original }: Passage,
  message: Message,
  job: Job,
): Promise<RichTranslation> {
  const source = writeRich(original);
  const trees = treesOf(message, job.target);
  if (!trees) {
    const warnings: Warning[] = [{ kind: "untranslated", line: 1, message: TOO_MANY, item: source.slice(0, 40) }];
    return { text: source, parts: original, score: 0, confidence: 0, warnings, alternatives: [], sentences: [] };
  }
  const texts = new Map(trees.flatMap(textsIn).map((text) => [JSON.stringify(text), text]));
  const places = new Map(Array.from(texts.keys(), (identity, i) => [identity, i]));
  const branches = await Promise.all(
    Array.from(texts.values(), async (text) => moved(await job.translate(text), () => 1)),
  );

  const printed = (translationOf: (text: RichText) => RichText): string =>
    trees.map((tree) => printTree(tree, message, translationOf)).join("");
  const whole = combined(branches, job.alternatives, (picks) => {
    const output = printed((text) => picks[places.get(JSON.stringify(text)) as number].parts ?? text);
    const isCopy = trees.every((tree) => "text" in tree) && output === printed((text) => text);
    const parts = isCopy ? original : unsealed(output, original);
    return { parts, text: writeRich(parts) };
  });

  const plain = ({ text, score, confidence, warnings }: Alternative): Alternative => ({
    text,
    score,
    confidence,
    warnings,
  });
  const sentence = { ...plain(whole), source, start: 0, alternatives: whole.alternatives.map(plain) };
  return { ...whole, sentences: branches.some(({ sentences }) => sentences.length > 0) ? [sentence] : [] };
}
