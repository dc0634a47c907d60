import { expect, it } from "vitest";
import { scripted } from "../../../test/support/scripted.ts";

it.each([
  ["Sent on {date}.", "Sent on October 20.", "Gesendet am 20. Oktober.", "Gesendet am {date}."],
  ["Sent on {{createdAt}}.", "Sent on October 20.", "Gesendet am 20. Oktober.", "Gesendet am {{createdAt}}."],
  ["Until 2024-01-15.", "Until October 20.", "Bis zum 20. Oktober.", "Bis zum 2024-01-15."],
  ["Sent {time} ago.", "Sent 11 days ago.", "Vor 11 Tagen gesendet.", "Vor {time} gesendet."],
  ["Use {limit} characters.", "Use 100 characters.", "Nimm 100 Zeichen.", "Nimm {limit} Zeichen."],
  ["Take at least {x}.", "Take at least 100.", "Nimm mindestens 100.", "Nimm mindestens {x}."],
  ["Now {user} likes it.", "Now Tom likes it.", "Jetzt mag Tom es.", "Jetzt mag {user} es."],
])("shows %s as %s", async (text, shown, output, expected) => {
  const model = scripted(() => output);
  expect([await model.textOf(text), model.shown]).toEqual([expected, [shown]]);
});
