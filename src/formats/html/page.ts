/** The passages of a page, and how their translations are written into it. */
import { decodeHTML } from "entities/decode";
import { escapeText as escapeHtml } from "entities/escape";
import { counted } from "../../base/wording.ts";
import type { Span as Stretch } from "../../text/marked.ts";
import { type Code, type RichText, tidy } from "../../text/rich.ts";
import { initialOf, isInitial, isOneLetter } from "../drop-cap.ts";
import type { Edit } from "../edits.ts";
import { isProse } from "../prose.ts";
import { type Copy, inFileOrder, type Unit } from "../units.ts";
import { escapeText as escapeXml } from "../xml-escapes.ts";
import { attributeUnits, languageEdits } from "./attributes.ts";
import { choiceUnits, controlsInSentences } from "./controls.ts";
import { cutAtLabels } from "./labels.ts";
import { type Inline, linesOf } from "./lines.ts";
import { htmlTokens, withVoidTags } from "./parse-html.ts";
import { type Element, MOST_HTML_CHARACTERS, refuse, type Token } from "./tokens.ts";
import { isDropCap, Wishes } from "./wishes.ts";

const XHTML = /^\s*<\?xml|xmlns=["']http:\/\/www\.w3\.org\/1999\/xhtml/;
/** A run of white space other than one space, what may be a character reference, or what would be written as one. */
const SPELT = /[ \t\n\r\f]{2,}|[\t\n\r\f]|&#?\w{1,32};?|[<>&\u00a0]/g;

export class Page {
  readonly lines: readonly Unit[];
  /** Plain strings that may lie within a line's markup: attributes, and a list's choices. */
  readonly asides: readonly Unit[];
  /** Where the codes stand that are markup. */
  readonly places = new Map<Code, Stretch>();
  readonly escape: (words: string) => string;
  /** The end tags of drop caps, by where their start tags stand. */
  private readonly dropCaps = new Map<number | undefined, string>();
  private readonly elements: readonly Element[];
  private readonly wishes: Wishes;

  /** `language` is the one that it is translated from, if that is known. A worker goes without the parser for XHTML. */
  constructor(
    readonly source: string,
    language?: string,
    xhtmlTokens?: (source: string) => Token[] | undefined,
  ) {
    if (source.length > MOST_HTML_CHARACTERS)
      refuse(`is HTML of more than ${counted(MOST_HTML_CHARACTERS, "character")}`);
    // Many a page calls itself XHTML and is not, which a browser forgives.
    const isXhtml = XHTML.test(source);
    const tokens = (isXhtml && xhtmlTokens?.(source)) || htmlTokens(isXhtml ? withVoidTags(source) : source);
    this.escape = isXhtml ? escapeXml : escapeHtml;
    this.wishes = new Wishes(tokens, language);
    this.elements = tokens.flatMap(({ kind, element }) => ((kind === "start" || kind === "empty") && element) || []);
    const controls = controlsInSentences(source, tokens, this.wishes);
    this.asides = this.elements
      .flatMap((element) => attributeUnits(source, element, this.wishes))
      .concat(choiceUnits(source, tokens, controls, this.wishes))
      .sort(inFileOrder);
    this.lines = linesOf(source, tokens, this.wishes, controls)
      .flatMap(cutAtLabels)
      .filter((line) => isProse(decodeHTML(line.map(({ words = "" }) => words).join(""))))
      .map((line) => this.unitOf(this.withLooseDropCap(line)));
  }

  get units(): Unit[] {
    return [...this.lines, ...this.asides].sort(inFileOrder);
  }

  languageEdits(target: string | undefined): Edit[] {
    return target ? languageEdits(this.source, this.elements, this.wishes, target) : [];
  }

  /** `placeOf` finds a code in the source, from where it is copied with its asides translated. */
  write(text: RichText, copy: Copy, placeOf = (code: Code): Stretch | undefined => this.places.get(code)): string {
    let [written, endTag] = ["", ""];
    for (const part of tidy(text)) {
      if (typeof part === "string") {
        const initial = endTag && initialOf(part);
        written += this.escape(initial) + endTag + this.escape(part.slice(initial.length));
        endTag = "";
      } else if (part.kind === "spelling" && endTag && part.reads?.trim()) {
        written += part.written;
        if (isOneLetter(part.reads)) [written, endTag] = [written + endTag, ""];
      } else {
        const place = placeOf(part);
        written += endTag + (place ? copy(place) : part.written);
        endTag = (part.kind === "unseen" && this.dropCaps.get(place?.start)) || "";
      }
    }
    return written + endTag;
  }

  /** Only the start tag of a drop cap goes to the translator. `write` ends it after the letter that then follows. */
  private withLooseDropCap(line: readonly Inline[]): readonly Inline[] {
    const at = line.findIndex(({ words }) => words?.trim());
    const [open, letter, close, rest] = [line[at - 1], line[at], line[at + 1], line[at + 2]];
    if (open?.kind !== "open" || close?.kind !== "close" || !rest || !open.element || open.element !== close.element)
      return line;
    const words = decodeHTML(letter.words ?? "");
    if (!isInitial(words, decodeHTML(rest.words ?? "")) && !(isOneLetter(words) && isDropCap(open.element)))
      return line;
    this.dropCaps.set(open.start, this.source.slice(close.start, close.end));
    return line.toSpliced(at - 1, 3, { ...open, kind: "unseen" }, letter);
  }

  private unitOf(line: readonly Inline[]): Unit {
    const [first, last] = [line[0], line[line.length - 1]];
    const start = first.start + (/^[ \t\n\r\f]*/.exec(first.words ?? "")?.[0].length ?? 0);
    let { end } = last;
    while (last.words && /[ \t\n\r\f]/.test(this.source[end - 1])) end--;
    const text = tidy(
      line.flatMap((inline) =>
        inline.kind
          ? [this.codeOf(inline, inline.kind)]
          : spelt(this.source.slice(Math.max(inline.start, start), Math.min(inline.end, end))),
      ),
    );
    return { start, end, text, write: (translation, copy) => this.write(translation, copy, this.finderIn(text)) };
  }

  private codeOf({ start, end, element, reads }: Inline, kind: Code["kind"]): Code {
    const written = this.source.slice(start, end);
    if (reads) return { kind, written, reads };
    const isTag = kind === "open" || kind === "close";
    const code: Code = isTag ? { kind, written, element: element?.start } : { kind, written, keeps: "nesting" };
    this.places.set(code, { start, end });
    return code;
  }

  /** Codes that have been to a worker are copies, so they are known by what they say. */
  private finderIn(text: RichText): (code: Code) => Stretch | undefined {
    const waiting = new Map<string, Stretch[]>();
    for (const part of text.toReversed()) {
      const place = typeof part !== "string" && this.places.get(part);
      if (place && !waiting.get(part.written)?.push(place)) waiting.set(part.written, [place]);
    }
    return ({ written }) => waiting.get(written)?.pop();
  }
}

/** Words as a reader sees them, with a note of how each character was written if that is another way. */
function spelt(written: string): RichText {
  const parts: (string | Code)[] = [];
  let taken = 0;
  for (const { index, 0: spelling } of written.matchAll(SPELT)) {
    const reads = /^[ \t\n\r\f]/.test(spelling) ? " " : decodeHTML(spelling);
    // Before another word, a bare "<" could open a tag.
    parts.push(written.slice(taken, index), { kind: "spelling", written: spelling === "<" ? "&lt;" : spelling, reads });
    taken = index + spelling.length;
  }
  return [...parts, written.slice(taken)];
}
