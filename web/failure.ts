import { messageOf } from "../src/base/errors.ts";
import { part } from "./dom.ts";

const [banner, message, retry] = [part("div", "failure"), part("p", "failure-message"), part("button", "retry")];

/** Without `again`, the user must change something first. */
export function showFailure(error: unknown, again?: () => void): void {
  banner.hidden = false;
  message.textContent = messageOf(error);
  retry.hidden = !again;
  retry.onclick = () => {
    part("textarea", "input").focus(); // the button is about to go
    again?.();
  };
}

/** With `only`, any other message stays. */
export function hideFailure(only?: string): void {
  if (only === undefined || only === message.textContent) banner.hidden = true;
}
