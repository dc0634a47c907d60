/** Brings the entries that a translation lacks into it, laid out as it is, and leaves all else where a person put it. */
import { groupBy } from "../base/lists.ts";
import type { Edit, Entry, Outline } from "../formats/format.ts";
import { indentAt, removals } from "../formats/keyed/layout.ts";
import type { Span as Stretch } from "../text/marked.ts";

interface Rules {
  readonly shortensLists?: boolean;
  /** Its source text is to be that of the fresh file. */
  readonly isReworded?: (entry: Entry) => boolean;
  readonly isGone?: (entry: Entry) => boolean;
}

/** Notes for translators, which many translations do without. */
const OPTIONAL = /^(@|\$schema$|description$)/;
const COMMENT_AFTER = /([ \t]*,)?[ \t]*(?:(?:\/\/|#).*|\/\*.*\*\/|<!--.*-->)(?=[\r\n]|$)/y;
const isBare = ({ value, members, keys }: Entry): boolean => !(value || members || keys);

/** Without the line end that some entries take in. */
function endOf({ start, end }: Stretch, text: string): number {
  while (end > start && "\r\n".includes(text[end - 1])) end--;
  return end;
}

function startOfSpace(text: string, offset: number): number {
  while (offset > 0 && /\s/.test(text[offset - 1])) offset--;
  return offset;
}

export function graft(old: Outline, fresh: Outline, rules: Rules): Uint8Array {
  const [{ text, lineEnd }, from] = [old.file, fresh.file.text];
  const edits: Edit[] = [];

  /** Text of the fresh file that stood at the depth of `model`, for the depth of `place`. */
  function moved(written: string, model: Stretch, place: Stretch): string {
    const [was, is] = [indentAt(from, model.start), indentAt(text, place.start)].map((each) =>
      each?.replaceAll("-", " "),
    );
    const lines = written.split(/\r\n?|\n/);
    if (was === undefined || is === undefined || was === is) return lines.join(lineEnd);
    const scale = was.length > 0 && is.length > 0 && text[place.start] === '"' ? is.length / was.length : undefined;
    const indented = (line: string): string => {
      const depth = line.search(/[^ \t]|$/);
      if (scale) return is[0].repeat(Math.round(depth * scale)) + line.slice(depth);
      return line.startsWith(was) ? is + line.slice(was.length) : line;
    };
    return lines.map((line, i) => (i === 0 ? line : indented(line))).join(lineEnd);
  }

  function replace(place: Stretch, model: Stretch): void {
    const written = moved(from.slice(model.start, endOf(model, from)), model, place);
    edits.push({ start: place.start, end: endOf(place, text), text: written });
  }

  /** A fresh entry, after the blank lines and comments that stand above it. */
  function leadingIn(entry: Entry, before: Entry | undefined, place: Entry): string {
    const own = from.slice(entry.start, endOf(entry, from));
    const indent = indentAt(text, place.start);
    if (indent === undefined) return ` ${moved(own, entry, place)}`;
    const gap = from.slice(before ? endOf(before, from) : startOfSpace(from, entry.start), entry.start);
    const above = /[\r\n].*/s.exec(gap)?.[0];
    return above === undefined ? lineEnd + indent + moved(own, entry, place) : moved(above + own, entry, place);
  }

  function addAfter(place: Entry, added: readonly string[], hasCommas: boolean): void {
    const [end, comma] = [endOf(place, text), hasCommas ? "," : ""];
    COMMENT_AFTER.lastIndex = end;
    const [comment = "", ownComma] = COMMENT_AFTER.exec(text) ?? [];
    if (!ownComma) edits.push({ start: end, end, text: comma });
    edits.push({
      start: end + comment.length,
      end: end + comment.length,
      text: added.join(comma) + (ownComma ? comma : ""),
    });
  }

  function reword(entry: Entry, model: Entry): void {
    const [olds = [], news = []] = [entry.sources, model.sources];
    if (olds.length !== news.length || olds.length === 0) replace(entry, model);
    else for (const [i, place] of olds.entries()) replace(place, news[i]);
  }

  function visit(parent: Entry, model: Entry): void {
    const [members, models] = [parent.members ?? [], model.members ?? []];
    const names = new Set([...members, ...models].map(({ name }) => name));
    const isStrayNote = (entry: Entry): boolean =>
      isBare(entry) && /^@[^@]/.test(entry.name) && !names.has(entry.name.slice(1));
    const gone = new Set(members.filter((entry) => rules.isGone?.(entry) || (parent.hasCommas && isStrayNote(entry))));
    const staying = members.filter((entry) => !gone.has(entry));
    const isTooLong = parent.isList && rules.shortensLists && members.length > models.length;
    if (isTooLong || (members.length === 0 && models.length > 0)) {
      replace(parent, model);
      return;
    }
    if (parent.hasCommas) edits.push(...removals(text, members, gone, true));
    else
      for (const entry of gone)
        edits.push({ start: startOfSpace(text, entry.start), end: endOf(entry, text), text: "" });

    const waiting = groupBy(members, ({ name }) => name);
    const hasNotes = members.some(({ name }) => /^@[^@]/.test(name));
    const additions = new Map<Entry | undefined, string[]>();
    let [place, lastAdded]: [Entry | undefined, string | undefined] = [undefined, undefined];
    for (const [i, wanted] of models.entries()) {
      const entry = waiting.get(wanted.name)?.shift();
      if (entry && !gone.has(entry)) {
        place = entry;
        // Chrome's message is broken without the placeholders that it names.
        if (isBare(entry) && entry.name === "placeholders" && differ(entry, wanted)) replace(entry, wanted);
        else if (rules.isReworded?.(entry)) reword(entry, wanted);
        else if (wanted.members && !entry.value) visit(entry, wanted);
      } else if (
        !entry &&
        (!isBare(wanted) || !OPTIONAL.test(wanted.name) || (hasNotes && wanted.name === `@${lastAdded}`))
      ) {
        if (!additions.has(place)) additions.set(place, []);
        additions.get(place)?.push(leadingIn(wanted, models[i - 1], place ?? members[0]));
        lastAdded = wanted.name;
      }
    }
    for (const [after, added] of additions) {
      if (after) addAfter(after, added, parent.hasCommas ?? false);
      else addFirst(staying[0] ?? members[0], added, parent.hasCommas ?? false);
    }
  }

  function differ(entry: Entry, model: Entry): boolean {
    return (
      text.slice(entry.start, entry.end).replace(/\s/g, "") !== from.slice(model.start, model.end).replace(/\s/g, "")
    );
  }

  /** A comment above the first entry may be its own or the file's. Either way it stays where it is. */
  function addFirst(first: Entry, added: readonly string[], hasCommas: boolean): void {
    const start = startOfSpace(text, first.start);
    const lineBefore = text.slice(text.lastIndexOf("\n", start - 1) + 1, start);
    const isCommented =
      start > 0 && !/\n\s*\n/.test(text.slice(start, first.start)) && /^\s*(#|\/\/)|(\*\/|-->)$/.test(lineBefore);
    if (isCommented) {
      addAfter(first, added, hasCommas);
      return;
    }
    const comma = hasCommas ? "," : "";
    const gap = text.slice(start, first.start);
    const indent = indentAt(text, first.start);
    const between =
      indent === undefined ? gap : start === 0 || indent.includes("-") ? lineEnd + indent.replaceAll("-", " ") : gap;
    edits.push({ start: first.start, end: first.start, text: added.join(comma).trimStart() + comma + between });
  }

  visit(old.root, fresh.root);
  return old.file.edited(edits);
}
