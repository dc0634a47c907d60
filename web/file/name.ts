import type { Pair } from "../provider.ts";

/** "report.de.docx" for "report.docx", and "app_de.arb" for "app_en.arb". */
export function translatedName(name: string, { source, target }: Pair): string {
  const [, stem, ending = ""] = /^(.+?)(\.[^.]+)?$/s.exec(name) ?? ["", name];
  const language = new RegExp(`(^|[._-])${source}([-_][A-Z]{2})?$`);
  const renamed = language.test(stem) ? stem.replace(language, `$1${target}`) : `${stem}.${target}`;
  // A template that has been filled in is a catalogue.
  return renamed + (ending === ".pot" ? ".po" : ending);
}
