/** The API key of a server that wants one. It is kept in its field alone. */
import { Refused } from "./ask.ts";
import { part } from "./dom.ts";
import { input } from "./input.ts";

const [form, field] = [part("form", "key-form"), part("input", "key")];

let given: Promise<unknown> | undefined;

export function askForKey(fault?: string): void {
  form.hidden = false;
  if (fault) part("label", "key-label").textContent = fault;
  field.value = "";
  // A phone's keyboard pushes the top of the page out of sight.
  form.scrollIntoView({ block: "nearest" });
  // Someone who is typing would go on into the key's field.
  if (document.activeElement === document.body) field.focus();
  given = new Promise((resolve) => form.addEventListener("submit", resolve, { once: true }));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  form.hidden = true;
  input.focus();
});

/** Sends a request once there is a key, and again with another for as long as the server refuses it. */
export async function withKey<Answer>(send: (key: string) => Promise<Answer>): Promise<Answer> {
  await given;
  try {
    return await send(field.value.trim());
  } catch (error) {
    const code = error instanceof Refused ? error.code : undefined;
    if (code !== "api_key_missing" && code !== "api_key_invalid") throw error;
    if (form.hidden)
      askForKey(code === "api_key_invalid" ? "The server refused that API key. Give another" : undefined);
    return withKey(send);
  }
}
