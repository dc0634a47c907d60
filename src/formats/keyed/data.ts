/** What JSON and YAML have in common: values that are no language, and a root that names the file's language. */
import { mayBeSame, nameOf, standardCode } from "../../languages/language.ts";
import type { RichText } from "../../text/rich.ts";
import { withBars } from "../bars.ts";
import type { TextFile } from "../edits.ts";
import { withEnclosing } from "../enclosing.ts";
import type { Catalogue, Member } from "./catalogue.ts";

/** A string that is copied. It is a span all the same, since a person may give it another value. */
export const verbatim = (written: string): RichText => [{ kind: "symbol", written }];

const RAILS_SETTING =
  /(^|\.)(date\.order\.\d|round_mode|storage_units\.units\.[a-z]b|i18n\.(plural|transliterate|dir).*)$/;
const STRFTIME = /%[-_0^:]?[a-zA-Z]/g;

function isPattern(text: string): boolean {
  const directives = text.match(STRFTIME) ?? [];
  if (directives.length > 1 && directives.some((directive) => /[YyBbHIM]/.test(directive))) return true;
  if (directives.length > 0) return !/\p{L}/u.test(text.replace(STRFTIME, ""));
  const words = text.length < 60 ? (text.match(/\p{L}+/gu) ?? []) : [];
  return words.length > 1 && /(\p{L})\1/u.test(text) && words.every((word) => /^(Do|([yYMdDEhHmsaAz])\2*)$/.test(word));
}

/** In a list's items these say which item it is, as in Hugo's `- id: home`. */
const IDENTIFIER = /(^|\.)\d+\.(id|key|slug|type|icon|href|url|link|src|image|path|color|value)$/;

/** `path` is the names that lead to it, with dots between them. */
export function readString(text: string, path: string, target?: string): RichText {
  if (text === "") return [];
  const isSetting =
    RAILS_SETTING.test(path) || /^(ltr|rtl)$/.test(text) || (IDENTIFIER.test(path) && !/^\p{Lu}|\s/u.test(text));
  return isSetting || isPattern(text) ? verbatim(text) : withEnclosing(withBars(text, target));
}

/** Many short words are codes too, so only the spelling that is standard counts: `nv`, but not `nav`. */
function namesLanguage({ name, members, isList }: Member): boolean {
  if (!members || isList || !/^[a-z]{2,3}([-_][A-Za-z\d]{2,8}){0,2}$/.test(name)) return false;
  const [language] = name.split(/[-_]/);
  const code = standardCode(language);
  return (
    (language.length === 2 || code === language) && nameOf(language) !== code && nameOf(name) !== standardCode(name)
  );
}

/** Codes that are as likely to be the name of a section. */
const mayBeWord = (name: string): boolean => /^(a[mns]|be|h[ei]|i[dost]|lg|my|no|o[rs]|s[mo]|to|[a-z]{3})$/.test(name);

/** Rails puts a file's strings under the name of their language, which is no part of their keys. */
export function dataCatalogue(file: TextFile, root: Member): Catalogue {
  const { members = [] } = root;
  const plurals = { hasNamedPlurals: true, keepsZero: true };
  if (members.length === 0 || !members.every(namesLanguage)) return { file, root, ...plurals };
  if (members.length > 1) {
    if (members.every(({ name }) => mayBeWord(name))) return { file, root, ...plurals };
    const names = members.slice(0, 5).map(({ name }) => name);
    throw file.malformed(
      `holds several languages (${names.join(", ")}). Give each a file of its own.`,
      members[1].start,
    );
  }
  const [{ name, rename }] = members;
  const relabel: Catalogue["relabel"] = ({ source, target }) => {
    const isLanguage = !mayBeWord(name) || mayBeSame(name, source);
    return rename && isLanguage && standardCode(name) !== standardCode(target) ? [rename(target)] : [];
  };
  return { file, root: members[0], ...plurals, relabel };
}
