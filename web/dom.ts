import { element } from "../src/report/page/dom.ts";

/** An element of index.html. */
export function part<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, id: string): HTMLElementTagNameMap[Tag] {
  const found = document.querySelector<HTMLElementTagNameMap[Tag]>(`${tag}#${id}`);
  if (!found) throw new Error(`index.html has no ${tag}#${id}.`);
  return found;
}

export function button(act: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const made = element("button", { type: "button" }, ...children);
  made.addEventListener("click", act);
  return made;
}

/** Fills a list, whose section shows only while it has entries. */
export function fill(list: HTMLElement, entries: readonly (readonly (Node | string)[])[]): void {
  list.replaceChildren(...entries.map((entry) => element("li", {}, ...entry)));
  list.parentElement?.toggleAttribute("hidden", entries.length === 0);
}
