import { describe, expect, it } from "vitest";
import { scripted } from "../../../test/support/scripted.ts";

const known = /^[▁!-~äöüß’€°]+$/;
const writing = (output: string, pair = "en-de") => scripted(() => output, { pair, known });

it.each([
  ["I have 3 children.", "Ich habe drei Kinder."],
  ["She has twenty-seven books.", "Sie hat siebenundzwanzig Bücher."],
  ["She has twenty-seven books.", "Sie hat 27 Bücher."],
  ["It is 10:30.", "Es ist halb elf."],
  ["Come at 10 p.m.", "Komm um 22 Uhr."],
  ["Come at 7:15 pm.", "Komm abends um Viertel nach sieben."],
  ["We are open 9:00-17:30.", "Wir haben von 9 bis 17.30 Uhr geöffnet."],
  ["The book costs $20.", "Das Buch kostet 20 Dollar."],
  ["The book costs $20.", "Das Buch kostet 20 $."],
  ["It cost $3.5 billion.", "Es kostete 3,5 Milliarden Dollar."],
  ["It cost EUR 74 million.", "Es kostete 74 Millionen Euro."],
  ["It cost EUR 4.65 billion.", "Es kostete 4,65 Mrd. EUR."],
  ["It cost EUR 1 019 million.", "Es kostete 1 019 Mio. Euro."],
  ["It cost USD 12 m in all.", "Es kostete insgesamt 12 Millionen US-Dollar."],
  ["It cost EUR 20 each.", "Es kostete je 20 Euro."],
  ["We met on March 3, 2021.", "Wir trafen uns am 3. März 2021."],
  ["It is on March 3-5, 2021.", "Es ist vom 3. bis 5. März 2021."],
  ["Come at 3:00 in the afternoon.", "Komm um 15 Uhr."],
  ["He won 3-1.", "Er gewann 3:1."],
  ["It grew in 1990-95.", "Es wuchs von 1990 bis 1995."],
  ["It rose by 5%.", "Es stieg um fünf Prozent."],
  ["It cost 7,300,115 dollars.", "Es kostete 7 300 115 Dollar."],
  ["Get version 3.11 now.", "Hol jetzt Version 3.11."],
  ["It leaves at 21:43.", "Er fährt um 21.43 Uhr."],
  ["It was in the 1980s.", "Es war in den achtziger Jahren."],
  ["We met in May 1951.", "Wir trafen uns im Mai des Jahres 1951."],
  ["In 2019 100 people came.", "2019 kamen 100 Leute."],
  ["In May 2 people came.", "Im Mai kamen zwei Leute."],
  ["It has two billion users.", "Es hat zwei Milliarden Nutzer."],
  ["It is 5 m long.", "Es ist 5 Meter lang."],
  ["It is .5 mm long.", "Es ist 0,5 mm lang."],
  ["It is carbon dioxide.", "Es ist CO2."],
  ["He lived in the sixties.", "Er lebte in den 1960er Jahren."],
])("takes %s as %s, at once and with no warning", async (source, output) => {
  const model = writing(output);
  expect(await model.translate(source)).toMatchObject({ text: output, warnings: [] });
  expect(model.shown).toHaveLength(1);
});

it.each([
  ["en-fr", "The 21st century.", "Le XXIe siècle."],
  ["en-ro", "It cost $20 million.", "A costat 20 de milioane de dolari."],
  ["en-fr", "It has two billion users.", "Il a deux milliards d'utilisateurs."],
  ["en-fr", "It has eighty million users.", "Il en a quatre-vingt millions."],
  ["en-ro", "It has three million users.", "Are trei milioane de utilizatori."],
  ["en-es", "It has five million users.", "Tiene cinco millones de usuarios."],
  ["en-es", "It has 5 billion users.", "Tiene 5 mil millones de usuarios."],
  ["fr-en", "Il part vers 14 h 30.", "He leaves at about 2:30 pm."],
  ["ro-en", "La ora 3 am plecat.", "I left at three."],
])("takes the forms of %s: %s", async (pair, source, text) => {
  const model = writing(text, pair);
  expect(await model.translate(source)).toMatchObject({ text, warnings: [] });
  expect(model.shown).toHaveLength(1);
});

it("does not hide the German word am with a time", async () => {
  const model = scripted((text) => text.replace("Um", "At").replace("10:45", "4").replace("am Montag", "on Monday"), {
    pair: "de-en",
  });
  expect(await model.textOf("Um 10:45 am Montag.")).toBe("At 10:45 on Monday.");
});

it("reads a long row of numbers", async () => {
  const text = `£ Row ${"100 ".repeat(10_000)}`;
  expect(await scripted((shown) => shown).textOf(text)).toBe(text);
});

it.each([
  ["en-de", "We paid 1,234.50 dollars.", "Wir zahlten 1,234.50 Dollar.", "Wir zahlten 1.234,50 Dollar."],
  ["en-fr", "We paid 1,234.50 dollars.", "On a payé 1,234.50 dollars.", "On a payé 1\u202f234,50 dollars."],
  ["de-en", "Es wiegt 2,5 kg.", "It weighs 2,5 kg.", "It weighs 2.5 kg."],
  ["en-de", "It costs $20.", "Es kostet $20.", "Es kostet 20 $."],
])("gives a value the target's form (%s): %s", async (pair, source, output, text) => {
  expect(await writing(output, pair).translate(source)).toMatchObject({ text, warnings: [] });
});

describe("a value that the model changes is written for it, round a stand-in", () => {
  it.each([
    ["$20", "20 zehn Euro", "20 $"],
    ["twenty-seven", "zwanzig", "27"],
    ["March 3, 2021", "March 3, 2021", "3. März 2021"],
    ["September 4", "September 4", "4. September"],
    ["23:16", "23 Uhr an 16", "23:16"],
    ["$8", "nur8 Dollar", "8 $"],
    ["32S", "32 S", "32S"],
    ["1/2", "fünfzehn", "1/2"],
    ["20 dollars", "20 Euro", "20 $"],
    ["EUR 20", "20 USD", "20 €"],
    ["March 3-5, 2021", "March 3-5, 2021", "3.–5. März 2021"],
    ["3-5 March", "3-5 Mai", "3.–5. März"],
    ["6 November", "sechs Uhr November", "6. November"],
    ["3:00", "15.00 Uhr", "3:00"],
    ["September 20", "20 auf September", "20. September"],
    ["4 February", "vier. Februar", "4. Februar"],
    ["3-1", "31", "3-1"],
    ["2:1", "1 zu 2", "2:1"],
    ["9:00-17:30", "neunundvierzig", "9:00-17:30"],
    ["5 pm", "5 Uhr", "17:00"],
    ["+1 (555) 010-4477", "+um (555) vierzig 010-4477", "+1 (555) 010-4477"],
    ["42A", "42", "42A"],
    ["-15", "15", "-15"],
    ["-1,500", "1.500", "-1.500"],
    ["7,300,115", "7,300,15", "7.300.115"],
    ["2 billion", "2 Billionen", "2 Milliarden"],
    ["two billion", "zwei Billionen", "2 Milliarden"],
    ["-$5", "5 $", "-5 $"],
    ["$5k", "5 $", "5.000 $"],
    ["$.99", "99 $", "0,99 $"],
    ["5 m", "5 mm", "5 m"],
    ["5 g", "5 Kilogramm", "5 g"],
    ["5 mg", "5 g", "5 mg"],
    ["09:00", "21:00", "09:00"],
    ["100 200", "100", "100 200"],
    ["10.0.0.255", "10,0,0,255", "10.0.0.255"],
    ["70 mph", "70 km/h", "70 mph"],
  ])("%s, not %s", async (value, wrong, right) => {
    const model = scripted((text) => text.replace("It is", "Es ist").replace(value, wrong), { known });
    expect(await model.translate(`It is ${value}.`)).toMatchObject({ text: `Es ist ${right}.`, warnings: [] });
  });

  it("and so is one whose sign the model lacks", async () => {
    const model = scripted((text) => text.replace("It is", "Es ist"));
    expect(await model.textOf("It is £1,250.")).toBe("Es ist 1.250 £.");
  });
});

it.each([
  ["I have 3 cats.", "Ich habe Katzen.", "placed", "3"],
  ["It costs $20.", "Es ist teuer.", "placed", "$20"],
  ["I have cats.", "Ich habe 300 Katzen.", "digits", "300"],
  ["Mary likes cities.", "Mary mag 12 Städte.", "digits", "12"],
  ["It costs $20.", "Es kostet 20 Dollar zehn.", "digits", "zehn"],
])("names what is wrong when %s becomes %s", async (source, output, kind, item) => {
  const { warnings, confidence } = await writing(output).translate(`\n${source}`);
  expect(warnings).toEqual([{ kind, item, line: 2, message: expect.stringContaining(`"${item}"`) }]);
  expect(confidence).toBeLessThan(0.5);
});

it.each(["BX-3325", "3/23/2035", "485-294-5676"])("gives %s no genitive from its stand-in", async (code) => {
  const model = scripted((text) => (text.includes("Tom") ? "Es ist Toms Ort." : "Es ist weg."), { known });
  expect(await model.textOf(`It is at ${code}.`)).toBe(`Es ist ${code} Ort.`);
});
