import { DragomanError } from "../base/errors.ts";
import { type Languages, matcher, standardCode } from "../languages/language.ts";
import { ModelLanguages, type StatedLanguages } from "../languages/model-languages.ts";

/** One pass through a model, with the languages that it must be told. */
export interface Hop extends Partial<Languages> {
  readonly model: number;
}

/** Every source goes to every target, so the pairs are never listed. Both map a standard code to what the model is told. */
interface Group {
  readonly model: number;
  readonly sources: ReadonlyMap<string, string | undefined>;
  readonly targets: ReadonlyMap<string, string | undefined>;
}

/** Of two spellings of one language, the first is used. */
function byStandardCode(spellings: readonly string[], isTold: boolean): Map<string, string | undefined> {
  const codes = new Map<string, string | undefined>();
  for (const spelling of spellings) {
    const code = standardCode(spelling);
    if (!codes.has(code)) codes.set(code, isTold ? spelling : undefined);
  }
  return codes;
}

function unnamed(name: string): DragomanError {
  return new DragomanError(
    `The model ${name} does not name its languages, which clients ask by. Give them with --source and --target, ` +
      "or train it with --pair.",
  );
}

/** Which languages the models know, and how to get from one to another. All codes here are standard ones. */
export class Directions {
  /** The first two are the default direction, if there is one. */
  readonly languages: readonly string[];
  private readonly groups: Group[] = [];
  private readonly match: (wanted: string) => string | undefined;

  /** `wanted` is the default direction, and names the languages of a model that names none. */
  constructor(models: readonly StatedLanguages[], wanted: Partial<Languages> = {}) {
    const codes: string[] = [];
    const { source, target } = wanted;
    for (const [model, stated] of models.entries()) {
      const languages = stated.languages ?? (source && target ? { source, target } : undefined);
      const { groups, steeredBy } = new ModelLanguages({ ...stated, languages });
      if (groups.length === 0) throw unnamed(stated.name);
      for (const group of groups) {
        const hasChoice = steeredBy === "prefix" || groups.length > 1 || group.sources.length > 1;
        const sources = byStandardCode(group.sources, hasChoice);
        const targets = byStandardCode(group.targets, steeredBy !== undefined);
        this.groups.push({ model, sources, targets });
        codes.push(...sources.keys(), ...targets.keys());
      }
    }
    this.match = matcher([...new Set(codes)]);
    this.languages = [...new Set([...this.defaults(models[0].languages, wanted), ...codes])];
  }

  /** The language that a client means, if there is one. Failing the same code, another region's will do. */
  find(given: string): string | undefined {
    return this.match(given);
  }

  /** No hops from a language to itself. */
  route(source: string, target: string): Hop[] | undefined {
    const stops = this.stops(source, target);
    return stops?.slice(1).flatMap((stop, i) => this.hop(stops[i], stop) ?? []);
  }

  /** The languages on the way, with both ends. Without a direct model there is one between: English if possible. */
  stops(source: string, target: string): string[] | undefined {
    if (source === target) return [source];
    if (this.hop(source, target)) return [source, target];
    const reached = this.groups.flatMap(({ sources, targets }) => (sources.has(source) ? [...targets.keys()] : []));
    const pivot = ["en", ...reached].find((each) => this.hop(each, target) && this.hop(source, each));
    return pivot === undefined ? undefined : [source, pivot, target];
  }

  /** The direction that a page starts with. */
  get usual(): Languages {
    const [source, ...others] = this.languages;
    return { source, target: others.find((target) => this.stops(source, target)) ?? others.at(0) ?? "en" };
  }

  /** With the source itself, as in LibreTranslate. */
  targetsOf(source: string): string[] {
    return this.languages.filter((target) => this.route(source, target));
  }

  private hop(source: string, target: string): Hop | undefined {
    const group = this.groups.find(({ sources, targets }) => sources.has(source) && targets.has(target));
    return group && { model: group.model, source: group.sources.get(source), target: group.targets.get(target) };
  }

  /** The direction that was asked for, or else the first model's own, or else from English if it reads that. */
  private defaults(own: Languages | undefined, wanted: Partial<Languages>): string[] {
    const offered = (side: "sources" | "targets"): string[] => this.groups.flatMap((group) => [...group[side].keys()]);
    const [source, target] = (["source", "target"] as const).map((side) => {
      const found = this.find(wanted[side] ?? own?.[side] ?? "");
      const among = offered(`${side}s`);
      if (wanted[side] === undefined || (found !== undefined && among.includes(found))) return found;
      throw new DragomanError(
        `No model has "${wanted[side]}" as a ${side}. Give one of ${[...new Set(among)].join(", ")}.`,
      );
    });
    const { sources } = this.groups[0];
    return [source ?? (sources.has("en") ? "en" : [...sources.keys()][0]), ...(target ? [target] : [])];
  }
}
