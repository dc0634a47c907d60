/** The seam between files and translation. A format is two pure functions, so all of them run in a browser too. */
import { DragomanError } from "../base/errors.ts";
import type { Span as Stretch } from "../text/marked.ts";
import type { RichText } from "../text/rich.ts";

/** text[start .. end] becomes `text`. */
export interface Edit extends Stretch {
  readonly text: string;
}

/** What goes to a translator. */
export interface Passage {
  readonly text: RichText;
  /** Its one string is an ICU message. In `icu-literal`, as Flutter reads by default, an apostrophe quotes nothing. */
  readonly syntax?: "icu" | "icu-literal";
}

/** A stretch of a file that a reader would want translated. */
export interface Span extends Passage {
  /** Unique in its file. Where a format names its strings, the source's file and the target's give the same keys. */
  readonly key: string;
  /** From 1, in the file or in its `member`. */
  readonly line: number;
  /** Where its text does not show how many lines it runs over, as a sentence in several cues does not. */
  readonly lastLine?: number;
  /** The file inside an archive. */
  readonly member?: string;
  /** A plural form that the target needs and this file lacks. Its text is that of the nearest form. */
  readonly isDerived?: boolean;
  /** In a file that holds both languages: what it already has for the target, and whether that awaits a review. */
  readonly translation?: { readonly text: RichText; readonly isDraft: boolean };
}

export interface Replacement {
  readonly key: string;
  /** Without a text the string is left out, so that an app falls back. Running text keeps its source instead. */
  readonly text?: RichText;
  /** A person wrote it, so it is not marked for review. */
  readonly isReviewed?: boolean;
}

/** A named part of a file, with its name and its value: text[start .. end]. */
export interface Entry extends Stretch {
  /** The same in a source and in its translation. */
  readonly name: string;
  readonly members?: readonly Entry[];
  /** Its members go by their places. */
  readonly isList?: boolean;
  readonly hasCommas?: boolean;
  /** In a keyed file: it is there if the entry holds a span. */
  readonly value?: Passage;
  /** In a bilingual file: the keys of its spans, and where its source text stands, such as each <source>. */
  readonly keys?: readonly string[];
  readonly sources?: readonly Stretch[];
}

export interface Outline {
  readonly file: { readonly text: string; readonly lineEnd: string; edited(edits: readonly Edit[]): Uint8Array };
  readonly root: Entry;
}

/** Languages are BCP 47 tags. Bytes with no byte-order mark are UTF-8, unless the file itself says otherwise. */
export interface Format {
  /**
   * - `keyed`: one language's named strings, as in JSON.
   * - `bilingual`: named strings with their translations beside them, as in PO.
   * - `running`: prose, whose keys are only places.
   */
  readonly layout: "keyed" | "bilingual" | "running";
  /** In the file's order. Given a target, plurals have that language's forms. */
  spans(file: Uint8Array, target?: string): Span[];
  /** The file with those spans replaced, escaped for where they land. With none, and no target, the same bytes. */
  splice(file: Uint8Array, replacements: readonly Replacement[], target?: string, source?: string): Uint8Array;
  /** Those that a bilingual file names. */
  languages?(file: Uint8Array): { readonly source?: string; readonly target?: string };
  /** Where the words decide what makes a span, as in subtitles: the spans of a translation, cut as its source's are. */
  spansAlong?(translation: Uint8Array, source: Uint8Array): Span[];
  /** Where named entries stand, so that a translation can gain and lose some and keep all else that a person put there. */
  outline?(file: Uint8Array, target?: string): Outline;
}

/** A file that its format cannot read. The message is a predicate, for whoever knows what to call the file. */
export class Malformed extends DragomanError {
  constructor(
    fault: string,
    readonly place?: { readonly line: number; readonly column: number; readonly member?: string },
  ) {
    super(fault);
  }
}
