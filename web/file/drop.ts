/** The ways in which a file comes to the page. Those that come before the model has loaded wait for it. */
import { part } from "../dom.ts";

const [chooser, choose, zone] = [part("input", "file"), part("button", "choose-file"), part("div", "drop-zone")];

let waiting: readonly File[] = [];
let take = (files: readonly File[]): void => {
  waiting = [...waiting, ...files];
};

/** With no endings, files are not invited, but one that is dropped is still handed over, to be refused. */
export function onFiles(endings: readonly string[] | undefined, listen: (files: readonly File[]) => void): void {
  choose.hidden = !endings;
  choose.title = `Or drop one on the page: ${endings?.join(" ")}`;
  take = listen;
  if (waiting.length > 0) listen(waiting);
}

const bringsFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes("Files") ?? false;

choose.addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  if (chooser.files?.length) take(Array.from(chooser.files));
  chooser.value = ""; // so that the same file can be chosen again
});

addEventListener("dragover", (event) => {
  if (!bringsFiles(event)) return;
  event.preventDefault();
  zone.hidden = false;
});
// The zone covers the window, so to leave it is to leave the page.
zone.addEventListener("dragleave", () => {
  zone.hidden = true;
});
addEventListener("drop", (event) => {
  if (!bringsFiles(event)) return;
  event.preventDefault(); // or the browser would open the file in the page's place
  zone.hidden = true;
  take(Array.from(event.dataTransfer?.files ?? []));
});
