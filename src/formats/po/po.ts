/** gettext's catalogues and templates. Translations go into `msgstr`, and a machine's are flagged `fuzzy`. */
import { baseLanguage, mayBeSame } from "../../languages/language.ts";
import { type RichText, writeRich } from "../../text/rich.ts";
import { type Edit, TextFile } from "../edits.ts";
import { withEnclosing } from "../enclosing.ts";
import type { Format, Outline, Replacement, Span } from "../format.ts";
import { uniqueKeys } from "../keys.ts";
import { type PluralForm, wordingsOf } from "../plurals.ts";
import { withArguments, writingArguments } from "../printf.ts";
import { type Entry, entriesOf, flagsOf, statement } from "./entries.ts";
import { fieldOf, isHeader, withFields, withFuzzy } from "./header.ts";
import { formsUnder, pluralRuleFor } from "./plural-rules.ts";

const CHARSET = /^"Content-Type:[^"\n]*charset=(?!CHARSET)([\w.:-]+)/im;
const UTF_8 = { "Content-Type": "text/plain; charset=UTF-8" };
const CAN_NUMBER = /^(c|objc|php|java-printf|javascript|perl|awk|ruby)-format$/;
/** Outside the languages whose placeholders are codes already. */
const PLACEHOLDER =
  /(%\(\w+\)[sd]|(?<!\d)%(?:\d\$)?(?:l{0,2}[diu]|[sn1])\b|%\w+%|[%$]?\{\{? ?\w*(?::[^{}]{0,20})? ?\}\}?|@count)/;
const FORMS_OF_ENGLISH = formsUnder(pluralRuleFor("en")) as PluralForm[];

const languageIn = (header: Entry | undefined, field: string): string | undefined =>
  fieldOf(header, field)
    ?.replace(/@latin$/, "-Latn")
    .replace(/[.@].*|^LANGUAGE$/, "") || undefined;

class PoFile extends TextFile {
  readonly header?: Entry;
  readonly messages: readonly { readonly entry: Entry; readonly name: string; readonly keys: readonly string[] }[];
  /** Its translations are in another language than the target. */
  readonly isForeign: boolean;
  /** Its msgid may be only a key, with the English text as its translation. */
  readonly holdsSource: boolean;
  readonly rule?: string;
  readonly forms: readonly PluralForm[];

  constructor(bytes: Uint8Array, target?: string) {
    const charset = CHARSET.exec(new TextDecoder().decode(bytes.subarray(0, 20_000)))?.[1];
    super(bytes, /ascii/i.test(charset ?? "") ? undefined : charset);
    const entries = entriesOf(this);
    this.header = entries.find(isHeader);
    const language = languageIn(this.header, "Language");
    this.isForeign = Boolean(target && language && !mayBeSame(language, target));
    this.holdsSource = this.isForeign && baseLanguage(language ?? "") === "en";

    // A template may carry English's rule. People's translations, though, were written for the file's own.
    const own = fieldOf(this.header, "Plural-Forms");
    const isBegun = Boolean(language) || entries.some(({ plural, strings }) => plural && strings[0].text !== "");
    this.rule = target === undefined || (isBegun && !this.isForeign && formsUnder(own)) ? own : pluralRuleFor(target);
    this.forms = formsUnder(this.rule) ?? FORMS_OF_ENGLISH;

    const unique = uniqueKeys();
    this.messages = entries
      .filter((entry) => !isHeader(entry))
      .map((entry) => {
        const key = unique((entry.context ? `${entry.context.text}|` : "") + entry.id.text);
        const count = target === undefined ? entry.strings.length : this.forms.length;
        return {
          entry,
          name: key,
          keys: entry.plural ? Array.from({ length: count }, (_, i) => unique(`${key}[${i}]`)) : [key],
        };
      });
  }

  /** What it has for the target. */
  present(entry: Entry, form: number): string {
    return this.isForeign ? "" : (entry.strings[form]?.text ?? "");
  }
}

function richText(text: string, entry: Entry): RichText {
  const flags = flagsOf(entry);
  const canNumber = flags.some((flag) => CAN_NUMBER.test(flag));
  return canNumber || flags.includes("python-format") ? withArguments([text], canNumber) : withEnclosing([text]);
}

function spans(bytes: Uint8Array, target?: string): Span[] {
  const file = new PoFile(bytes, target);
  return file.messages.flatMap(({ entry, keys }) => {
    const [one, other] = [entry.id, entry.plural].map((field, i) =>
      richText((file.holdsSource && entry.strings[i]?.text) || (field?.text ?? ""), entry),
    );
    const forms = keys.map((_, i) => file.forms[i] ?? FORMS_OF_ENGLISH[1]);
    const texts =
      entry.plural && target !== undefined
        ? wordingsOf(new Map(Object.entries({ one, other })), forms, PLACEHOLDER)
        : forms.map(({ category }) => (entry.plural && category === "other" ? other : one));
    const isDraft = flagsOf(entry).includes("fuzzy");
    return keys.map((key, i): Span => {
      const present = file.present(entry, i);
      return {
        ...{ key, line: file.placeOf(entry.id.start).line, text: texts[i] },
        ...(i >= entry.strings.length && { isDerived: true }),
        ...(present !== "" && { translation: { text: richText(present, entry), isDraft } }),
      };
    });
  });
}

function editsOf(file: PoFile, entry: Entry, replacements: readonly (Replacement | undefined)[]): Edit[] {
  const { strings, plural } = entry;
  const texts = replacements.map((replacement, i) =>
    replacement ? writeRich(writingArguments(replacement.text ?? [])) : file.present(entry, i),
  );
  const changed = replacements.filter((_, i) => texts[i] !== file.present(entry, i));
  const isSame = texts.length === strings.length && texts.every((text, i) => text === strings[i].text);
  if (isSame && changed.length === 0) return [];
  const written = texts.map((text, i) =>
    text === strings[i]?.text
      ? file.text.slice(strings[i].start, strings[i].end)
      : statement(plural ? `msgstr[${i}]` : "msgstr", text, file.lineEnd),
  );
  // gettext would show a missing form as nothing at all, but it passes over a fuzzy entry.
  const isSettled = replacements.every((each, i) => texts[i] !== "" && (each?.isReviewed || !changed.includes(each)));
  const staysFuzzy = flagsOf(entry).includes("fuzzy") && !replacements.every((each) => each?.isReviewed);
  const isFuzzy = texts.some(Boolean) && (!isSettled || staysFuzzy);
  const edit = { start: strings[0].start, end: strings[strings.length - 1].end, text: written.join(file.lineEnd) };
  return [...withFuzzy(file, entry, isFuzzy), edit];
}

function splice(bytes: Uint8Array, replacements: readonly Replacement[], target?: string): Uint8Array {
  const file = new PoFile(bytes, target);
  const byKey = new Map(replacements.map((replacement) => [replacement.key, replacement]));
  const edits = file.messages.flatMap(({ entry, keys }) =>
    editsOf(
      file,
      entry,
      keys.map((key) => byKey.get(key)),
    ),
  );

  const { header } = file;
  const fields = target === undefined ? {} : fieldsFor(file, target);
  const unflagged = header && target !== undefined ? withFuzzy(file, header, false) : [];
  const isSet = ([name, value]: string[]): boolean => fieldOf(header, name) === value;
  if (edits.length + unflagged.length === 0 && Object.entries(fields).every(isSet)) return bytes;
  return file.edited([...unflagged, ...withFields(file, header, { ...fields, ...UTF_8 }), ...edits]);
}

function fieldsFor({ header, isForeign, rule = "" }: PoFile, target: string): Record<string, string> {
  const own = fieldOf(header, "Language");
  return {
    Language: own && /^[a-z]/.test(own) && !isForeign ? own : target.replaceAll("-", "_"),
    "Plural-Forms": rule,
    ...(!header && { "MIME-Version": "1.0", "Content-Transfer-Encoding": "8bit" }),
  };
}

function outline(bytes: Uint8Array, target?: string): Outline {
  const file = new PoFile(bytes, target);
  const members = file.messages.map(({ entry: { start, end, id, plural }, name, keys }) => ({
    ...{ name, start, end, keys },
    sources: [{ start: id.start, end: (plural ?? id).end }],
  }));
  return { file, root: { name: "", start: 0, end: file.text.length, members } };
}

function languages(bytes: Uint8Array): { source?: string; target?: string } {
  const { header } = new PoFile(bytes);
  return { source: languageIn(header, "X-Source-Language"), target: languageIn(header, "Language") };
}

export const po: Format = { layout: "bilingual", spans, splice, outline, languages };
