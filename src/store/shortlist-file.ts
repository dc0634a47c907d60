/** Gives a model the shortlist that a file holds. It is loaded only for a model that has one. */
import { mayBeSame, nameOf } from "../languages/language.ts";
import { openShortlist } from "../shortlist/file.ts";
import { type Folder, pathOf, readWhole, usingFile } from "./folder.ts";
import type { OpenOptions, StoredModel } from "./stored-model.ts";

const REMEDY = "Copy it again, learn one with `dragoman shortlist`, or do without by --no-shortlist.";

export async function withShortlist(
  model: StoredModel,
  folder: Folder,
  name: string,
  { target = model.languages?.target, onNotice }: OpenOptions,
): Promise<StoredModel> {
  const path = pathOf(folder, name);
  const shortlist = await usingFile(folder, name, REMEDY, async (file) =>
    openShortlist(await readWhole(file), model, path),
  );
  const { languages, before = [], forced = [] } = shortlist.lexicon.scope ?? {};
  const isSteered = before.length + forced.length > 0;
  if (languages && isSteered && !mayBeSame(languages.target, target ?? languages.target)) {
    onNotice?.(`${path} is for translating into ${nameOf(languages.target)}, and is not used for other languages.`);
  }
  return { ...model, shortlist };
}
