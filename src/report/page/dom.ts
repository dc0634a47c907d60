type Child = Node | string | false | undefined;

/** Strings become text nodes, so nothing that a corpus holds can become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Readonly<Record<string, string | undefined>> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** The browser's own radio buttons, so that the arrow keys work. */
export function radio(group: string, checked: boolean, choose: () => void): HTMLInputElement {
  return Object.assign(element("input", { type: "radio", name: group }), { checked, onchange: choose });
}

export const section = (title: string, note: string, ...children: Child[]): HTMLElement =>
  element("section", {}, element("h2", {}, title), element("p", { class: "note" }, note), ...children);

/** The reader's choices stand in the address, so that they outlast a reload and can be linked to. */
export const choices = {
  get: (key: string): string | null => new URLSearchParams(location.hash.slice(1)).get(key),
  set(key: string, value: string): void {
    const all = new URLSearchParams(location.hash.slice(1));
    all.set(key, value);
    history.replaceState(null, "", `#${all}`);
  },
};

/** A colour of style.css, in the present theme. */
export const colour = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export function onThemeChange(redraw: () => void): void {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
