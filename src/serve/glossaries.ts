/** Which terms hold for which direction. */
import { DragomanError } from "../base/errors.ts";
import type { Languages } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import type { Glossary } from "../text/options.ts";
import type { Directions } from "./directions.ts";

/** A multilingual file for a multilingual model has hundreds of directions. Those past this many are read on demand. */
const READ_AT_START = 12;

interface Sources {
  readonly glossary?: Glossary;
  readonly glossaryFiles?: readonly string[];
  readonly encoding?: string;
  readonly onNotice?: (message: string) => void;
}

interface GlossaryFile {
  readonly path: string;
  /** Of the server's languages, those that the file names. Absent if it names none. */
  readonly languages?: readonly string[];
}

/** Only a server with such files pays for loading their readers. */
const readers = () => import("../corpus/glossary.ts");

/** A file that names its languages serves every direction between them, and other terms the default direction. */
export class Glossaries {
  private readonly read = new Map<string, Promise<Glossary | undefined>>();
  private readonly passing = new WeakMap<Glossary, Glossary>();

  private constructor(
    private readonly files: readonly GlossaryFile[],
    private readonly usual: Languages,
    private readonly sources: Sources,
  ) {}

  static async load(directions: Directions, sources: Sources): Promise<Glossaries> {
    const { glossary, glossaryFiles = [], encoding, onNotice } = sources;
    const { usual } = directions;
    const served = (codes: readonly string[]): Languages[] =>
      codes
        .flatMap((source) => codes.map((target) => ({ source, target })))
        .filter((each) => directions.route(each.source, each.target)?.length);
    const files: GlossaryFile[] = [];
    for (const path of glossaryFiles) {
      const named = await (await readers()).languagesOfGlossary(path, { encoding });
      const languages = named && [...new Set(named.flatMap((code) => directions.find(code) ?? []))];
      if (languages && served(languages).length === 0) {
        throw new DragomanError(
          `${path} has terms in ${named.join(", ")}, and no model translates between those. Load one that does.`,
        );
      }
      files.push({ path, languages });
    }
    const unnamed = [
      ...(glossary ? ["The glossary"] : []),
      ...files.flatMap(({ path, languages }) => (languages ? [] : path)),
    ];
    if (directions.languages.length > 2 || directions.route(usual.target, usual.source)) {
      for (const name of unnamed) onNotice?.(`${name} names no languages, so it serves only ${pairFlag(usual)}.`);
    }
    const glossaries = new Glossaries(files, usual, sources);
    const first = [usual, ...files.flatMap(({ languages = [] }) => served(languages))].slice(0, READ_AT_START);
    for (const direction of first) await glossaries.of(direction);
    return glossaries;
  }

  /** One for each step from language to language. */
  async along(stops: readonly string[]): Promise<(Glossary | undefined)[]> {
    const steps = await Promise.all(stops.slice(1).map((target, i) => this.of({ source: stops[i], target })));
    const whole = stops.length > 2 && !steps.every(Boolean) && (await this.of({ source: stops[0], target: stops[2] }));
    if (!whole) return steps;
    // The first model writes the final terms, and the second must let them pass.
    const finals = (): string[] => (whole instanceof Map ? [...whole.values()] : Object.values(whole));
    const passing = this.passing.get(whole) ?? Object.freeze(Object.fromEntries(finals().map((term) => [term, term])));
    this.passing.set(whole, passing);
    return [whole, passing];
  }

  private of(direction: Languages): Promise<Glossary | undefined> {
    const key = pairFlag(direction);
    const glossary = this.read.get(key) ?? this.readFor(direction);
    this.read.set(key, glossary);
    return glossary;
  }

  private async readFor(languages: Languages): Promise<Glossary | undefined> {
    const { source, target } = languages;
    const { glossary, encoding, onNotice } = this.sources;
    const isUsual = source === this.usual.source && target === this.usual.target;
    const paths = this.files
      .filter((file) => (file.languages ? file.languages.includes(source) && file.languages.includes(target) : isUsual))
      .map(({ path }) => path);
    const own = isUsual ? glossary : undefined;
    if (paths.length === 0 && !own) return undefined;
    // Read backwards, a sound file may give one term two translations.
    const read =
      paths.length > 0 &&
      (await (await readers()).readGlossary(paths, { languages, encoding, onNotice, isLenient: !isUsual }));
    return Object.freeze({ ...read, ...(own instanceof Map ? Object.fromEntries(own) : own) });
  }
}
