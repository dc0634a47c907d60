/** The text that the user writes. It is watched from the start, while the model may still be loading. */
import { part } from "./dom.ts";
import { keep, recall } from "./kept.ts";

export const input = part("textarea", "input");
const clear = part("button", "clear");

let composing = false;
let listener: (() => void) | undefined;

/** While an input method composes, the field holds letters that are not yet the user's words. */
export const isComposing = (): boolean => composing;

export function onEdit(listen: () => void): void {
  listener = listen;
}

function remember(): void {
  clear.disabled = input.value === "";
  keep("text", input.value);
}

export function replaceText(text: string): void {
  input.value = text;
  remember();
}

export function selectText(start: number, length: number): void {
  // Focus scrolls to a caret, but not to a selection.
  input.setSelectionRange(start, start);
  input.focus();
  input.setSelectionRange(start, start + length);
}

function edited(isUnfinished: boolean): void {
  composing = isUnfinished;
  remember();
  listener?.();
}

input.addEventListener("compositionstart", () => edited(true));
input.addEventListener("compositionend", () => edited(false));
input.addEventListener("input", (event) => edited(composing || (event instanceof InputEvent && event.isComposing)));
clear.addEventListener("click", () => {
  input.select();
  input.focus();
  document.execCommand("delete"); // unlike a new value, this can be undone
});

// The user may have typed before this script came.
replaceText(input.value || (recall("text") ?? ""));
