import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { validated, wholeNumber } from "../base/validate.ts";
import { launchIn } from "../collective/launcher.ts";
import { type Corpus, corporaOf } from "../corpus/corpus.ts";
import { Layout } from "../model/layout.ts";
import { changedSettings } from "../train/recipe/changes.ts";
import { choicesSchema, explicitSettings } from "../train/recipe/settings.ts";
import { SHAPE_KEYS } from "../train/run/record.ts";
import { type TrainOptions, type TrainResult, train } from "../train/train.ts";
import { evaluate } from "../translate/evaluate.ts";
import { Translator } from "../translate/translator.ts";
import { AblationFolder, type RunScores, readScores, saveScores } from "./folder.ts";
import { heldOutPairs } from "./held-out.ts";
import { type AblationResult, type AblationRow, withRun } from "./result.ts";
import { changeOf, chosenRows, describeChange, type RowChoice } from "./rows.ts";
import { BASE_ROW, type Base, type Change, type Row } from "./table3.ts";

/** The options of `train` make the base row. */
export interface AblateOptions extends TrainOptions {
  /** By default, all of Table 3. The base row is always there. */
  readonly rows?: RowChoice;
  /** How many runs each row gets, with seeds from `seed` up. The default is 1. */
  readonly seeds?: number;
  /** Called with the table so far, whenever it grows. */
  readonly onResult?: (result: AblationResult) => void;
}

const optionsSchema = z.looseObject({
  ...choicesSchema.shape,
  out: z.string({ error: "must be the path of a folder" }).check(z.minLength(1)),
  seeds: z.optional(wholeNumber(1, 1000)),
  validation: z.optional(z.literal(true, { error: "must be true, since rows are compared on validation text" })),
});

/** As in Table 3, a model is its last step: nothing is averaged, stopped early or chosen on the text that scores it. */
const LAST_STEP = { averageCheckpoints: 1, patience: 0, validateEvery: 1e9 } as const;

/** Trains and scores variations of one model. The same call again goes on where it stopped, or adds rows and seeds. */
export async function ablate(options: AblateOptions): Promise<AblationResult> {
  validated(optionsSchema, options, "Ablation options");
  if (launchIn(process.env))
    throw new DragomanError("An ablation runs in one process. Start it without mpirun or srun.");
  const { rows: choice, seeds = 1, onResult, ...given } = options;
  const [givenValid, ...moreValid] = given.valid === undefined ? [] : corporaOf(given.valid);
  if (moreValid.length > 0 || String(given.pair).includes(",") || given.monolingual !== undefined) {
    throw new DragomanError(
      "An ablation takes one --pair and one --valid, and no --monolingual. Leave out the others.",
    );
  }
  const rows = chosenRows(choice, "rows");
  const shared = { ...given, ...LAST_STEP, extras: given.extras ?? false, seed: given.seed ?? 1 };
  const notify = given.onNotice ?? (() => {});

  const folder = await AblationFolder.open(shared.out);
  await folder.claim(BASE_ROW.name, explicitSettings(z.object(choicesSchema.shape).parse(shared)));
  // Even when it is done, since `train` then checks that the text is still the same.
  notify(`Row ${BASE_ROW.name}, seed ${shared.seed}.`);
  const first = await train({ ...shared, out: folder.runFolder(BASE_ROW.name, shared.seed) });
  const base: Base = { ...first.settings, steps: first.steps, minutes: undefined };
  const valid = givenValid ?? (await heldOutPairs(first.model, shared));

  const table = distinctRows(rows, base, notify);
  for (const { name, change } of table.slice(1)) await folder.claim(name, change);
  const result = (): AblationResult => ({ settings: base, rows: [...table] });

  // Seed by seed, so that a table that is cut short still has every row.
  for (let seed = base.seed; seed < base.seed + seeds; seed++) {
    for (const [i, row] of table.entries()) {
      const model = folder.runFolder(row.name, seed);
      // A row has the extras that the base got, unless it sets `extras`. Left to the recipe, more steps could bring some.
      const settings = { ...changedSettings(base, row.change), extras: row.change.extras ?? false, seed };
      const complete = async (): Promise<RunScores> => {
        if (model === first.model) return score(first, settings.steps, valid, shared);
        notify(`Row ${row.name}, seed ${seed}${i === 0 ? "" : `: ${describeChange(row.change)}`}.`);
        return score(
          await train({ ...shared, ...asChoices(settings, row.change, shared.from), out: model }),
          settings.steps,
          valid,
          shared,
        );
      };
      try {
        const scores = (await readScores(model, settings.steps)) ?? (await complete());
        table[i] = withRun(row, { seed, model, ...scores });
      } catch (error) {
        if (!(error instanceof DragomanError) || i === 0) throw error;
        notify(`Row ${row.name}, seed ${seed} failed: ${error.message}`);
        table[i] = { ...row, error: error.message };
      }
      onResult?.(result());
    }
  }
  return result();
}

/** A fine-tuned model brings its own shape, which may be one that cannot be chosen, as T5's is. */
function asChoices(settings: Base, change: Change, from?: string): Change {
  const inherited: readonly string[] = from ? SHAPE_KEYS.filter((key) => !(key in change)) : [];
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !inherited.includes(key)));
}

/** On a small base, rounding can make two rows one. */
function distinctRows(rows: readonly Row[], base: Base, notify: (message: string) => void): AblationRow[] {
  const table: AblationRow[] = [];
  for (const row of rows) {
    const change = changeOf(row, base);
    const twin = table.find((other) => isDeepStrictEqual(other.change, change));
    if (twin) notify(`Left out row ${row.name}, which on this base is the same as row ${twin.name}.`);
    else table.push({ name: row.name, change, runs: [], paper: row.paper });
  }
  return table;
}

async function score(
  { model, settings, validation }: TrainResult,
  steps: number,
  valid: Corpus,
  options: TrainOptions,
): Promise<RunScores> {
  const { pair, target, format, encoding, columns, delimiter, device, precision, threads, signal, onNotice } = options;
  if (!validation)
    throw new DragomanError("Every validation pair is too long for the model. Give shorter ones with --valid.");
  const translator = await Translator.load(model, { device, precision, threads });
  const { bleu, signature } = await evaluate(translator, valid, {
    pair,
    target,
    format,
    encoding,
    columns,
    delimiter,
    split: false,
    signal,
  }).finally(() => translator.dispose());
  const perplexity = Math.exp(validation.loss);
  const scores = { perplexity, bleu, signature, parameters: new Layout(settings).parameterCount, steps };
  await saveScores(model, scores);
  onNotice?.(`Perplexity ${perplexity.toFixed(2)}, BLEU ${bleu.toFixed(1)} with beam search.`);
  return scores;
}
