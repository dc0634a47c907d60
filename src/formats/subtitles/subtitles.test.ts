import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { copy, scripted } from "../../../test/support/scripted.ts";
import { writeRich } from "../../text/rich.ts";
import { type Format, Malformed } from "../format.ts";
import { srt, vtt } from "./subtitles.ts";

const bytesOf = (text) => new TextEncoder().encode(text);
const textOf = (bytes) => new TextDecoder().decode(bytes);
const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 23);

/** Cues of two seconds each. A number among them is a pause. */
function fileOf(format: Format, cues: (string | number)[]) {
  let [time, count] = [0, 0];
  const blocks = cues.flatMap((cue) => {
    time += typeof cue === "number" ? cue : 2;
    if (typeof cue === "number") return [];
    const timing = `${clock(time - 2)} --> ${clock(time)}`;
    return `${format === srt ? `${++count}\n${timing.replaceAll(".", ",")}` : timing}\n${cue}\n`;
  });
  return (format === vtt ? "WEBVTT\n\n" : "") + blocks.join("\n");
}

async function translated(format: Format, file: string, script) {
  const model = scripted(typeof script === "function" ? script : (sentence) => script[sentence] ?? `?${sentence}`);
  const replacements = [];
  for (const span of format.spans(bytesOf(file)))
    replacements.push({ key: span.key, text: (await model.translate(span)).parts });
  return textOf(format.splice(bytesOf(file), replacements));
}

const shout = (sentence) => sentence.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
const readings = (format, cues) =>
  format
    .spans(bytesOf(fileOf(format, cues)))
    .map(({ text }) => text.map((part) => part.reads ?? part.written ?? part).join(""));

describe.each([
  ["SRT", srt],
  ["WebVTT", vtt],
])("%s", (_, format) => {
  const check = async (cues, script, expected) =>
    expect(await translated(format, fileOf(format, cues), script)).toBe(fileOf(format, expected));

  test("a sentence over two cues is translated whole and shared", () =>
    check(
      ["I never said that I", "would sell it."],
      { "I never said that I would sell it.": "Ich habe nie gesagt, dass ich es verkaufe." },
      ["Ich habe nie gesagt,", "dass ich es verkaufe."],
    ));

  test("two speakers on one line are translated apart", () =>
    check(["- Ready? - Yes."], { "Ready?": "Fertig?", "Yes.": "Ja." }, ["- Fertig? - Ja."]));

  test.each([
    [
      ["# We go home #", "<i># you stay here #</i>"],
      ["We go home", "you stay here"],
    ],
    [["We write C#", '<font color="#ff0">for #1 fans.</font>'], ["We write C# for #1 fans."]],
    [
      ["HERE IS THE THING: WE GO.", "OLD MAN: NO.", "MAN ON TV: Yes."],
      ["HERE IS THE THING: WE GO.", "NO.", "Yes."],
    ],
    [["Tom &amp; Ann don&#39;t."], ["Tom & Ann don't."]],
  ])("%j is read as %j", (cues, expected) => expect(readings(format, cues)).toEqual(expected));

  test("each sentence is shared among its own cues", () =>
    check(
      ["Yes. And then we", "all went to the old house."],
      { "Yes.": "Ja, das ist so.", "And then we all went to the old house.": "Dann gingen alle zum alten Haus." },
      ["Ja, das ist so. Dann gingen", "alle zum alten Haus."],
    ));

  test("no cue is left empty by a short translation", () =>
    check(["Thank you", "so very", "much."], () => "Danke.", ["Danke.", "Danke.", "Danke."]));

  test("speakers keep their lines, and markers their places", () =>
    check(
      [
        "- Ready now?\n- Yes sir.",
        "<v Ann>Come here.",
        "{\\an8}Look up.",
        "<i>Never closed.",
        "ANN: [Door slams] Go away.",
        "♪ La la ♪",
      ],
      shout,
      [
        "- Ready Now?\n- Yes Sir.",
        "<v Ann>Come Here.",
        "{\\an8}Look Up.",
        "<i>Never Closed.",
        "ANN: [Door Slams] Go Away.",
        "♪ La La ♪",
      ],
    ));

  test("an empty cue and a number stay", () => check(["", "42", "Go on."], shout, ["", "42", "Go On."]));

  test("tags round a whole cue or line stay with it", () =>
    check(["<i>We went</i>\n<i>over there</i>", "<i>and came back.</i>"], shout, [
      "<i>We Went</i>\n<i>Over There</i>",
      "<i>And Came Back.</i>",
    ]));

  test("a tag that comes to span two cues is closed in each", () => {
    const file = bytesOf(fileOf(format, ["The <b>red car</b>", "has left us."]));
    const [{ key, text }] = format.spans(file);
    const [open, close] = text.filter((part) => typeof part !== "string");
    const output = format.splice(file, [{ key, text: ["Weg ist ", open, "das rote Auto", close, "."] }]);
    expect(textOf(output)).toBe(
      fileOf(
        format,
        ["Weg ist <b>das</b>", "<b>rote Auto</b>."].map((cue) => cue),
      ),
    );
  });

  test("a long line is broken in two, after a comma if one is near", () =>
    check(["Call me when you land."], () => "Ruf mich bitte sofort an, wenn du am Flughafen gelandet bist.", [
      "Ruf mich bitte sofort an,\nwenn du am Flughafen gelandet bist.",
    ]));

  test("text without spaces is shared between its words", () =>
    check(["I never said that I", "would sell it."], () => "我从来没有说过，我会把它卖掉。", [
      "我从来没有说过，",
      "我会把它卖掉。",
    ]));

  test.each([
    [
      ["It was", 6, "over."],
      ["It was", "over."],
    ],
    [["Ask Mr.", "Smith."], ["Ask Mr. Smith."]],
    [["I never...", "...said so."], ["I never said so."]],
    [
      ["Wait...", "Who is it?"],
      ["Wait...", "Who is it?"],
    ],
    [["We went to", "Berlin."], ["We went to Berlin."]],
    [
      ["That is the end", "The next one starts."],
      ["That is the end", "The next one starts."],
    ],
    [
      ["<v Ann>I think", "<v\u00a0Bob>\u00a0no way."],
      ["I think", "no way."],
    ],
    [
      ["- Who?\n- The man who", "was here."],
      ["Who?", "The man who was here."],
    ],
    [["It is\n-5 degrees."], ["It is -5 degrees."]],
    [
      ["so we begin", "with this", 1.5, "and go on"],
      ["so we begin with this", "and go on"],
    ],
  ])("the sentences of %j", (cues, expected) => expect(readings(format, cues)).toEqual(expected));

  test("captions without punctuation or pauses are cut to a size that a model can take", () => {
    const lengths = readings(format, Array(50).fill("and then we went on and on")).map(({ length }) => length);
    expect(Math.max(...lengths)).toBeLessThan(150);
    expect(Math.min(...lengths.slice(0, -1))).toBeGreaterThan(50);
  });

  test("a person's translation is read along its source, and written back as it was", () => {
    const source = bytesOf(fileOf(format, ["I never said that I", "would sell it.", "Right?"]));
    const target = fileOf(format, ["Verkaufen?", "Das habe\nich nie gesagt, wirklich niemals in meinem Leben", "oder"]);
    const spans = format.spansAlong(bytesOf(target), source);
    expect(spans.map(({ key }) => key)).toEqual(format.spans(source).map(({ key }) => key));
    expect(
      textOf(
        format.splice(
          source,
          spans.map((span) => ({ ...span, isReviewed: true })),
        ),
      ),
    ).toBe(target);
  });

  const bits = [
    "we",
    "Go",
    " ",
    " ",
    ",",
    ".",
    "...",
    "\n",
    "- ",
    "<i>",
    "</i>",
    "<v A>",
    "{\\an8}",
    "[",
    "]",
    "♪",
    "42",
    "&amp;",
    "<",
    "漢字",
  ];
  const cue = fc
    .array(fc.constantFrom(...bits), { maxLength: 12 })
    .map((parts) => parts.join("").replace(/\n\s*/g, "\n").trim());
  const junk = fc.array(
    fc.constantFrom("ab", " ", "\n\n", "00:01.000 --> 00:02.000", "<b>", "{\\i1}", "&", "7", "字"),
    { maxLength: 8 },
  );

  test("whatever the cues and the model's words, times and markers stay and no cue is emptied", () => {
    const bodiesOf = (file) =>
      file
        .split(/^(?:\d+\n)?\d\d:\d\d:\d\d\S+ --> \S+\n/m)
        .slice(1)
        .map((body) => body.trim());
    const markersOf = (file) => new Set(file.match(/<\/?[ib]>|<v A>|\{\\\w+\}|\d\S+ --> \S+/g));
    const property = fc.property(fc.array(cue, { minLength: 1, maxLength: 6 }), junk, (cues, words) => {
      const file = fileOf(format, cues);
      const spans = format.spans(bytesOf(file));
      expect(new Set(spans.map(({ key }) => key)).size).toBe(spans.length);
      expect(textOf(format.splice(bytesOf(file), spans))).toBe(file);
      const replacements = spans.map(({ key, text }) => ({
        key,
        text: [`x${words.join("")}`, ...text.filter((part) => typeof part !== "string" && part.kind !== "spelling")],
      }));
      const output = textOf(format.splice(bytesOf(file), replacements));
      expect(markersOf(output)).toEqual(markersOf(file));
      expect(bodiesOf(output).map((body) => body !== "" && !/\n\s*\n/.test(body))).toEqual(cues.map(Boolean));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test("WebVTT's header, notes, styles, names and settings stay, and its text is escaped", async () => {
  const head =
    "WEBVTT - Some title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE not spoken\n\nfirst cue\n00:01.000 --> 00:02.000 line:0 align:start\n";
  const tail = "\n\nNOTE\nalso not spoken\n\nlast cue\n00:03.000 --> 00:04.000\n42\n";
  expect(
    await translated(vtt, `${head}Salt &amp; pepper.${tail}`, { "Salt & pepper.": "Salz & Pfeffer > nichts." }),
  ).toBe(`${head}Salz &amp; Pfeffer &gt; nichts.${tail}`);
});

test("times within a cue stay in it, in order", async () => {
  const cues = ["we<00:00:00.500><c> went</c><00:00:01.000><c> there</c>", "and back"];
  expect((await translated(vtt, fileOf(vtt, cues), shout)).match(/<[^>]*>|-->/g)).toEqual(
    fileOf(vtt, cues).match(/<[^>]*>|-->/g),
  );
});

test("a sloppy SRT file is read as players read it", async () => {
  const file = (a, b, c) =>
    `\n1\r\n0:0:1.5 -> 0:0:3 X1:10\r\n\r\n${a}\r\n2\r\n00:00:03,000-->00:00:04,000\r\n${b}\r\n\r\n\r\n00:00:09:000 --> 00:00:10:000\r\n${c}`;
  expect(
    srt.spans(bytesOf(file("We went", "over there.", "The end."))).map(({ text, line }) => [line, writeRich(text)]),
  ).toEqual([
    [5, "We went\n\nover there."],
    [12, "The end."],
  ]);
  expect(await translated(srt, file("We went", "over there.", "The end."), shout)).toBe(
    file("We Went", "Over There.", "The End."),
  );
  expect(await translated(srt, file("We went", "over there.", "The end."), copy)).toBe(
    file("We went", "over there.", "The end."),
  );
});

test("a file without cues is refused with its place, unless it is empty", () => {
  expect(() => srt.spans(bytesOf("\nJust words."))).toThrow(expect.objectContaining({ place: { line: 2, column: 1 } }));
  expect(() => srt.spans(bytesOf(fileOf(srt, ["word ".repeat(2000)])))).toThrow(Malformed);
  expect([srt.spans(bytesOf("")), vtt.spans(bytesOf("WEBVTT\n"))]).toEqual([[], []]);
});
