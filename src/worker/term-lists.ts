/** Glossaries and do-not-translate lists, which are checked once, and go to each worker once. */
import { DragomanError } from "../base/errors.ts";
import type { TextOptions } from "../text/options.ts";

const TERM_OPTIONS = ["glossary", "doNotTranslate"] as const;
type TermOption = (typeof TERM_OPTIONS)[number];

/** A caller's list as it was at one time. */
export interface TermList {
  readonly id: number;
  readonly option: TermOption;
  readonly terms: readonly string[];
  /** One for each term of a glossary. */
  readonly translations: readonly string[];
}

const copies = new WeakMap<object, { readonly list: TermList; readonly isFinal: boolean }>();
let lastId = 0;

export function termListsOf(options: Pick<TextOptions, TermOption>): TermList[] {
  return TERM_OPTIONS.flatMap((option) => (options[option] === undefined ? [] : termListOf(option, options[option])));
}

/** A list that is not frozen may have changed since the last call, so it is compared with its copy. */
function termListOf(option: TermOption, given: unknown): TermList {
  if (!hasShape(option, given)) {
    const shape = option === "glossary" ? 'an object such as { "cart": "Warenkorb" }, or a Map' : "a list of terms";
    const advice = typeof given === "string" ? " It holds the terms themselves, and not a file's name." : "";
    throw new DragomanError(`Translation options: "${option}" must be ${shape}.${advice}`);
  }
  const known = copies.get(given);
  if (known?.isFinal) return known.list;
  const [terms, translations] = columnsOf(given);
  const isSame = known && areEqual(known.list.terms, terms) && areEqual(known.list.translations, translations);
  const list = isSame ? known.list : { id: ++lastId, option, ...checked(option, terms, translations) };
  copies.set(given, { list, isFinal: !(given instanceof Map) && Object.isFrozen(given) });
  return list;
}

function hasShape(option: TermOption, given: unknown): given is object {
  if (option === "doNotTranslate") return Array.isArray(given);
  return given instanceof Map || Object.prototype.toString.call(given) === "[object Object]";
}

function columnsOf(given: object): [terms: unknown[], translations: unknown[]] {
  if (Array.isArray(given)) return [Array.from(given), []];
  if (given instanceof Map) return [[...given.keys()], [...given.values()]];
  const terms = Object.keys(given);
  return [terms, terms.map((term) => (given as Record<string, unknown>)[term])];
}

const areEqual = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((each, i) => each === b[i]);

function checked(option: TermOption, terms: unknown[], translations: unknown[]): Omit<TermList, "id" | "option"> {
  const isGlossary = option === "glossary";
  if (isGlossary && terms.some((term) => typeof term !== "string")) {
    throw new DragomanError('Translation options: every key of "glossary" must be a string.');
  }
  for (const [i, text] of (isGlossary ? translations : terms).entries()) {
    if (typeof text === "string" && /\S/.test(text)) continue;
    const rule = typeof text === "string" ? "must hold more than spaces" : "must be a string";
    throw new DragomanError(`Translation options: "${option}.${isGlossary ? terms[i] : i}" ${rule}.`);
  }
  return { terms: terms as string[], translations: translations as string[] };
}

/** The lists that a worker holds. */
export class TermShelf {
  private readonly options = new Map<number, Pick<TextOptions, TermOption>>();

  /** Without a list, its id is forgotten. */
  set(id: number, list?: TermList): void {
    if (!list) this.options.delete(id);
    else if (list.option === "doNotTranslate") this.options.set(id, { doNotTranslate: list.terms });
    else this.options.set(id, { glossary: new Map(list.terms.map((term, i) => [term, list.translations[i]])) });
  }

  optionsOf(ids: readonly number[]): Pick<TextOptions, TermOption> {
    return Object.assign({}, ...ids.map((id) => this.options.get(id)));
  }
}
