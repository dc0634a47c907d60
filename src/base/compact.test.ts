import { expect, it } from "vitest";
import { compact } from "./compact.ts";

it.each(["", "Grüße", "“wide” 😀", "\ud83d alone", "é".repeat(20_000)])("keeps the text as it is (%#)", (text) => {
  expect(compact(text)).toBe(text);
});
