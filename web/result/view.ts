/** The translation, sentence by sentence. One sentence is the current one, whose alternatives show. */
import { element } from "../../src/report/page/dom.ts";
import { button, fill, part } from "../dom.ts";
import { input } from "../input.ts";
import { type Draft, isAwaited, isSentence, type Sentence } from "../text/draft.ts";
import { focusAlternatives, panel, showAlternatives } from "./alternatives.ts";
import { doubtAttribute, doubtsOf } from "./doubt.ts";

export const output = part("output", "output");
const [warnings, close] = [part("ul", "warnings"), part("button", "close-wording")];

export class ResultView {
  private sentences: readonly Sentence[] = [];
  private nodes: HTMLElement[] = [];
  private current = 0;

  constructor(private readonly onPick: (sentence: Sentence, place: number) => void) {
    output.addEventListener("keydown", (event) => this.onKey(event));
    input.addEventListener("focus", () => this.pin(false));
    close.addEventListener("click", () => this.leavePanel());
    panel.addEventListener("keydown", ({ key }) => key === "Escape" && this.leavePanel());
  }

  /** After an edit, the first sentence that is new becomes the current one. */
  show(draft: Draft, followsEdit = false): void {
    const hadFocus = output.contains(document.activeElement);
    const before = this.sentences.map(({ key }) => key);
    this.sentences = draft.filter(isSentence);
    const known = new Set(before);
    const edited = followsEdit ? this.sentences.findIndex(({ key }) => !known.has(key)) : -1;
    const kept = this.sentences.findIndex(({ key }) => key === before[this.current]);

    this.nodes = [];
    output.replaceChildren();
    for (const each of draft) {
      if (isSentence(each)) output.append(this.nodeOf(each));
      else output.append(isAwaited(each) ? element("span", { "data-awaited": each.awaited }) : each);
    }
    output.classList.toggle("several", this.sentences.length > 1);
    this.listDoubts();
    this.choose(edited >= 0 ? edited : Math.max(0, kept));
    if (hadFocus) this.nodes.at(this.current)?.focus({ preventScroll: true });
  }

  private nodeOf({ wordings: [wording] }: Sentence): HTMLElement {
    const index = this.nodes.length;
    // A button element would not flow from line to line.
    const attributes = { class: "sentence", role: "button", tabindex: "-1", "aria-controls": panel.id };
    const node = element("span", { ...attributes, ...doubtAttribute(wording) }, element("span", {}, wording.text));
    // Someone who drags across the words wants to copy them.
    node.addEventListener("click", () => getSelection()?.isCollapsed === false || this.visit(index));
    this.nodes.push(node);
    return node;
  }

  /** A single sentence has its warning beside it, in plain sight. */
  private listDoubts(): void {
    const entries = this.sentences.flatMap(({ line, wordings: [wording] }, index) => {
      const doubts = doubtsOf(wording);
      if (doubts.length === 0 || this.sentences.length === 1) return [];
      const words = element("q", { dir: "auto", lang: output.lang }, wording.text);
      const visit = button(() => this.visit(index), element("b", {}, `Line ${line}`), words);
      return [[visit, ...doubts.map((doubt) => element("span", { class: "reason" }, doubt))]];
    });
    fill(warnings, entries);
  }

  private choose(index: number): void {
    this.current = index;
    for (const [i, node] of this.nodes.entries()) {
      node.tabIndex = i === index ? 0 : -1;
      node.ariaCurrent = i === index ? "true" : null;
    }
    const sentence = this.sentences.at(index);
    const [isAmongOthers, language] = [this.sentences.length > 1, output.lang];
    showAlternatives(sentence && { sentence, isAmongOthers, language, pick: (place) => this.onPick(sentence, place) });
  }

  private visit(index: number): void {
    this.choose(index);
    this.pin(this.sentences.length > 1);
    const node = this.nodes[index];
    node.focus({ preventScroll: true });
    node.style.scrollMarginBottom = `${panel.offsetHeight + 24}px`;
    node.scrollIntoView({ block: "nearest" });
  }

  /** Pinned, the alternatives stay in sight however long the text is. */
  private pin(isPinned: boolean): void {
    panel.classList.toggle("pinned", isPinned);
  }

  private leavePanel(): void {
    this.pin(false);
    this.nodes.at(this.current)?.focus({ preventScroll: true });
  }

  private onKey(event: KeyboardEvent): void {
    const { current } = this;
    const last = this.nodes.length - 1;
    const moves = { ArrowLeft: current - 1, ArrowUp: current - 1, ArrowRight: current + 1, ArrowDown: current + 1 };
    const next = { ...moves, Home: 0, End: last }[event.key];
    if (event.shiftKey || event.altKey || event.metaKey) return;
    if (next !== undefined) this.visit(Math.max(0, Math.min(last, next)));
    else if (event.key === "Enter" || event.key === " ") {
      this.visit(current);
      focusAlternatives();
    } else if (event.key === "Escape") this.pin(false);
    else return;
    event.preventDefault();
  }
}
