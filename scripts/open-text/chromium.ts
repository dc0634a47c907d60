/** English-German pairs from Chromium's packages. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DragomanError } from "../../src/base/errors.ts";
import type { Pair } from "../../src/corpus/corpus.ts";
import { byId, withoutTags } from "./text.ts";

const PAK_VERSION = 5;
const HEADER_BYTES = 12;
/** A 16-bit id, and the 32-bit offset of its text. One more entry ends the last text. */
const ENTRY_BYTES = 6;

/** A data pack, as Chromium's tools/grit/grit/format/data_pack.py writes it. */
function stringsOf(path: string): Map<number, string> {
  const pak = readFileSync(path);
  if (pak.readUInt32LE(0) !== PAK_VERSION) throw new DragomanError(`${path} is no pack of version ${PAK_VERSION}.`);
  const [count, aliases] = [pak.readUInt16LE(8), pak.readUInt16LE(10)];
  const entry = (index: number): number => HEADER_BYTES + ENTRY_BYTES * index;
  const text = (index: number): string =>
    pak.toString("utf8", pak.readUInt32LE(entry(index) + 2), pak.readUInt32LE(entry(index + 1) + 2));
  const strings = new Map<number, string>();
  for (let i = 0; i < count; i++) strings.set(pak.readUInt16LE(entry(i)), text(i));
  // An alias is an id, and the index of an entry with the same text.
  for (let i = 0, at = entry(count + 1); i < aliases; i++, at += 4) {
    strings.set(pak.readUInt16LE(at), text(pak.readUInt16LE(at + 2)));
  }
  return strings;
}

/** Chromium says "du" where the other apps and manuals say "Sie". A model that learned both would mix them in one app. */
const INFORMAL = new RegExp(
  "(?<!\\p{L})(?:du|dich|dir|dein\\p{L}*|gib|sieh|lass|nimm|lies|hilf|füge|wähle|klicke|tippe|drücke|versuche?|(?:über)?prüfe|melde|" +
    "öffne|(?:ver)?wende|nutze|(?:de)?aktiviere|achte|(?:er)?stelle|lade|starte|speichere|schließe|gehe?|rufe?|entferne|lösche|" +
    "richte|ändere|warte|verbinde|aktualisiere|installiere|bestätige|lege?|passe|halte|ziehe?|erhalte|verwalte|teile)(?!\\p{L})",
  "iu",
);

/** & marks an access key, and $1 would read as a price. */
const plain = (text: string): string =>
  withoutTags(text.replace(/&(?![\w#]+;)(?=\p{L})/u, "").replaceAll("&&", "&")).replace(/\$(\d)/g, "{$1}");

export function chromiumPairs(unpacked: string): Pair[] {
  const [english, german] = ["en-US", "de"].map((name) =>
    stringsOf(join(unpacked, `usr/lib/chromium/locales/${name}.pak`)),
  );
  // Braces are those of ICU messages and of templates. Some entries are compressed pages.
  return byId(english, german)
    .filter((pair) => !/[{\ufffd]/.test(pair.join()) && !INFORMAL.test(pair[1]))
    .map(([source, target]) => [plain(source), plain(target)]);
}
