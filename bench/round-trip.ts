/** The time to read a file and to write it with every string changed. */
import type { Format } from "../src/formats/format.ts";

/** Of the processor, so that waiting does not count. */
export function millisecondsFor(format: Format, file: Uint8Array, repeats: number): number {
  const started = process.cpuUsage();
  for (let i = 0; i < repeats; i++) {
    const replacements = format.spans(file).map(({ key, text }) => ({ key, text: [...text, " Ja."] }));
    format.splice(file, replacements, "de");
  }
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000 / repeats;
}
