import { expect, it } from "vitest";
import { doubtAbout } from "./doubts.ts";

it.each([
  ["We develop the coastal areas.", "Wir entwickeln die Küsten", "loop"],
  ['He said: "We need a backup."', 'Er sagte: "Wir brauchen eine,', "loop"],
  ['He said: "We need a backup."', "Er sagte: „Wir brauchen Ersatz“.", undefined],
  ["Coastal areas", "Küstengebiete", undefined],
  ["I like the coast.", "ฉันชอบชายฝั่ง", undefined],
])("finds whether the translation of %j breaks off in %j", (source, target, doubt) => {
  expect(doubtAbout({ source, target, confidence: 0.95 })).toBe(doubt);
});

it.each([
  ["Ich weiß, daß der Ausschuß tagt.", "dated"],
  ["Er mußte den Beschluß lesen.", "dated"],
  ["Ich weiß, dass der Ausschuss tagt.", undefined],
  ["Er saß mit Muße und Spaß am Gefäß.", undefined],
])("judges the spelling of %s", (target, doubt) => {
  expect(doubtAbout({ source: "I know that the committee meets.", target, confidence: 0.9 })).toBe(doubt);
});
