/** Vue, Symfony, Laravel and Polyglot write a plural as one string, with bars between its forms. */
import { type Code, type RichText, tidy } from "../text/rich.ts";
import { type PluralForm, wordingsOf } from "./plurals.ts";
import { formsUnder, pluralRuleFor } from "./po/plural-rules.ts";

const BAR = /( \| | ?\|\|\|\| ?|(?<=[^\s|])\|(?=[^\s|]))/;
/** The numbers that a form is for, as Symfony and Laravel state them: {0}, [2,*] or ]1,Inf[. */
const RANGE = /^\s?(?:\{\d+(?:, ?\d+)*\}|[[\]] ?(?:-Inf|\*|-?\d+) ?, ?(?:\+?Inf|\*|-?\d+) ?[[\]])\s*/;
const PLACEHOLDER = /(\{\{ ?\w{1,80} ?\}\}|%?\{\w{1,80}\}|%\w{1,80}%|(?<![\w:]):[a-z]\w{1,80})/;
/** Vue picks a form by how many there are. The others go by the target language's rule, and write these. */
const NOT_VUE = /\{\{|%\{smart_count|%\w+%|(?<![\w:]):[a-z]\w/;
const VUE_FORMS: readonly PluralForm[] = [
  { category: "zero", numbers: [0] },
  { category: "one", numbers: [1] },
  { category: "other", numbers: [5] },
];

/** To the pipeline a line break, so each form is a sentence of its own. */
const parting = (written: string): Code => ({ kind: "spelling", written, reads: "\n" });

/** Vue's "{0} cats" starts with a placeholder, which is the same in every form. */
function haveRanges(forms: readonly string[]): boolean {
  const ranges = forms.map((form) => RANGE.exec(form)?.[0].trim());
  return ranges.some((range) => range && range[0] !== "{") || new Set(ranges.filter(Boolean)).size > 1;
}

/** Unlike the two halves of a title, they have a placeholder, and words that start alike. */
function arePluralForms(forms: readonly string[]): boolean {
  const [one, other] = forms.slice(-2);
  const stems = (form: string): string[] =>
    form
      .split(PLACEHOLDER)
      .flatMap((piece, i) => (i % 2 === 0 ? (piece.toLowerCase().match(/(?<!\p{L})\p{L}{2}/gu) ?? []) : []));
  const own = new Set(stems(one));
  return forms.length <= 3 && PLACEHOLDER.test(other) && stems(other).some((stem) => own.has(stem));
}

/** Given a target, each form has a count that suits it, and there are as many as the app will look for. */
export function withBars(text: string, target?: string): RichText {
  const pieces = text.split(BAR);
  const [forms, bars] = [0, 1].map((parity) => pieces.filter((_, i) => i % 2 === parity));
  const ranges = forms.map(haveRanges(forms) ? (form) => RANGE.exec(form)?.[0] ?? "" : () => "");
  const words = forms.map((form, i) => form.slice(ranges[i].length));
  if (bars.length === 0 || words.some((form) => /[{<[(][^{<[(}>\])]*$/.test(form))) return [text];

  if (target === undefined || ranges.some(Boolean) || !arePluralForms(forms)) {
    const partings = forms.map((_, i) => (bars[i - 1] ?? "") + ranges[i]);
    return tidy(words.flatMap((form, i) => (partings[i] === "" ? [form] : [parting(partings[i]), form])));
  }
  const stated = VUE_FORMS.slice(-forms.length);
  const wanted = (forms.length === 2 && NOT_VUE.test(forms[1]) && formsUnder(pluralRuleFor(target))) || stated;
  const source = new Map(stated.map(({ category }, i) => [category, [forms[i]]]));
  return wordingsOf(source, wanted, PLACEHOLDER).flatMap((form, i) =>
    i === 0 ? form : [parting(bars[i - 1] ?? bars[0]), ...form],
  );
}
