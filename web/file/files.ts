import { part } from "../dom.ts";
import type { LanguagePicker } from "../languages.ts";
import type { FileService } from "../provider.ts";
import { FileCard } from "./card.ts";
import { onFiles } from "./drop.ts";

/** Files take turns, each in the languages that were chosen when it came. */
export function translateFiles(picker: LanguagePicker, service: FileService | undefined): void {
  let last = Promise.resolve();
  onFiles(service?.endings, (files) => {
    const cards = files.map((file) => new FileCard(file, picker.pair));
    part("div", "files").prepend(...cards.map(({ root }) => root));
    cards.at(0)?.root.scrollIntoView({ block: "nearest" });
    for (const card of cards) last = last.then(() => card.translate(service));
  });
}
