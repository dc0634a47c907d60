/** A translated heading has another slug, so it is given its old one as an anchor. Links from anywhere then still land. */
import GithubSlugger from "github-slugger";
import { type RichText, writeRich } from "../../text/rich.ts";
import { reference } from "./escaping.ts";
import type { Stretch } from "./stretch.ts";

/** An anchor that this module wrote, or one just like it. */
export const ANCHOR = /^(?:<a id="[^"<>]*"><\/a>)+/;
const OWN_ID = /\{[:/* ]*#[^{}]+\}\s*$/;

/** Generators differ in what they make of punctuation and accents. */
const loosely = (id: string): string =>
  id
    .toLowerCase()
    .normalize("NFD")
    .replace(/[^\p{L}\p{N}]/gu, "");

/** The heading as a reader sees it, with its code. */
function plain(text: RichText): string {
  const seen = text.map((part) => {
    if (typeof part === "string" || part.reads) return typeof part === "string" ? part : part.reads;
    if (part.kind !== "name") return part.kind === "address" ? part.written : "";
    return part.written.replace(/`+ ?(.*?) ?`+|<[^<>]*>|\][([].*$/g, "$1");
  });
  return seen.join("");
}

export class Anchors {
  private readonly slugger = new GithubSlugger();
  private readonly linked = new Map<string, Set<string>>();
  private takesIds: boolean;

  constructor(source: string) {
    for (const [, id] of source.matchAll(/(?:\]\(<?|\]: *<?|(?:href|to)=["'])#([^\s"'()<>]+)/g)) {
      const decoded = new URLSearchParams(`id=${id}`).get("id") as string;
      this.linked.set(loosely(decoded), (this.linked.get(loosely(decoded)) ?? new Set()).add(decoded));
    }
    // Hugo leaves HTML out of a page, and a page that has ids shows that its generator takes them.
    this.takesIds = /^\+\+\+|\{\{[<%]/.test(source);
  }

  /** The stretches of a heading, which are to be given in the page's order. `written` is all of its text. */
  kept(stretches: readonly Stretch[], written: string, isTitle: boolean): Stretch[] {
    const first = stretches.find(({ kind }) => kind === "heading");
    this.takesIds ||= /\s\{#[^{}]+\}\s*$/.test(written);
    if (!first || OWN_ID.test(written)) return [...stretches];
    const slug = this.slugger.slug(plain(stretches.flatMap(({ kind, text }) => (kind === "heading" ? text : []))));
    const linked = [...(this.linked.get(loosely(slug)) ?? [])];
    // Generators take a page's title from its first heading, as it is written.
    if (isTitle && linked.length === 0) return [...stretches];
    const ids = [...new Set([...linked, slug])].filter((id) => id !== "" && !written.includes(`"${id}"`));
    const isWhole = first.end - first.start === written.length;

    const write = (text: RichText): string => {
      const heading = first.write(text);
      const missing = ids.filter((id) => !writeRich(text).includes(`"${id}"`));
      if (missing.length === 0) return heading;
      if (this.takesIds && isWhole) return `${heading} {#${missing[0]}}`;
      return missing.map((id) => `<a id="${id.replace(/[&"]/g, reference)}"></a>`).join("") + heading;
    };
    return stretches.map((stretch) => (stretch === first ? { ...first, write } : stretch));
  }
}
