/** The regular expressions that a user gives for a project's own placeholders. */
import { DragomanError, messageOf } from "../../base/errors.ts";
import { type Find, spanOf } from "../marked.ts";

/** What a pattern may take for all the texts of a call: this much, and more for each character. */
const ALLOWANCE = { milliseconds: 1000, perCharacter: 0.002 };
/** A pattern that backtracks without end does so on a run of one of these, or of its own characters. */
const PROBES = [..."aA0 _-."];
const LONGEST_PROBE = 40;

/** Node can interrupt a match. A browser cannot, and there the probes find a slow pattern while it is still quick. */
function within<Result>(milliseconds: number, work: () => Result): Result | undefined {
  const vm = globalThis.process?.getBuiltinModule?.("node:vm");
  if (!vm) return work();
  timed ??= { script: new vm.Script("work()"), context: vm.createContext() };
  timed.context.work = work;
  try {
    return timed.script.runInContext(timed.context, { timeout: Math.ceil(milliseconds) });
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}
let timed: { script: import("node:vm").Script; context: import("node:vm").Context } | undefined;

export class OwnPatterns {
  private readonly patterns: readonly RegExp[];
  private millisecondsLeft = ALLOWANCE.milliseconds;

  constructor(given: readonly (string | RegExp)[]) {
    this.patterns = given.map(compiled);
    for (const pattern of this.patterns) this.probe(pattern);
  }

  find(text: string): Find[] {
    this.millisecondsLeft += ALLOWANCE.perCharacter * text.length;
    // Line by line, so that a placeholder never hides a line break, and ^ and $ mean a line's ends.
    const lines = Array.from(text.matchAll(/.+/g));
    const matchLines = (pattern: RegExp): Find[] =>
      lines.flatMap(({ index, 0: line }) =>
        Array.from(line.matchAll(pattern), (match): Find => {
          const { start, end } = spanOf(match);
          if (start === end) throw refusal(pattern, "matches the empty string. Use + in place of * or ?");
          return { start: index + start, end: index + end, kind: "name" };
        }),
      );
    // A match that holds markup would carry it off.
    return this.patterns
      .flatMap((pattern) => this.inTime(pattern, () => matchLines(pattern)))
      .filter(({ start, end }) => !text.slice(start, end).includes("\ufffc"));
  }

  private probe(pattern: RegExp): void {
    const letters = pattern.source.replace(/\\(.)/g, "$1");
    const opening = /^[^[(.*+?|^]*/.exec(pattern.source)?.[0].replaceAll("\\", "") ?? "";
    const units = [...new Set([...PROBES, ...letters.slice(0, 100)])];
    const matchesNothing = (text: string): boolean =>
      Array.from(text.matchAll(pattern)).some(([found]) => found === "");
    for (let length = 0; length <= LONGEST_PROBE; length += 2) {
      const isEmpty = this.inTime(pattern, () =>
        ["", ...units.map((unit) => `${opening}${unit.repeat(length)}\0`)].some(matchesNothing),
      );
      if (isEmpty) throw refusal(pattern, "matches the empty string. Use + in place of * or ?");
    }
  }

  private inTime<Result>(pattern: RegExp, work: () => Result): Result {
    let spent = 0;
    const result = within(Math.max(1, this.millisecondsLeft), () => {
      const started = performance.now();
      const found = work();
      spent = performance.now() - started;
      return found;
    });
    this.millisecondsLeft -= spent;
    if (result !== undefined && this.millisecondsLeft > 0) return result;
    this.millisecondsLeft = 0;
    throw refusal(pattern, "takes too long to match. Avoid a repetition inside another, as in (a+)+");
  }
}

const refusal = ({ source }: Pick<RegExp, "source">, fault: string): DragomanError =>
  new DragomanError(`The pattern /${source}/ to protect ${fault}.`);

function compiled(given: string | RegExp): RegExp {
  if (typeof given !== "string") return new RegExp(given.source, `${given.flags.replace(/[gy]/g, "")}g`);
  try {
    // Unicode's classes need the u flag, under which an idle escape such as \% is an error.
    return new RegExp(given, /\\[pPu]\{/.test(given) ? "gu" : "g");
  } catch (error) {
    throw refusal({ source: given }, `is not a regular expression: ${messageOf(error).split(": ").at(-1)}`);
  }
}
