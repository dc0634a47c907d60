import { part } from "../dom.ts";

const [copy, copied, output] = [part("button", "copy"), part("span", "copied"), part("output", "output")];

/** Only a whole translation of the text as it now stands may be copied. */
export function allowCopying(isAllowed: boolean): void {
  copy.disabled = !isAllowed;
  copied.textContent = "";
}

copy.addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(output.value);
    copied.textContent = "Copied";
  } catch {
    // A page that comes by plain HTTP from another machine has no clipboard.
    getSelection()?.selectAllChildren(output);
    copied.textContent = document.execCommand("copy") ? "Copied" : "Selected, for you to copy";
  }
});
