/** Exports a model in Marian's format, and has Dragoman, transformers and CTranslate2 translate the same text. */
import { execFileSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PYTHON } from "../../scripts/python.ts";
import { bleu, type Pair, Translator } from "../../src/index.ts";
import { exportModel } from "../../src/store/export.ts";

const PEER = fileURLToPath(new URL("../peers/marian_parity.py", import.meta.url));
const BEAMS = [1, 4];
/** Dragoman's limit, beyond the length of the source. */
const EXTRA_TOKENS = 50;

interface Output {
  readonly name: string;
  readonly beam: number;
  readonly texts: readonly string[];
}

export interface Agreement {
  readonly name: string;
  readonly beam: number;
  readonly bleu: number;
  /** Lines that are those of Dragoman with the Marian folder, at the same beam. */
  readonly sameLines: number;
}

async function translate(name: string, model: string, sources: string[], threads: number): Promise<Output[]> {
  const translator = await Translator.load(model, { device: "cpu", precision: "float32", threads });
  const outputs = BEAMS.map(async (beam) => {
    const translations = await translator.translate(sources, { beam, split: false });
    return { name, beam, texts: translations.map(({ text }) => text.trim()) };
  });
  return Promise.all(outputs).finally(() => translator.dispose());
}

export async function compareWithPeers(model: string, pairs: readonly Pair[], threads: number): Promise<Agreement[]> {
  const [sources, references] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
  const folder = await mkdtemp(join(tmpdir(), "dragoman-"));
  try {
    await exportModel({ model, out: folder, format: "marian" });
    const reopened = await translate("Dragoman, Marian folder", folder, sources, threads);
    const original = await translate("Dragoman, original", model, sources, threads);
    const input = JSON.stringify({ folder, texts: sources, beams: BEAMS, extraTokens: EXTRA_TOKENS, threads });
    const peers: Output[] = JSON.parse(execFileSync(PYTHON, [PEER], { input, encoding: "utf8", maxBuffer: 2 ** 30 }));
    return [...reopened, ...original, ...peers].map(({ name, beam, texts }) => {
      const ours = reopened[BEAMS.indexOf(beam)].texts;
      const sameLines = texts.filter((text, i) => text === ours[i]).length;
      return { name, beam, bleu: bleu(texts, references).score, sameLines };
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
