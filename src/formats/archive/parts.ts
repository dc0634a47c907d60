/** A document that is an archive, of which some members hold text. */
import { withoutControls } from "../../text/controls.ts";
import { type Format, Malformed, type Span } from "../format.ts";
import { type Texts, textsByKey } from "../units.ts";
import { type XmlElement, XmlFile } from "../xml.ts";
import { repacked, withContents } from "./repack.ts";
import { type Member, Zip } from "./zip.ts";

/** A member that has been read. */
export interface Part {
  spans(member: string): Span[];
  /** The very bytes that it was read from, if nothing changes. */
  spliced(texts: Texts, target: string | undefined, member: string): Uint8Array;
}

/** The members that hold text, in reading order, each with the way to read it. */
export type Contents = Map<Member, (bytes: Uint8Array) => Part>;

/** What Office wraps a file with a password in, and what its formats were before 2007. */
const COMPOUND_FILE = [0xd0, 0xcf, 0x11, 0xe0];

function within<Result>(zip: Zip, member: Member, use: (bytes: Uint8Array) => Result): Result {
  const bytes = zip.read(member);
  try {
    return use(bytes);
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    throw new Malformed(error.message, { line: 1, column: 1, ...error.place, member: withoutControls(member.name) });
  }
}

/** For the members that say what the others are. */
export function rootOf(zip: Zip, name: string): XmlElement | undefined {
  const member = zip.find(name);
  return member && within(zip, member, (bytes) => new XmlFile(bytes).root);
}

export const lacking = (name: string, kind: string): Malformed =>
  new Malformed(`is not ${kind}, since it has no ${withoutControls(name)}. Check its ending, or save it again.`);

/** One part is in memory at a time. */
export function archiveFormat(contentsOf: (zip: Zip) => Contents): Format {
  function open(file: Uint8Array): { zip: Zip; contents: Contents } {
    if (COMPOUND_FILE.every((byte, i) => file[i] === byte)) {
      throw new Malformed(
        "has a password, or is in a format of Office 2003. Save a copy in today's format, with no password.",
      );
    }
    const zip = new Zip(file);
    const contents = contentsOf(zip);
    zip.reserve([...contents.keys()]);
    return { zip, contents };
  }

  return {
    layout: "running",
    spans(file) {
      const { zip, contents } = open(file);
      return [...contents].flatMap(([member, read]) => within(zip, member, (bytes) => read(bytes).spans(member.name)));
    },
    splice(file, replacements, target) {
      const { zip, contents } = open(file);
      const texts = textsByKey(replacements);
      const changed = new Map<Member, Member>();
      for (const [member, read] of contents) {
        within(zip, member, (bytes) => {
          const spliced = read(bytes).spliced(texts, target, member.name);
          if (spliced !== bytes) changed.set(member, withContents(member, spliced));
        });
      }
      return changed.size === 0 ? file : repacked(zip, changed);
    },
  };
}
