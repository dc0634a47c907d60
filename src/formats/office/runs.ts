/** An editor cuts a sentence into runs wherever it was touched. These steps leave only the cuts that a reader can see. */
import { hasLetter, JOINING } from "../../text/letters.ts";
import { endsOrdinal, withFormulas } from "../formulas.ts";
import { contentOf, type Inline, type Kept, type Look } from "./inline.ts";

/** A longer stretch above or below the line is a remark, and is translated. */
const LONGEST_SCRIPT = 12;
const [FIRST_LETTERS, LAST_LETTERS] = [new RegExp(`^${JOINING}{1,40}`, "u"), new RegExp(`${JOINING}+$`, "u")];

function merged(inlines: readonly Inline[]): Inline[] {
  const done: Inline[] = [];
  let unseen: Kept["content"][number][] = [];
  for (const inline of inlines) {
    const last = done.at(-1);
    if (inline.words === "") continue;
    if (inline.kind === "unseen") {
      // No word may come between the pieces of a field's code.
      if (last?.kind !== "unseen") {
        unseen = [];
        done.push({ kind: "unseen", content: unseen });
      }
      for (const each of inline.content) unseen.push(each);
    } else if (last?.words && inline.words && last.look.key === inline.look.key) {
      done[done.length - 1] = { ...last, words: last.words + inline.words };
    } else done.push(inline);
  }
  return done;
}

/** Words that their look keeps from being translated. The spaces round them stay words. */
function setApart(inline: Inline, isTyped: boolean): Inline[] {
  if (inline.kind || !inline.look.role || (inline.look.role === "typewriter" && isTyped)) return [inline];
  const { look, words } = inline;
  if (look.role === "hidden") return [{ kind: "unseen", content: [inline] }];
  const text = words.trim();
  const isScript = look.role === "raised" || look.role === "lowered";
  if (text === "" || (isScript && text.length > LONGEST_SCRIPT)) return [inline];
  const script = isScript ? { isLowered: look.role === "lowered", text } : undefined;
  const start = words.indexOf(text);
  return [
    { look, words: words.slice(0, start) },
    {
      kind: look.role === "code" || look.role === "typewriter" ? "name" : "symbol",
      script,
      content: [{ look, words: text }],
    },
    { look, words: words.slice(start + text.length) },
  ];
}

function withPlainOrdinals(inlines: readonly Inline[]): Inline[] {
  return inlines.map((inline, i) => {
    const before = inlines[i - 1];
    if (inline.kind || inline.look.role !== "raised" || !before || before.kind) return inline;
    return endsOrdinal(before.words, inline.words.trimEnd()) ? { ...inline, look: before.look } : inline;
  });
}

/** A lone space looks like what is before it, and so does a comma or a stop that has more of a look than that. */
function withPlainSpaces(inlines: readonly Inline[]): Inline[] {
  return inlines.map((inline, i) => {
    if (inline.kind || !/^( |[,.;] ?)$/.test(inline.words)) return inline;
    const neighbour = [inlines[i - 1], inlines[i + 1]].find((each) => each?.words);
    if (!neighbour || neighbour.kind) return inline;
    const { words, look } = inline;
    return words === " " || neighbour.look.key.length < look.key.length ? { words, look: neighbour.look } : inline;
  });
}

/** A translation has no place for half a word, so a word with two looks takes the less plain, or the longer. */
export function withWholeWords(inlines: readonly Inline[], isPlain: (look: Look) => boolean): Inline[] {
  const done: Inline[] = [];
  for (const right of inlines) {
    const left = done.at(-1);
    const end = left?.words && LAST_LETTERS.exec(left.words.slice(-40))?.[0];
    const start = right.words && FIRST_LETTERS.exec(right.words)?.[0];
    if (!left || left.kind || right.kind || !end || !start) done.push(right);
    else if (isPlain(right.look) || (!isPlain(left.look) && end.length >= start.length)) {
      done[done.length - 1] = { ...left, words: left.words + start };
      if (start !== right.words) done.push({ ...right, words: right.words.slice(start.length) });
    } else {
      done.pop();
      if (end !== left.words) done.push({ ...left, words: left.words.slice(0, -end.length) });
      done.push({ ...right, words: end + right.words });
    }
  }
  return merged(done);
}

/** The ends of a range that is empty, crosses another, or leaves the paragraph, stay where they are and hold no words. */
function nested(inlines: readonly Inline[]): Inline[] {
  const paired = new Set<Inline>();
  const open: Kept[] = [];
  const depths = new Map<unknown, number>();
  /** How many of those that are open have something in them that is seen. */
  let filled = 0;
  for (const inline of inlines) {
    if (inline.kind === "open") depths.set(inline.pair, open.push(inline) - 1);
    else if (inline.kind !== "close" && inline.kind !== "unseen") filled = open.length;
    if (inline.kind !== "close") continue;
    const depth = depths.get(inline.pair) ?? -1;
    const start = open[depth];
    if (!start || start.pair !== inline.pair || (inline.isLoose && depth < open.length - 1)) continue;
    if (!inline.isLoose || depth < filled) paired.add(start).add(inline);
    open.length = depth;
    filled = Math.min(filled, depth);
  }
  return inlines.map((inline) =>
    (inline.kind === "open" || inline.kind === "close") && !paired.has(inline) ? { ...inline, kind: "unseen" } : inline,
  );
}

export function asRead(inlines: readonly Inline[]): Inline[] {
  const isTyped = inlines.every((each) => each.kind || each.look.role || !hasLetter(each.words));
  const runs = withPlainOrdinals(merged(nested(inlines))).flatMap((inline) => setApart(inline, isTyped));
  const pieces = merged(withPlainSpaces(merged(runs)));
  return withFormulas<Inline>(
    pieces,
    (piece, start, end) => (piece.kind ? piece : { ...piece, words: piece.words.slice(start, end) }),
    (formula) => ({ kind: "name", content: contentOf(formula) }),
  );
}
