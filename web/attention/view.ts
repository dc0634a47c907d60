/** The attention of one sentence at a time, which is asked for only while the view is open. */
import { messageOf } from "../../src/base/errors.ts";
import { element, onThemeChange, radio } from "../../src/report/page/dom.ts";
import { ATTENTION_LIMITS, type PackedAttention } from "../../src/serve/attention.ts";
import { sentencesOf } from "../../src/text/split/sentences.ts";
import { part } from "../dom.ts";
import { Latest } from "../latest.ts";
import type { Job, Session } from "../provider.ts";
import { type Head, headPicker, mapOf, nameOf } from "./heads.ts";
import { CROSS, KINDS } from "./kinds.ts";
import { Links } from "./links.ts";

const [details, list, maps] = [part("details", "attention"), part("select", "sentences"), part("div", "maps")];

const say = (note: string): void => maps.replaceChildren(element("p", { class: "note", role: "status" }, note));

const OTHER_WORDS =
  "The model was given other words than yours. Stand-ins hold the place of text that is copied unchanged, for example.";

const NO_SELF_ATTENTION =
  "This model's decoder does not attend to its earlier words. It carries them along in a recurrent state, an SSRU.";

/** Only letters and digits are compared, in one case and form, since a model's subwords may change the rest. */
function hasOtherWords({ source }: PackedAttention, sentence: string): boolean {
  const plain = (text: string): string =>
    text
      .normalize("NFKC")
      .toUpperCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  const betweenMarkers = source.join("").split(/<[^<>]+>|>>[^<>]+<</);
  return betweenMarkers.some((text) => !plain(sentence).includes(plain(text)));
}

export class AttentionView {
  private readonly asking = new Latest(maps, (error) => this.show([], messageOf(error)));
  private job?: Job;
  /** More than one if the sentence went through the model in parts. */
  private parts: readonly PackedAttention[] = [];
  private kind = CROSS;
  private head?: Head;

  constructor(private readonly session: Session) {
    for (const kind of KINDS) {
      const input = radio("kind", kind === this.kind, () => {
        this.kind = kind;
        this.draw();
      });
      part("div", "kinds").append(element("label", {}, input, kind.name));
    }
    details.addEventListener("toggle", () => this.follow(this.job));
    list.addEventListener("change", () => this.ask());
    onThemeChange(() => this.draw());
  }

  /** Called with each text that has been translated. */
  follow(job: Job | undefined): void {
    this.job = job;
    if (!details.open) return;
    const { text = "", source = "" } = job ?? {};
    const spans = sentencesOf({ text, marks: new Map() }, source.split("-")[0]);
    const place = Math.max(0, Math.min(list.selectedIndex, spans.length - 1));
    list.replaceChildren();
    for (const { start, end } of spans) list.append(element("option", {}, text.slice(start, end)));
    Object.assign(list, { selectedIndex: place, hidden: spans.length < 2, lang: source });
    this.ask();
  }

  private ask(): void {
    const [job, text] = [this.job, list.selectedOptions.item(0)?.textContent];
    this.asking.cancel();
    const tooLong = "This sentence is too long to be shown, or did not go through the model.";
    if (!job || !text) this.show([], "Translate a sentence to see its attention.");
    else if (text.length > ATTENTION_LIMITS.characters) this.show([], tooLong);
    else {
      this.asking.run(
        (signal) => this.session.attend({ ...job, text }, signal),
        (parts) => this.show(parts, tooLong),
      );
    }
  }

  private show(parts: readonly PackedAttention[], ifNone: string): void {
    this.parts = parts;
    if (parts.length === 0) say(ifNone);
    this.draw();
  }

  private draw(): void {
    const { job, parts, kind } = this;
    if (!job || parts.length === 0) return;
    const layers = parts[0][kind.key];
    if (layers.length === 0) {
      say(NO_SELF_ATTENTION);
      return;
    }
    const diagrams = parts.map((each) => new Links(...kind.sidesOf(each, job)));
    const title = element("span");
    const choose = (head: Head): void => {
      title.textContent = nameOf(head);
      for (const [i, diagram] of diagrams.entries()) diagram.weigh(mapOf(parts[i][kind.key], head));
    };
    // The mean of the last layer follows the words best. Another model may lack the head that was chosen.
    const first =
      this.head && layers[this.head.layer]?.[this.head.head ?? 0] ? this.head : { layer: layers.length - 1 };
    choose(first);

    const [queries, keys] = kind.sidesOf(parts[0], job).map(({ pieces }) => pieces);
    const picker = headPicker(layers, { queries, keys }, first, (head) => {
      this.head = head;
      choose(head);
    });
    const caption = element("figcaption", {}, title, element("p", { class: "note" }, kind.meaning));
    const sentence = list.selectedOptions.item(0)?.textContent ?? "";
    if (parts.some((each) => hasOtherWords(each, sentence)))
      caption.append(element("p", { class: "note" }, OTHER_WORDS));
    maps.replaceChildren(picker, element("figure", { class: "detail" }, caption, ...diagrams.map(({ root }) => root)));
  }
}
