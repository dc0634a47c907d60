import { expect, test } from "vitest";
import { scripted } from "../../../test/support/scripted.ts";

/** For each sentence, its hypotheses with the log-probability of their tokens. Any other is copied, unsurely. */
type Answers = Record<string, Record<string, number>>;

function answering(answers: Answers, pair = "en-de") {
  const answerTo = (sentence: string) => answers[sentence] ?? { [sentence]: -0.5 };
  const translator = scripted((sentence) => Object.keys(answerTo(sentence)), { pair });
  const { model } = translator;
  const { search } = model;
  model.search = async (tokens, settings) => {
    const means = Object.values(answerTo(model.subwords.source.decode(tokens.slice(0, -1))));
    return (await search(tokens, settings)).map((each, i) => ({ ...each, logProbabilities: [means[i]] }));
  };
  return translator;
}

test.each<[label: string, translation: string, Answers]>([
  ["Back", "Zurück", { Back: { Zurück: -0.5 } }],
  ["Timestamp:", "Zeitstempel:", { "The timestamp.": { "Der Zeitstempel.": -0.3 } }],
  ["Timestamp", "Timestamp", { "The timestamp.": { "Das Schicksal.": -0.9 } }],
  ["Season {name}", "Saison {name}", { "The season Tom.": { "Die Saison Tom.": -0.3 } }],
  [
    "Smooth mix",
    "Glatter Mix",
    { "The smooth mix.": { "Der glatte Mix.": -0.2 }, "smooth mix": { "glatter Mix": -0.5 } },
  ],
  ["Undo", "Rückgängig machen", { "You can undo.": { "Sie können rückgängig machen.": -0.3 } }],
  ["Tag", "Tag", { "You can tag.": { "Sie können tagen.": -0.5 } }],
  ["Top", "Oben", { "Top.": { "Top.": -0.45, "top.": -0.5, "Oben.": -0.7 } }],
  ["Proxy", "Proxy", { "Proxy.": { "Proxy.": -0.2, "Oben.": -1 } }],
  ["Download", "Download", { "The download.": { "Der Download.": -0.1 }, download: { herunterladen: -0.5 } }],
  ["Download", "Herunterladen", { "The download.": { "Der Download.": -0.3 }, download: { herunterladen: -0.5 } }],
  ["Windows", "Windows", { "Windows.": { "Windows.": -0.05 }, "The windows.": { "Die Fenster.": -0.1 } }],
  ["url", "URL", { "Url.": { "Url.": -0.05 }, "The url.": { "Die URL.": -0.1 } }],
  ["AirPlay", "AirPlay", { "The AirPlay.": { "Das Airplay.": -0.1 } }],
  ["Tom", "Tom", { "The tom.": { "Der Kater.": -0.1 } }],
  ["Drive Tom", "Drive Tom", { "The drive tom.": { "Das Tom-Laufwerk.": -0.1 } }],
  ["Help!", "Help!", { "The help!.": { "Die Hilfe.": -0.1 }, "help!": { "Hilfe!": -0.1 } }],
])("a copy of %j becomes %j", async (label, translation, answers) => {
  expect(await answering(answers).textOf(label)).toBe(translation);
});

test("a French label loses its article, and a language that has no carrier is shown none", async () => {
  expect(await answering({ "The host.": { "L'hôte.": -0.3 } }, "en-fr").textOf("Host")).toBe("Hôte");
  const russian = answering({}, "en-ru");
  await russian.textOf("Host");
  expect(russian.shown).toEqual(["Host.", "Host", "host", "Host."]);
});

const INVENTED = { "Das Frühstücksbuffet war sehr reichhaltig.": -0.5 };

test.each<[label: string, translation: string, Answers]>([
  ["Bad request", "Schlechte Anfrage", { "Bad request.": INVENTED, "Bad request": { "Schlechte Anfrage": -0.8 } }],
  [
    "Bad request",
    "Das Frühstücksbuffet war sehr reichhaltig",
    { "Bad request.": INVENTED, "Bad request": { Bad: -2 } },
  ],
  [
    "Add user",
    "Fügen Sie Benutzer hinzu",
    { "Add user.": { "Fügen Sie Benutzer hinzu.": -0.5 }, "Add user": { Neu: 0 } },
  ],
])("with a far longer translation, %j becomes %j", async (label, translation, answers) => {
  expect(await answering(answers).textOf(label)).toBe(translation);
});

test.each([
  ["We say that you could not sign in here.", ["you could not sign in"]],
  ['We say that "you could not sign in here" now.', []],
  ["We say that you could not now.", []],
])("a stretch that is copied from %j is named, unless it is short or quoted", async (text, items) => {
  const { warnings } = await scripted((sentence) => sentence.replace("We say that", "Wir sagen, dass")).translate(text);
  expect(warnings.map(({ item }) => item)).toEqual(items);
});
