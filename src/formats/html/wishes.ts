/** Which of a page's elements are to be translated: by their kind, their language, and what they ask for. */
import { baseLanguage } from "../../languages/language.ts";
import { attributeOf, type Element, type Token } from "./tokens.ts";

const CODE = new Set("code kbd samp var tt pre listing sub sup rt rp".split(" "));
/** What these hold is not parsed as HTML, so not even translate="yes" can reach it. */
const RAW_TEXT = new Set("script style textarea xmp iframe noembed noframes plaintext".split(" "));
const ICON_FONT = /(^|\s)((google-)?material-(icons|symbols)|google-symbols|(mat|md|v|q)-icon(\s|$))/;

export const isOpaque = ({ name, isForeign }: Element): boolean => isForeign || RAW_TEXT.has(name);

/** Its text is the name of a picture in an icon font. */
export function isIcon(element: Element): boolean {
  const classes = attributeOf(element, "class") ?? "";
  if (ICON_FONT.test(classes) || /^(mat|md|mwc|v|q)-icon$/.test(element.name)) return true;
  return attributeOf(element, "aria-hidden") === "true" && /(^|[\s_-])icons?(\s|$)/.test(classes);
}

/** If it is empty, a style sheet draws a picture in it. */
export const mayBeIcon = (element: Element | undefined): boolean =>
  element !== undefined &&
  (isIcon(element) || /(^|\s)(fa[bsrl]?|bi|mdi)([\s-]|$)|icon/.test(attributeOf(element, "class") ?? ""));

/** What EPUB, ARIA or a publisher's class says that an element is. */
const rolesOf = (element: Element): string =>
  ["epub:type", "role", "class"].map((name) => attributeOf(element, name) ?? "").join(" ");

/** It tells where a page of the printed book began, which may be in the middle of a word. */
export const isPageNumber = (element: Element): boolean =>
  /^(span|a)$/.test(element.name) && /(^|[\s-])page(break|num|no)(\s|$)/.test(rolesOf(element));

export const isNoteMark = (element: Element): boolean =>
  element.name === "a" && /(^|\s)((doc-)?noteref|fnanchor|footnote-ref(erence)?)(\s|$)/.test(rolesOf(element));

export const isDropCap = (element: Element): boolean =>
  /drop-?cap|first-?letter|lettrine/i.test(attributeOf(element, "class") ?? "");

function asksToTranslate(element: Element): boolean | undefined {
  if (isPageNumber(element)) return false;
  const asked = attributeOf(element, "translate")?.toLowerCase();
  if (asked === "no" || /(^|\s)notranslate(\s|$)/.test(attributeOf(element, "class") ?? "")) return false;
  return asked === "yes" || asked === "" ? true : undefined;
}

/** What the nearest element to have a say gives. */
function inherited<T>(own: (element: Element) => T | undefined, otherwise: T): (element?: Element) => T {
  const known = new Map<Element, T>();
  return function nearest(element): T {
    if (!element) return otherwise;
    const value = known.get(element) ?? own(element) ?? nearest(element.parent);
    known.set(element, value);
    return value;
  };
}

export class Wishes {
  private readonly isAllowed = inherited(asksToTranslate, true);
  private readonly isProse = inherited((element) => {
    if (isOpaque(element) || isIcon(element) || isNoteMark(element)) return false;
    return asksToTranslate(element) ?? (CODE.has(element.name) ? false : undefined);
  }, true);
  private readonly bases = new Map<string, string>();
  /** Empty where no element names one. */
  private readonly languageOf = inherited((element) => this.namedLanguage(element), "");
  private readonly own: Set<string>;

  /**
   * The page's own language is `source`, and also what its root names, since many a template says "en" out of habit.
   * Failing both it is that of most of its text, or English.
   */
  constructor(tokens: readonly Token[], source?: string) {
    const roots = tokens.filter(({ kind, element }) => kind === "start" && /^(html|body)$/.test(element?.name ?? ""));
    const named = [source && baseLanguage(source), ...roots.map(({ element }) => this.languageOf(element))];
    this.own = new Set(named.filter((language): language is string => Boolean(language)));
    if (this.own.size === 0) this.own.add(this.chiefLanguage(tokens) || "en");
    for (const unknown of ["", "und", "mul"]) this.own.add(unknown);
  }

  isInOwnLanguage(element?: Element): boolean {
    return this.own.has(this.languageOf(element));
  }

  translatesAttributes(element?: Element): boolean {
    return this.isAllowed(element) && this.isInOwnLanguage(element);
  }

  translatesText(element?: Element): boolean {
    return this.isProse(element) && this.isInOwnLanguage(element);
  }

  private namedLanguage(element: Element): string | undefined {
    const tag = attributeOf(element, "xml:lang") ?? attributeOf(element, "lang");
    if (!tag) return undefined;
    if (!this.bases.has(tag)) this.bases.set(tag, baseLanguage(tag));
    return this.bases.get(tag);
  }

  private chiefLanguage(tokens: readonly Token[]): string {
    const lengths = new Map<string, number>();
    for (const { kind, element, start, end } of tokens) {
      if (kind !== "text" || !this.isProse(element)) continue;
      const language = this.languageOf(element);
      lengths.set(language, (lengths.get(language) ?? 0) + end - start);
    }
    return [...lengths].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "";
  }
}
