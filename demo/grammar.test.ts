import { expect, test } from "vitest";
import { generatePairs } from "./grammar.ts";

const pairs = generatePairs(30_000, 1);

test("the seed decides the pairs", () => {
  expect(generatePairs(50, 2)).toEqual(generatePairs(50, 2));
  expect(generatePairs(50, 2)).not.toEqual(generatePairs(50, 3));
});

test("no English sentence comes twice", () => {
  expect(pairs).toHaveLength(30_000);
  expect(new Set(pairs.map(([english]) => english)).size).toBe(30_000);
});

test("the English decides the German, whatever the seed", () => {
  const known = new Map(pairs);
  const again = generatePairs(10_000, 2).filter(([english]) => known.has(english));
  expect(again.length).toBeGreaterThan(500);
  expect(again.filter(([english, german]) => known.get(english) !== german)).toEqual([]);
});

test("a sentence has 4 to 14 words, a capital and an end mark", () => {
  expect(pairs.flat().filter((text) => !/^\p{Lu}\p{L}*(,? \p{L}+){3,13}[.?]$/u.test(text))).toEqual([]);
});

test("the last pairs are as long as the first, so they can be held out", () => {
  const meanWords = (slice: string[][]): number =>
    slice.reduce((sum, [english]) => sum + english.split(" ").length, 0) / slice.length;
  expect(Math.abs(meanWords(pairs.slice(0, 3000)) - meanWords(pairs.slice(-3000)))).toBeLessThan(0.2);
});

test.for<[fact: string, english: RegExp, german: RegExp]>([
  ["masculine nominative, definite", /^The old man /, /^Der alte Mann\b/],
  ["masculine nominative, indefinite", /^An old man /, /^Ein alter Mann\b/],
  ["feminine nominative", /^A tired woman /, /^Eine müde Frau\b/],
  ["neuter nominative, indefinite", /^A friendly girl /, /^Ein freundliches Mädchen\b/],
  ["plural nominative, definite", /^The black cats /, /^Die schwarzen Katzen /],
  ["plural nominative, bare", /^Black cats /, /^Schwarze Katzen /],
  ["masculine accusative, definite", /the long letter\b/, /den langen Brief\b/],
  ["masculine accusative, indefinite", /a fresh apple\b/, /einen frischen Apfel\b/],
  ["feminine accusative", /the new door\b/, /die neue Tür\b/],
  ["neuter accusative, definite", /the new book\b/, /das neue Buch\b/],
  ["neuter accusative, indefinite", /a small window\b/, /ein kleines Fenster\b/],
  ["plural accusative, bare", /(eat|eats|eaten) fresh eggs/, /frische Eier\b/],
  ["helfen takes the dative", /help(s|ed)? the old woman\b/, /der alten Frau\b/],
  ["folgen takes the dative", /follow(s|ed)? a tired horse\b/, /einem müden Pferd\b/],
  ["mit takes the dative", /with a queen\b/, /mit einer Königin\b/],
  ["the dative plural adds -n", /with the children/, /mit den Kindern\b/],
  ["the dative plural adds no second -n", /with the women/, /mit den Frauen\b/],
  ["the bare dative plural", /follow(s|ed)? old men\b/, /alten Männern\b/],
  ["the recipient comes first", /the king a ball\b/, /dem König einen Ball\b/],
  ["first person", /^I read /, /^Ich lese /],
  ["third person, with a changed vowel", /^She reads /, /^Sie liest /],
  ["plural verb", /^They read /, /^Sie lesen /],
  ["people essen", /^The man eats /, /^Der Mann isst /],
  ["animals fressen", /^The dog eats /, /^Der Hund frisst /],
  ["a modal sends the infinitive to the end", /^He must buy /, /^Er muss [^,]+ kaufen[.,]/],
  ["the perfect sends the participle to the end", /^We have written /, /^Wir haben [^,]+ geschrieben[.,]/],
  ["folgen forms the perfect with sein", /^He has followed /, /^Er ist [^,]+ gefolgt[.,]/],
  ["weil sends the verb to the end", / because he sees /, /, weil er [^,]+ sieht\.$/],
  ["dass sends the auxiliary behind the participle", / that I have found /, /, dass ich [^,]+ gefunden habe\.$/],
  ["wenn sends the modal behind the infinitive", /^When we can open /, /^Wenn wir [^,]+ öffnen können, /],
  ["the verb is second after an adverb", /^Today the child gives /, /^Heute gibt das Kind /],
  ["the verb is second after a clause", /, she shows /, /, zeigt sie /],
  ["a question starts with the verb", /^Does he help /, /^Hilft er .+\?$/],
  ["a question starts with the auxiliary", /^Have they seen /, /^Haben sie .+ gesehen\?$/],
  ["want to asks with do in English alone", /^Does she want to /, /^Will sie .+en\?$/],
])("%s", ([, englishPattern, germanPattern]) => {
  const examples = pairs.filter(([english]) => englishPattern.test(english));
  expect(examples.length).toBeGreaterThan(0);
  expect(examples.filter(([, german]) => !germanPattern.test(german))).toEqual([]);
});

test.for<[fault: string, pattern: RegExp]>([
  ["a before a vowel", /\ba [aeiou]/i],
  ["an before a consonant", /\ban [^aeiou]/i],
  ["an inflected verb after do", /^Do(es)? (he|she|I|we|they) \w+s\b/],
  ["a singular verb after a plural", /^(We|They|The (men|children|dogs)) (has|\w+s)\b/],
  ["a thing as the subject", /^(The|An?) (apple|book|ball|door)/],
  ["an animal that reads or buys", /^The (dog|cat|horse)s? (read|buy)/],
  ["when with the perfect", /^(?=.*\bwhen\b).*\bha(s|ve)\b/i],
  ["the same noun twice", /\b(dog|king)\b.*\b\1\b/],
])("the English never has %s", ([, pattern]) => {
  expect(pairs.filter(([english]) => pattern.test(english))).toEqual([]);
});
