/** The models that join another in an ensemble. */
import { wrongArgument } from "../base/arguments.ts";
import { DragomanError } from "../base/errors.ts";
import { mayBeSame } from "../languages/language.ts";
import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { pairFlag } from "../languages/pair.ts";
import type { Subwords } from "../subwords/subwords.ts";
import { openModel } from "./open.ts";
import type { OpenOptions, StoredModel } from "./stored-model.ts";

const MOST_MEMBERS = 32;

function areSame(a: Subwords, b: Subwords): boolean {
  if (a.size !== b.size || a.endToken !== b.endToken) return false;
  for (let token = 0; token < a.size; token++) if (a.piece(token) !== b.piece(token)) return false;
  return true;
}

/** That of a model which cannot be told another. */
function onlyDirectionOf(model: StoredModel): StoredModel["languages"] {
  return new ModelLanguages(statedLanguages(model)).steeredBy ? undefined : model.languages;
}

function checkMember(first: StoredModel, member: StoredModel): void {
  const refusal = `${member.name} cannot join ${first.name} in an ensemble`;
  if (
    !areSame(first.subwords.source, member.subwords.source) ||
    !areSame(first.subwords.target, member.subwords.target)
  ) {
    throw new DragomanError(
      `${refusal}: it has other subwords. Train the members on the same corpus with the same vocabulary size, or --from one model.`,
    );
  }
  const [own, other] = [onlyDirectionOf(first), onlyDirectionOf(member)];
  if (own && other && !(mayBeSame(own.source, other.source) && mayBeSame(own.target, other.target))) {
    throw new DragomanError(`${refusal}: it translates ${pairFlag(other)}, not ${pairFlag(own)}. Leave it out.`);
  }
}

/** Only the first model's shortlist is used. */
export async function openMembers(first: StoredModel, names: unknown, options: OpenOptions): Promise<StoredModel[]> {
  if (!Array.isArray(names) || names.length >= MOST_MEMBERS || names.some((name) => typeof name !== "string")) {
    throw wrongArgument(`ensemble must be a list of fewer than ${MOST_MEMBERS} models' folders or names`, names);
  }
  const members: StoredModel[] = [];
  for (const name of names) {
    const member = await openModel(name, { ...options, shortlist: false });
    checkMember(first, member);
    members.push(member);
  }
  return members;
}
