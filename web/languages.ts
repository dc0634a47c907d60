import { choices, element } from "../src/report/page/dom.ts";
import { part } from "./dom.ts";
import type { Language, Pair } from "./provider.ts";

const [from, to, swap] = [part("select", "from"), part("select", "to"), part("button", "swap")];

/** The two lists offer only the pairs that can be translated. */
export class LanguagePicker {
  onChange?: (swapped: boolean) => void;

  constructor(private readonly languages: readonly Language[]) {
    const choose = (source: string, target: string, swapped = false): void => {
      this.show(source, target);
      choices.set("from", from.value);
      choices.set("to", to.value);
      this.onChange?.(swapped);
    };
    for (const list of [from, to]) list.onchange = () => choose(from.value, to.value);
    swap.onclick = () => choose(to.value, from.value, true);
    this.show(choices.get("from"), choices.get("to"));
  }

  get pair(): Pair {
    return { source: from.value, target: to.value };
  }

  private targetsOf(source: string): Language[] {
    const targets = new Set(this.languages.find(({ code }) => code === source)?.targets);
    return this.languages.filter(({ code }) => code !== source && targets.has(code));
  }

  private show(source: string | null, target: string | null): void {
    const sources = this.languages.filter(({ code }) => this.targetsOf(code).length > 0);
    offer(from, sources, source);
    offer(to, this.targetsOf(from.value), target);
    swap.disabled = !this.targetsOf(to.value).some(({ code }) => code === from.value);
    swap.title = swap.disabled ? "No model translates the other way" : "Swap languages";
  }
}

/** In alphabetical order. Failing the wanted language, the first of `languages` is chosen. */
function offer(list: HTMLSelectElement, languages: readonly Language[], wanted: string | null): void {
  const sorted = languages.toSorted((a, b) => a.name.localeCompare(b.name, "en"));
  list.replaceChildren(...sorted.map(({ code, name }) => element("option", { value: code }, name)));
  list.value = (languages.find(({ code }) => code === wanted) ?? languages[0]).code;
  list.disabled = languages.length === 1;
}
