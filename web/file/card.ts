/** One file, from its arrival to the offer of its translation. */
import { DragomanError, messageOf } from "../../src/base/errors.ts";
import { counted, formatNumber, formatSize } from "../../src/base/wording.ts";
import { element } from "../../src/report/page/dom.ts";
import type { Progress } from "../../src/worker/messages.ts";
import { button, part } from "../dom.ts";
import type { FileResult, FileService, Pair, Remark } from "../provider.ts";
import { translatedName } from "./name.ts";

const MOST_REMARKS = 200;

const template = part("template", "file-card");

function entryOf({ key, member, line, source, message }: Remark): HTMLElement {
  // The lines of the XML in a document tell its reader nothing.
  const place = member === undefined && element("b", {}, `Line ${line}`);
  const name = key ?? source;
  const heading = element("div", { class: "place" }, place, name && element("q", { dir: "auto" }, name));
  return element("li", {}, heading, element("span", { class: "reason" }, message));
}

/** The library's messages may end with a flag of the command line. */
const withoutFlags = (message: string): string => message.replace(/, or [^,]* --\w.*$/, ".");

export class FileCard {
  readonly root = template.content.firstElementChild?.cloneNode(true) as HTMLElement;
  private readonly closing = new AbortController();
  private readonly bar = element("progress", { "aria-label": "Translated so far" });
  private readonly name: string;

  constructor(
    private readonly file: File,
    private readonly pair: Pair,
  ) {
    this.name = translatedName(file.name, pair);
    this.root.ariaLabel = file.name;
    this.child("h2").textContent = file.name;
    this.child(".round").addEventListener("click", () => {
      this.closing.abort();
      this.root.remove();
      part("textarea", "input").focus({ preventScroll: true });
    });
    this.show("Waiting");
  }

  async translate(service: FileService | undefined): Promise<void> {
    const { signal } = this.closing;
    if (!service) return this.fail("This server does not translate files.");
    if (signal.aborted) return;
    this.bar.removeAttribute("value");
    this.show("Translating…", this.bar);
    const onProgress = ({ done, total }: Progress): void => {
      Object.assign(this.bar, { max: total, value: done, title: `${formatNumber(done)} of ${formatNumber(total)}` });
    };
    try {
      this.offer(await service.translate(this.file, this.pair, { signal, onProgress }));
    } catch (error) {
      // A fault of the file would only come again.
      const actions = error instanceof DragomanError ? [] : [button(() => this.translate(service), "Try again")];
      this.fail(withoutFlags(messageOf(error)), ...actions);
    }
  }

  private offer({ blob, warnings, leftOut }: FileResult): void {
    // With a type that no browser shows, it cannot be opened as a page of this site.
    const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
    this.closing.signal.addEventListener("abort", () => URL.revokeObjectURL(href));
    const facts = [
      `${this.name}, ${formatSize(blob.size)}`,
      leftOut.length > 0 && `${counted(leftOut.length, "string")} not translated`,
      warnings.length > 0 && counted(warnings.length, "warning"),
    ];
    this.show(
      facts.filter(Boolean).join(" · "),
      element("a", { class: "primary", href, download: this.name }, "Download"),
    );
    const remarks = [...leftOut, ...warnings];
    const more = remarks.length - MOST_REMARKS;
    this.child("ul").replaceChildren(...remarks.slice(0, MOST_REMARKS).map(entryOf));
    if (more > 0) this.child("ul").append(element("li", { class: "reason" }, `And ${formatNumber(more)} more.`));
  }

  private fail(message: string, ...actions: HTMLElement[]): void {
    this.show(message, ...actions);
    this.root.classList.add("failed");
  }

  private show(status: string, ...actions: HTMLElement[]): void {
    this.root.classList.remove("failed");
    this.child("[role=status]").textContent = status;
    this.child(".action").replaceChildren(...actions);
  }

  private child(selector: string): HTMLElement {
    return this.root.querySelector(selector) as HTMLElement;
  }
}
