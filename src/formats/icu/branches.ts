/** Moves the words round a choice into its branches, so that each is a whole sentence, in the target's plural forms. */
import { type RichText, tidy } from "../../text/rich.ts";
import { isCategory, nearestCategory, type PluralForm, pluralFormsOf, showingCount, withSample } from "../plurals.ts";
import { ANGULAR_COUNT, type Choice, isChoice, type Message, type MessageCode, type Part } from "./parse.ts";

/** Choices multiply: three genders and two counts in Arabic come to 108. */
export const MOST_BRANCHES = 256;

export type Tree =
  | { readonly text: RichText }
  | { readonly choice: Choice; readonly branches: readonly (readonly [selector: string, tree: Tree])[] };

interface Branch {
  readonly selector: string;
  readonly parts: readonly Part[];
  /** The argument's value in it, if that is a number. */
  readonly value?: number;
}

class TooManyBranches extends Error {}

/** One tree for each run of sentences. Undefined if one would have too many branches. */
export function treesOf(message: Message, target: string | undefined): Tree[] | undefined {
  let leaves = 0;

  function grow(parts: readonly Part[], values: ReadonlyMap<string, number>, depth: number): Tree {
    const choice = parts.find(isChoice);
    if (leaves >= MOST_BRANCHES || depth > MOST_BRANCHES) throw new TooManyBranches();
    if (!choice) {
      leaves++;
      return { text: withValues(tidy(parts as RichText), values) };
    }
    const branches = branchesOf(parts, choice, message, target).map(({ selector, parts, value }) => {
      const known = value === undefined ? values : new Map(values).set(choice.argument, value);
      return [selector, grow(parts, known, depth + 1)] as const;
    });
    return { choice, branches };
  }

  try {
    return runsOf(message.parts).map((run) => {
      leaves = 0;
      return grow(run, new Map(), 0);
    });
  } catch (error) {
    if (error instanceof TooManyBranches) return undefined;
    throw error;
  }
}

/** Choices in different sentences need not be multiplied with each other. */
function runsOf(parts: readonly Part[]): Part[][] {
  const runs: Part[][] = [[]];
  const lastChoice = parts.findLastIndex(isChoice);
  let [depth, hasChoice] = [0, false];
  for (const [i, part] of parts.entries()) {
    const end =
      typeof part === "string" && hasChoice && depth === 0 && i < lastChoice && /[.!?]\s+(?!\p{Ll})|\n/u.exec(part);
    if (end) {
      runs[runs.length - 1].push(part.slice(0, end.index + end[0].length));
      runs.push([part.slice(end.index + end[0].length)]);
      hasChoice = false;
    } else runs[runs.length - 1].push(part);
    hasChoice ||= isChoice(part);
    if (typeof part !== "string") depth += Number(part.kind === "open") - Number(part.kind === "close");
  }
  return runs;
}

function withValues(text: RichText, values: ReadonlyMap<string, number>): RichText {
  const valueIn = ({ argument = "", offset = 0 }: MessageCode): number | undefined =>
    values.has(argument) ? (values.get(argument) as number) - offset : undefined;
  return withSample(text, valueIn);
}

/** Choices on the same argument are settled together. */
function branchesOf(parts: readonly Part[], choice: Choice, { hasQuoting }: Message, target?: string): Branch[] {
  const { kind, argument, offset } = choice;
  const isPeer = (part: Part): part is Choice =>
    isChoice(part) && part.kind === kind && part.argument === argument && part.offset === offset;
  const selectors = new Set(parts.filter(isPeer).flatMap(({ options }) => [...options.keys()]));
  const settled = (pick: (options: Choice["options"]) => string): Part[] =>
    parts.flatMap((part) =>
      isPeer(part) ? (part.options.get(pick(part.options)) ?? part.options.get("other") ?? []) : [part],
    );
  if (kind === "select") {
    const ordered = [...selectors].sort((a, b) => Number(a === "other") - Number(b === "other"));
    return ordered.map((selector) => ({ selector, parts: settled(() => selector) }));
  }

  // To Flutter "=1" is another name for `one`, and so also serves 21 in Russian.
  const isFlutter = !hasQuoting && argument !== ANGULAR_COUNT;
  const one = isFlutter && selectors.has("=1") ? "=1" : "one";
  const exact = [...selectors].flatMap((selector) => {
    const value = isFlutter && selector === "zero" ? 0 : Number(selector.slice(1));
    return selector === one || Number.isNaN(value) ? [] : [{ selector, value }];
  });
  const exactBranches = exact.map(({ selector, value }) => ({
    ...{ selector, value },
    parts: settled((options) => (options.has(selector) ? selector : value - offset === 1 ? one : "other")),
  }));

  const showsCount = (part: MessageCode | Choice): boolean => !isChoice(part) && part.argument === argument;
  const formBranches = formsOf(choice, selectors, target).flatMap(({ category, numbers: all }) => {
    const numbers = all.filter((n) => !exact.some(({ value }) => value === n + offset));
    if (numbers.length === 0 && category !== "other") return [];
    const named = (name: string): string => (name === "one" ? one : name);
    const own = settled((options) => named(nearestCategory({ category, numbers }, (name) => options.has(named(name)))));
    const parts = showingCount(
      own,
      settled(() => "other"),
      numbers,
      showsCount,
    );
    return [{ selector: named(category), parts, value: (numbers[0] ?? 0) + offset }];
  });
  return [...exactBranches, ...formBranches];
}

/** A model that does not say what it writes keeps the source's forms. */
function formsOf({ kind }: Choice, selectors: ReadonlySet<string>, target?: string): PluralForm[] {
  const forms = pluralFormsOf(target ?? "en", kind === "plural" ? "cardinal" : "ordinal");
  if (target !== undefined) return forms;
  return [...selectors]
    .filter(isCategory)
    .map((category) => forms.find((form) => form.category === category) ?? { category, numbers: [3] });
}
