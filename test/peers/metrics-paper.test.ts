import { readFileSync } from "node:fs";
import { expect, type TestContext, test } from "vitest";
import { Random } from "../../src/base/random.ts";
import { VERSION } from "../../src/base/version.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { pairedBootstrap } from "../../src/metrics/bootstrap.ts";
import { tokensOf } from "../../src/metrics/tokenizers.ts";
import { askPeer, sharedData } from "../support/peers.ts";

const linesOf = (context: TestContext, path: string): string[] =>
  readFileSync(sharedData(context, path), "utf8").replace(/\n$/, "").split("\n");

/** The first text is scored against the second. */
function expectPapersWords(context: TestContext, language: "de" | "fr", texts: string[][]): void {
  const tokenize = `paper-${language}` as const;
  const theirs = askPeer<{ texts: string[][]; bleu: number }>(context, "metrics_paper_peer.py", { language, texts });
  const wanted = theirs.texts.flat();
  for (const [i, line] of texts.flat().entries()) expect(tokensOf(line, tokenize).join(" "), line).toBe(wanted[i]);
  expect(bleu(texts[0], texts[1], { tokenize }).score).toBeCloseTo(theirs.bleu, 9);
}

test("paper-style BLEU and its words equal those of the paper's steps, on German news", (context) => {
  const files = [
    "wmt22/en-de.hyp.OpenNMT.de",
    "wmt22/en-de.ref.A.de",
    "newstest/en-de/newstest2014.de",
    "newstest/en-de/newstest2013.de",
  ];
  expectPapersWords(
    context,
    "de",
    files.map((file) => linesOf(context, file)),
  );
});

test("and on French news", (context) => {
  const news = linesOf(context, "newstest/en-fr/newstest2014.fr");
  const damaged = news.map((line) => line.replaceAll(" de ", " du "));
  expectPapersWords(context, "fr", [damaged, news, linesOf(context, "newstest/en-fr/newstest2013.fr")]);
});

test.for(["de", "fr"] as const)("and on awkward text in %s", (language, context) => {
  const pieces = [..."    ...,,--''`asIVXäÉ15½€„“’…。，３\u00a0\t\x01", "XIV", "xx", "Dr", "etc", "tél", "99", "100"];
  const random = new Random(1);
  const lines = Array.from({ length: 5000 }, () =>
    Array.from({ length: random.below(12) }, () => random.pick(pieces)).join(""),
  );
  expectPapersWords(context, language, [lines, lines.toReversed()]);
});

test.for([0.01, 0.3])("the paired bootstrap agrees with sacreBLEU's when %d of the lines differ", (share, context) => {
  const [baseline, references, other] = ["hyp.OpenNMT", "ref.A", "ref.B"].map((name) =>
    linesOf(context, `wmt22/en-de.${name}.de`).slice(0, 600),
  );
  const random = new Random(1);
  const system = baseline.map((line, i) => (random.next() < share ? other[i] : line));
  const ours = pairedBootstrap(system, baseline, references);
  const theirs = askPeer(context, "metrics_paper_peer.py", { system, baseline, references });
  for (const name of ["bleu", "chrf"] as const) {
    const { signature, results } = theirs[name];
    expect(ours[name].signature).toBe(signature.replace("2.6.0", `dragoman-${VERSION}`));
    // The samples are not the same ones. Each bound is about four standard errors of the difference.
    for (const [i, { score, mean, margin }] of [ours[name].baseline, ours[name].system].entries()) {
      expect(score).toBeCloseTo(results[i].score, 9);
      expect(Math.abs(mean - results[i].mean)).toBeLessThan(0.09 * margin);
      expect(Math.abs(margin - results[i].ci)).toBeLessThan(0.17 * margin);
    }
    const p = results[1].p_value;
    expect(Math.abs(ours[name].pValue - p)).toBeLessThan(4 * Math.sqrt((2 * p * (1 - p)) / 1000));
  }
});
