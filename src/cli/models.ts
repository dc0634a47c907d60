import { Command } from "commander";
import { counted, formatSize } from "../base/wording.ts";
import { OPUS_MT } from "../languages/catalogue.ts";
import { choiceFile, describeDirection } from "../store/choice.ts";
import { type ListedModel, type ListModelsOptions, listModels } from "../store/list-models.ts";
import { inColumns } from "./columns.ts";
import { printLines, say } from "./terminal.ts";

const AUTO_NOTES = { remembered: "auto's choice", first: "auto tries it first", next: "auto's fallback" };

/** They are not on the Hub, so they cannot be fetched by name. */
const FIREFOX =
  "Firefox's models, of 17 to 43 MB, open too: download one's files into a folder from " +
  "https://mozilla.github.io/translations/model-registry/, and name that.";

function languagesOf({ sources, targets, pairs }: ListedModel): string {
  if (pairs) return pairs.join(" ");
  if (!sources || !targets) return "see its page";
  return sources.length > 5 ? `among ${sources.length}` : `${sources.join(" ")} to ${targets.join(" ")}`;
}

function rowOf(model: ListedModel): string[] {
  const { name, bytes, licence = "see its page", cached, nonCommercial, auto } = model;
  const size = bytes === 0 ? "" : `${cached ? "" : "about "}${formatSize(bytes)}`;
  const notes = [auto && AUTO_NOTES[auto], cached && "cached", nonCommercial && "non-commercial"];
  return [name, languagesOf(model), size, licence, notes.filter(Boolean).join(", ")];
}

function advice(models: readonly ListedModel[], { source = "en", target }: ListModelsOptions): string {
  if (target === undefined) return "Add --target, and --source if it is not English, to see which one auto takes.";
  const [first, languages] = [models.at(0), { source, target }];
  if (!first?.auto) return `--model auto has no model for ${describeDirection(languages)}. Check the language codes.`;
  const taken = `For ${describeDirection(languages)}, --model auto takes ${first.name}.`;
  return first.auto === "remembered" ? `${taken} To choose again, delete ${choiceFile(languages)}` : taken;
}

async function printModels({ json, ...languages }: ListModelsOptions & { json?: boolean }): Promise<void> {
  const models = await listModels(languages);
  if (json) return printLines([JSON.stringify(models, undefined, 2)]);
  // Hundreds of rows would hide the rest.
  const isFiltered = (languages.source ?? languages.target) !== undefined;
  const folded = models.filter(({ name, cached }) => !isFiltered && !cached && name.startsWith(OPUS_MT));
  const rows = models.filter((model) => !folded.includes(model)).map(rowOf);
  if (folded.length > 0) {
    rows.unshift([`${OPUS_MT}*`, counted(folded.length, "model"), "about 300 MB", "Apache-2.0 or CC-BY-4.0"]);
  }
  await printLines(inColumns([["Model", "Languages", "Size", "Licence", ""], ...rows], { left: [0, 1, 3, 4] }));
  if (languages.model !== undefined) return;
  say(advice(models, languages));
  say(FIREFOX);
}

export function modelsCommand(): Command {
  return new Command("models")
    .description("list the published models, those that are cached, and the one that --model auto takes")
    .option("--source <language>", "only those that translate from it (default: English, with --target)")
    .option("--target <language>", "only those that translate into it")
    .option("--model <model>", "show only this one, which may be a folder of your own, with its directions")
    .option("--json", "print every model as JSON")
    .action(printModels);
}
