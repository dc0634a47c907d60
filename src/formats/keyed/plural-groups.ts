/** The members of a catalogue that are the forms of one plural. */
import { type RichText, writeRich } from "../../text/rich.ts";
import type { Passage } from "../format.ts";
import { CATEGORIES, type Category, isCategory, NAMED_COUNT, pluralFormsOf, wordingsOf } from "../plurals.ts";
import type { Catalogue, Member, Value } from "./catalogue.ts";

export interface PluralGroup {
  /** A form's name is this and its category. */
  readonly stem: string;
  readonly forms: ReadonlyMap<Category, Member>;
  /** i18next shows `file` for want of a `file_one`. */
  readonly singular?: Member;
}

const SUFFIXED = new RegExp(`^(.+_)(${CATEGORIES.join("|")})$`, "s");

const textOf = (member: Member): RichText => (member.value as Value).text;

/** By each of their members. */
export function pluralGroupsIn(parent: Member, { hasNamedPlurals }: Catalogue): Map<Member, PluralGroup> {
  const members = parent.members ?? [];
  const groups = new Map<Member, PluralGroup>();
  if (parent.isList || !(parent.isPlural || hasNamedPlurals)) return groups;

  const holdsOnlyForms = members.every(({ name }) => isCategory(name) || /^(\d+|id|description|hash)$/.test(name));
  const stems = new Map<string, Map<Category, Member>>();
  for (const member of members) {
    const [, stem, category] = SUFFIXED.exec(member.name) ?? ["", "", member.name];
    if (!member.value || !isCategory(category) || (stem === "" && !holdsOnlyForms)) continue;
    const forms = stems.get(stem) ?? stems.set(stem, new Map()).get(stem);
    if (!forms?.has(category)) forms?.set(category, member);
  }
  const named = new Map(members.map((member) => [member.name, member]));
  for (const [stem, forms] of stems) {
    const other = forms.get("other");
    // "Other" is also a common last choice in a list of kinds.
    if (!other || !(parent.isPlural || forms.has("one") || NAMED_COUNT.test(writeRich(textOf(other))))) continue;
    const group = { stem, forms, singular: named.get(stem.slice(0, -1)) };
    for (const member of forms.values()) groups.set(member, group);
  }
  return groups;
}

/** A `%d` is taken only where it is alone, since a count may move and printf's arguments may not. */
const countPatternIn = (text: string): RegExp => (/^[^%]*%d[^%]*$/.test(text) ? /(%d)/ : NAMED_COUNT);

/** ["%d day ago", "%d days ago"] */
function isListOfForms(members: readonly Member[]): boolean {
  if (members.length !== 2 || !members.every(({ value }) => value && !value.syntax)) return false;
  const [one, other] = members.map((member) => writeRich(textOf(member)));
  const words = new Set(other.match(/\p{L}+/gu));
  const isSingular = (word: string): boolean =>
    !words.has(word) && [`${word}s`, `${word}es`, word.replace(/y$/, "ies")].some((plural) => words.has(plural));
  return other.search(countPatternIn(other)) >= 0 && (one.match(/\p{L}+/gu) ?? []).some(isSingular);
}

/**
 * Before its version 21, i18next had `file` and `file_plural`, and other apps have a list of the two. These keep their
 * names, and are read with counts.
 */
export function pluralPairsIn({ members = [], isList }: Member, { hasNamedPlurals }: Catalogue): Map<Member, RichText> {
  const texts = new Map<Member, RichText>();
  if (!hasNamedPlurals) return texts;
  function add(one: Member, other: Member): void {
    const source = new Map(Object.entries({ one: textOf(one), other: textOf(other) }));
    const wordings = wordingsOf(source, pluralFormsOf("en"), countPatternIn(writeRich(textOf(other))));
    texts.set(one, wordings[0]).set(other, wordings[1]);
  }
  if (isList && isListOfForms(members)) add(members[0], members[1]);
  const named = new Map(members.filter(({ value }) => value).map((member) => [member.name, member]));
  for (const [name, one] of named) {
    const other = named.get(`${name}_plural`);
    if (other) add(one, other);
  }
  return texts;
}

/** The forms that the target's file should have, each with the text that it is translated from. */
export function wantedForms(group: PluralGroup, target: string, { keepsZero }: Catalogue): Map<Category, Passage> {
  const source = new Map(Array.from(group.forms, ([category, member]) => [category, textOf(member)]));
  if (group.singular?.value && !source.has("one")) source.set("one", textOf(group.singular));
  const type = group.stem.endsWith("_ordinal_") ? "ordinal" : "cardinal";
  const forms = pluralFormsOf(target, type, keepsZero && source.has("zero"));
  const syntax = group.forms.get("other")?.value?.syntax;
  return new Map(wordingsOf(source, forms).map((text, i) => [forms[i].category, { text, ...(syntax && { syntax }) }]));
}

/** A member's own category, after those that the file lacks and that would stand just before it. */
export function categoriesAt(member: Member, { stem, forms }: PluralGroup): Category[] {
  const end = CATEGORIES.indexOf(member.name.slice(stem.length) as Category);
  const start = CATEGORIES.findLastIndex((category, i) => i < end && forms.has(category)) + 1;
  return CATEGORIES.slice(start, end + 1);
}
