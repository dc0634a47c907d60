/** The files that --glossary and --do-not-translate name. */
import { readAllLines, type TextOptions } from "../files/lines.ts";

export { readGlossary } from "../corpus/glossary.ts";

/** One term a line. */
export async function readTerms(paths: readonly string[], options: TextOptions): Promise<readonly string[]> {
  const files = await Promise.all(paths.map((path) => readAllLines(path, options)));
  return Object.freeze(
    files
      .flat()
      .map((line) => line.trim())
      .filter((term) => term !== ""),
  );
}
