/** A format of named strings, given only its reader. Keys, plural forms and leaving strings out work alike in all. */
import type { RichText } from "../../text/rich.ts";
import { type Edit, withEdits } from "../edits.ts";
import type { Format, Passage, Replacement, Span } from "../format.ts";
import { uniqueKeys } from "../keys.ts";
import { CATEGORIES } from "../plurals.ts";
import type { Catalogue, Member, Value } from "./catalogue.ts";
import { gapBefore, removals } from "./layout.ts";
import { categoriesAt, type PluralGroup, pluralGroupsIn, pluralPairsIn, wantedForms } from "./plural-groups.ts";

export function keyedFormat(read: (bytes: Uint8Array) => Catalogue): Format {
  return {
    layout: "keyed",
    outline: (bytes) => read(bytes),
    spans: (bytes, target) => spansOf(read(bytes), target),
    splice(bytes, replacements, target, source = "en") {
      const catalogue = read(bytes);
      const { edits, isEmpty = false } = spliced(
        catalogue,
        new Map(replacements.map((each) => [each.key, each])),
        target,
      );
      return catalogue.file.edited([
        ...edits,
        ...((target !== undefined && catalogue.relabel?.({ source, target }, isEmpty)) || []),
      ]);
    },
  };
}

function pathTo(parent: Member, path: string, name: string): string {
  if (parent.isList) return `${path}[${name}]`;
  return path === "" ? name : `${path}.${name}`;
}

const passageFor = ({ text, syntax, textFor }: Value, target: string, counted?: RichText): Passage => ({
  text: counted ?? textFor?.(target) ?? text,
  syntax,
});

function spansOf(catalogue: Catalogue, target?: string): Span[] {
  const spans: Span[] = [];
  const unique = uniqueKeys();

  function visit(parent: Member, path: string): void {
    const [groups, pairs] = [pluralGroupsIn(parent, catalogue), pluralPairsIn(parent, catalogue)];
    for (const member of parent.members ?? []) {
      const [group, place] = [groups.get(member), pathTo(parent, path, member.name)];
      if (member.members) visit(member, place);
      if (!member.value) continue;
      const [key, { line }] = [unique(place), catalogue.file.placeOf(member.start)];
      const add = (key: string, { text, syntax }: Passage, isDerived = false): void =>
        void spans.push({ key, line, text, ...(syntax && { syntax }), ...(isDerived && { isDerived }) });
      if (!group || target === undefined) {
        add(key, target === undefined ? member.value : passageFor(member.value, target, pairs.get(member)));
        continue;
      }
      const wanted = wantedForms(group, target, catalogue);
      for (const category of categoriesAt(member, group)) {
        const [passage, isDerived] = [wanted.get(category), !group.forms.has(category)];
        if (passage) add(isDerived ? pathTo(parent, path, group.stem + category) : key, passage, isDerived);
      }
    }
  }

  visit(catalogue.root, "");
  return spans;
}

/** What becomes of a member. The edits of one that is gone apply only if it cannot be taken out after all. */
interface Fate {
  readonly edits: readonly Edit[];
  readonly isGone?: boolean;
  readonly isEmpty?: boolean;
}

function rewritten(value: Value, { text }: Partial<Replacement> = {}): Edit[] {
  const edit = text && value.write(text);
  return edit && edit.text !== value.write(value.text).text ? [edit] : [];
}

function spliced(catalogue: Catalogue, replacements: ReadonlyMap<string, Replacement>, target?: string): Fate {
  const { file } = catalogue;
  const unique = uniqueKeys();

  /** The forms that a plural lacks are copies of the member that follows them. */
  function fateOfForm(member: Member, key: string, group: PluralGroup, parent: Member, path: string): Fate {
    const replacementOf = (category: string) => replacements.get(pathTo(parent, path, group.stem + category));
    const [value, own, categories] = [member.value as Value, replacements.get(key), categoriesAt(member, group)];
    const given = CATEGORIES.flatMap((category) => replacementOf(category) ?? []);
    // An app that finds some forms looks no further for the rest, so a machine's go together.
    const isBroken = given.some(({ text }) => !text) && !given.some(({ isReviewed }) => isReviewed);
    if (isBroken && target !== undefined) return { edits: [], isGone: true };

    const ownCategory = categories.pop() as (typeof CATEGORIES)[number];
    const isWanted =
      target === undefined || given.length === 0 || wantedForms(group, target, catalogue).has(ownCategory);
    const stays = own ? own.text !== undefined : isWanted;
    const copies = categories.flatMap((category) => {
      const text = replacementOf(category)?.text;
      if (!text || !member.rename) return [];
      const changes = [member.rename(group.stem + category), value.write(text)];
      const within = changes.map((edit) => ({
        ...edit,
        start: edit.start - member.start,
        end: edit.end - member.start,
      }));
      return withEdits(file.text.slice(member.start, member.end), within);
    });
    const edits = rewritten(value, own);
    if (copies.length === 0) return { edits, isGone: !stays };
    const gap = gapBefore(file, member, parent.hasCommas);
    const { start, end } = member;
    if (!stays && !member.isNeeded) return { edits: [{ start, end, text: copies.join(gap) }] };
    return { edits: [{ start, end: start, text: copies.join(gap) + gap }, ...edits] };
  }

  function fateOf(parent: Member, path: string): Fate {
    const { members = [] } = parent;
    const groups = pluralGroupsIn(parent, catalogue);
    const fates = members.map((member): Fate => {
      const [group, place] = [groups.get(member), pathTo(parent, path, member.name)];
      if (member.members) return fateOf(member, place);
      if (!member.value) return { edits: [], isGone: member.isSourceOnly && target !== undefined };
      const key = unique(place);
      if (group) return fateOfForm(member, key, group, parent, path);
      const replacement = replacements.get(key);
      return { edits: rewritten(member.value, replacement), isGone: replacement && !replacement.text };
    });

    const goes = (member: Member, i: number): boolean => Boolean(fates[i].isGone && !member.isNeeded);
    const isIdle = (member: Member): boolean => !(member.value || member.members || member.isNeeded);
    const isEmptied = members.some(goes) && members.every((member, i) => goes(member, i) || isIdle(member));
    if (isEmptied && parent !== catalogue.root) return { edits: [], isGone: true };
    // A translation's list keeps its length, with the source's text where it has none.
    const kept = !parent.isList
      ? 0
      : target === undefined
        ? members.findLastIndex((m, i) => !goes(m, i)) + 1
        : Infinity;
    const gone = new Set(members.filter((member, i) => i >= kept && goes(member, i)));
    const edits = fates.flatMap((fate, i) => (gone.has(members[i]) ? [] : fate.edits));
    return {
      edits: edits.concat(removals(file.text, members, gone, parent.hasCommas)),
      isEmpty: gone.size === members.length,
    };
  }

  return fateOf(catalogue.root, "");
}
