/** Seeded mixes of sentences, placeholders and tags, and a check of their translations that shares no code with src/text. */
import { parseFragment, type DefaultTreeAdapterTypes as Tree } from "parse5";
import type { Random } from "../../src/base/random.ts";

/** None is a part of another, so each can be counted. */
const KEPT = [
  ...["{name}", "{{user.first}}", "{{ total }}", "%s", "%d", "%1$s", "%{item}", "%(who)s", "{0}", "{count}"],
  ...["https://example.org/a?b=1&c=2", "http://example.com/x_(y)", "www.example.net", "ann.lee+x@example.org"],
  ...["🎉", "👨‍👩‍👧", "🇩🇪", "👍🏽", "₫", "水", "Ωμέγα", "Acme Cloud", "widget", "4711-XK9931776602AB"],
];
export const TERMS = { doNotTranslate: ["Acme Cloud"], glossary: { widget: "Dings<&>" } };

const NOISE = [",", ".", "!", "?", "...", " -", ":", ")", '"', " <", " & ", " > ", "\n", "\t", "  "];
const ELEMENTS = ["b", "i", 'a href="/x?a=1&amp;b"', 'span class="k"', "em", "strong"];
const VOIDS = ["<br>", '<img src="a.png" alt="1 > 0">', "<!-- note -->", "<wbr>", '<i class="icon"></i>'];
const LEFT_ALONE = ["<code>the &lt;dog&gt;</code>", '<span translate="no">The <u>cat</u></span>'];

export interface Mix {
  readonly format: "text" | "html";
  readonly text: string;
}

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function drawMix(random: Random, sentences: readonly string[]): Mix {
  const format = random.pick(["text", "html"] as const);
  const chance = (p: number): boolean => random.next() < p;
  const spell = format === "html" ? escaped : (text: string): string => text;
  const words = Array.from({ length: random.pick([1, 1, 2, 3]) }, () => random.pick(sentences).split(" ")).flat();
  const open: string[] = [];
  let text = "";
  for (const word of words) {
    if (format === "html" && chance(0.2)) {
      // A link cannot hold a link.
      const element = random.pick(ELEMENTS.filter((each) => !each.startsWith("a ") || !open.includes("a")));
      open.push(element.split(" ")[0]);
      text += `<${element}>`;
    }
    if (chance(0.12)) text += `${spell(random.pick(KEPT))} `;
    text += spell(chance(0.1) ? word.replace(/^[\p{L}']+/u, () => random.pick(KEPT)) : word);
    if (chance(0.05)) text += spell(random.pick(NOISE));
    if (format === "html" && chance(0.08)) text += chance(0.6) ? random.pick(VOIDS) : ` ${random.pick(LEFT_ALONE)}`;
    while (open.length > 0 && chance(0.4)) text += `</${open.pop()}>`;
    text += " ";
  }
  text = text.trimEnd() + open.reduceRight((tags, name) => `${tags}</${name}>`, "");
  return { format, text: format === "html" && chance(0.5) ? `<p>${text}</p>` : text };
}

/** What a reader sees, and each element or comment with its ancestors. */
function parsed(html: string): { seen: string; nodes: string[] } {
  const nodes: string[] = [];
  function visit(node: Tree.ChildNode, path: string): string {
    if ("value" in node) return node.value;
    const here = `${path}/${node.nodeName}${JSON.stringify("attrs" in node ? node.attrs : "")}`;
    nodes.push(here);
    return "childNodes" in node ? ` ${node.childNodes.map((child) => visit(child, here)).join("")} ` : " ";
  }
  const seen = parseFragment(html).childNodes.map((node) => visit(node, ""));
  return { seen: seen.join(""), nodes: nodes.sort() };
}

function isWellNested(html: string): boolean {
  const open: string[] = [];
  for (const [, slash, name] of html.matchAll(/<(\/?)(?!br|img|wbr)([a-z]+)/g)) {
    if (!slash) open.push(name);
    else if (open.pop() !== name) return false;
  }
  return open.length === 0;
}

const count = (text: string, part: string): number => text.split(part).length - 1;

/** Placeholders and addresses as other programs would find them, so that one which has grown is noticed. */
function recognised(text: string): string[] {
  const found =
    text.match(/https?:\/\/[^\s<>"]+|[\w.+-]+@[\w.-]+\.[a-z]{2,}\w*|[%$]?\{+[^{}]*\}+|%[%sd]|%\d\$s/g) ?? [];
  return found.map((each) => each.replace(/[.,:;!?)'”“]+$/, ""));
}

/** What is wrong with a translation. Empty if nothing is. */
export function faultsOf({ format, text }: Mix, translation: string): string[] {
  const faults: string[] = [];
  const same = (what: string, a: unknown, b: unknown): void => {
    if (JSON.stringify(a) !== JSON.stringify(b))
      faults.push(`${what}: ${JSON.stringify(a)} became ${JSON.stringify(b)}`);
  };
  const [source, target] = [text, translation].map((each) =>
    format === "html" ? parsed(each) : { seen: each, nodes: [] },
  );
  for (const kept of KEPT) {
    same(kept, count(source.seen, kept), count(target.seen, kept === "widget" ? TERMS.glossary.widget : kept));
  }
  const [before, after] = [recognised(source.seen), recognised(target.seen)];
  same("placeholders and addresses", before.toSorted(), after.toSorted());
  same(
    "their order",
    ...([before, after].map((all) => all.filter((each) => /^%[sd]$/.test(each))) as [unknown, unknown]),
  );
  if (format === "text") same("layout", text.match(/[\n\t]/g), translation.match(/[\n\t]/g));
  else {
    same("elements", source.nodes, target.nodes);
    same("well nested", true, isWellNested(translation));
    for (const part of LEFT_ALONE) same(part, count(text, part), count(translation, part));
  }
  return faults;
}
