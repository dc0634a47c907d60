/** What the reader of a keyed format makes of a file: a tree of named strings that know where they stand. */
import type { Languages } from "../../languages/language.ts";
import type { Span as Stretch } from "../../text/marked.ts";
import type { RichText } from "../../text/rich.ts";
import type { Edit, TextFile } from "../edits.ts";
import type { Passage } from "../format.ts";

export const MOST_DEPTH = 200;

export interface Value extends Passage {
  /** Where one string holds a plural's forms: the text with that language's. */
  textFor?(target: string): RichText;
  /** Puts another text in its place. */
  write(text: RichText): Edit;
}

/** Its stretch takes in its name. With neither a value nor members, it is only copied. */
export interface Member extends Stretch {
  readonly name: string;
  readonly rename?: (name: string) => Edit;
  readonly value?: Value;
  readonly members?: readonly Member[];
  /** Its members go by their places, so none can be left out alone. */
  readonly isList?: boolean;
  readonly hasCommas?: boolean;
  /** Its members are plural forms, whichever it has. */
  readonly isPlural?: boolean;
  /** The file would break without it, as without a YAML anchor. */
  readonly isNeeded?: boolean;
  /** It has no place in a translation's file. */
  readonly isSourceOnly?: boolean;
}

export interface Catalogue {
  readonly file: TextFile;
  readonly root: Member;
  /** Whether names may say that they are plural forms: `file_one`, or `one` within `file`. */
  readonly hasNamedPlurals?: boolean;
  /** Whether a `zero` form is shown for 0 in every language. */
  readonly keepsZero?: boolean;
  /** Makes the file say which language it is in. `isEmpty`: the root has no members left. */
  relabel?(languages: Languages, isEmpty: boolean): Edit[];
}
