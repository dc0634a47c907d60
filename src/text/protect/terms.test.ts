import { describe, expect, it } from "vitest";
import { scripted } from "../../../test/support/scripted.ts";
import { withMarks } from "../marked.ts";
import { Inflection } from "./inflection.ts";
import { Terms } from "./terms.ts";

/** The text with what each term becomes in brackets, and a question mark where its form is not known. */
function marked(pair: string, glossary: Record<string, string>, text: string, keep: string[] = []): string {
  const [source, target] = pair.split("-");
  const found = withMarks({ text, marks: new Map() }, new Terms(keep, glossary, { source, target }).find(text));
  return found.text.replace(/\ufffc/g, (_, at) => {
    const { replacement, written, plain } = found.marks.get(at);
    return `[${replacement ?? written}${plain.doubt ? "?" : ""}]`;
  });
}

describe("English terms", () => {
  const glossary = {
    ...{ cart: "Korb", "shopping cart": "Warenkorb", policy: "Richtlinie", box: "Kiste", child: "Kind" },
    ...{ shelf: "Regal", "point of sale": "Kasse", analysis: "Analyse", API: "API", window: "Fenster" },
    ...{ art: "Kunst", new: "neu", car: "Auto", book: "Buch", hop: "hüpfen", delete: "löschen", "log in": "anmelden" },
    ...{ hero: "Held", heroes: "Helden", it: "es", Apple: "Apple", "user list": "Liste", Straße: "Weg" },
  };

  it.each([
    ["the carts, two shopping carts", "the [Körbe], two [Warenkörbe]"],
    ["policies, boxes, children, analyses", "[Richtlinien], [Kisten], [Kinder], [Analysen]"],
    ["the points of sale and our APIs", "the [Kassen] and our [APIs]"],
    ["shelves for heroes", "[Regal?] for [Helden]"],
    ["Carts. Empty Shopping Carts. POLICIES, STRASSE", "[Körbe]. Empty [Warenkörbe]. [Richtlinien], [Weg]"],
    ["the cart's wheel, the carts’ wheels", "the [Korb]'s wheel, the [Körbe]’ wheels"],
    ["deleted, deleting, hopped, logs in", "[löschen?], [löschen?], [hüpfen?], [anmelden?]"],
    ["my iPhones and Widgets", "my [iPhones] and [Widgets]"],
  ])("finds the forms in %s", (text, expected) => {
    expect(marked("en-de", glossary, text, ["iPhone", "Widget"])).toBe(expected);
  });

  it.each([
    "start the news with care, cares, cared and caring",
    "its cartels, apis and carton",
    "a booking was booked, and she books a room",
    "we hoped and are hoping",
    "runs on Microsoft Windows",
    "Apples are sweet",
    "a users list, and shopping\nCARTELS",
    "widgets, WIDGET and iphones",
  ])("finds none in %s", (text) => {
    expect(marked("en-de", glossary, text, ["iPhone", "Widget"])).toBe(text);
  });
});

it.each([
  ["de-en", { Warenkorb: "cart" }, "Warenkörbe, Warenkörben, Warenkorbs", "[carts], [carts], [cart]"],
  ["de-en", { "schwarzes Loch": "black hole" }, "schwarzen Löchern, schwarze Loch", "[black holes], [black hole]"],
  ["de-en", { Spiel: "game", Arbeit: "job", Apfel: "apple" }, "Spieler arbeiten, Äpfel", "Spieler arbeiten, [apples]"],
  [
    "fr-en",
    { port: "port", journal: "log", cour: "yard" },
    "la porte, le cours, les journaux",
    "la porte, le cours, les [logs]",
  ],
  ["fr-de", { "carte de crédit": "Kreditkarte" }, "vos cartes de crédit", "vos [Kreditkarten]"],
  ["es-en", { aplicación: "app", luz: "light", caso: "case" }, "aplicaciones, luces, casa", "[apps], [lights], casa"],
  ["it-en", { "buco nero": "black hole" }, "i buchi neri", "i [black holes]"],
  ["pt-en", { botão: "button" }, "os botões", "os [buttons]"],
  ["nl-en", { naam: "name", map: "folder" }, "namen en mappen", "[names] en [folders]"],
  ["ru-en", { корзина: "cart" }, "в корзине", "в [cart?]"],
  ["en-fr", { user: "usager", delete: "effacer" }, "users, deletes", "[usagers], [effacer?]"],
  ["en-ja", { cart: "カート" }, "two carts", "two [カート]"],
  ["en-fi", { cart: "kori" }, "two carts", "two [kori?]"],
])("in %s, %j is found in %s", (pair, glossary, text, expected) => {
  expect(marked(pair, glossary, text)).toBe(expected);
});

it.each([
  ["en", "entry>entries|knife>knives|human>humans|chairman>chairmen|bill of lading>bills of lading|key>keys"],
  ["de", "Rechnung>Rechnungen|Baum>Bäume|Apfel>Äpfel|Ordner>Ordner|Kundin>Kundinnen|Ergebnis>Ergebnisse"],
  ["fr", "trou noir>trous noirs|mot de passe>mots de passe|réseau>réseaux|prix>prix|panier d'achat>paniers d'achat"],
  [
    "es",
    "cúmulo abierto>cúmulos abiertos|sesión>sesiones|red>redes|análisis>análisis|carro de compra>carros de compra",
  ],
  ["pt", "item>itens|canal>canais|nível>níveis"],
  ["it", "carrello>carrelli|banca>banche|file>file|problema>problemi"],
])("writes plurals in %s", (language, pairs) => {
  for (const [singular, plural] of pairs.split("|").map((pair) => pair.split(">"))) {
    expect(Inflection.of(language).pluralOf(singular)).toBe(plural);
  }
});

it.each([
  ["de", "Faktura>Fakturas?|Update>Updaten?|Ziffer>Ziffer?|Stadion>Stadionen?|Kontinent>Kontinenten?|Brand>Bränder?"],
  ["de", "Datum>Daten|Pflicht>Pflichten|Button>Buttons|Start>Starts|Firma>Firmen|Dokument>Dokumente|Anfrage>Anfragen"],
  ["fr", "vitrail>vitrails?|arc-en-ciel>arc-en-ciels?|bon de travail>bons de travail"],
  ["es", "resumen>resumenes?|factura>facturas"],
  ["pt", "capitão>capitões?|versão>versões"],
  ["it", "carico>carici?|fattura>fatture"],
])("doubts a plural in %s only if it is a guess: %s", (language, pairs) => {
  for (const [singular, plural] of pairs.split("|").map((pair) => pair.split(">"))) {
    expect(marked(`en-${language}`, { thing: singular }, "things")).toBe(`[${plural}]`);
  }
});

it.each([
  ["It is in the carts.", "Es ist in den Warenkörben."],
  ["It is the price of the cart.", "Es ist der Preis des Warenkorbes."],
  ["He deletes a cart.", "Er löscht einen Warenkorb."],
])("keeps the model's own form of a translation: %s", async (source, target) => {
  const model = scripted(() => target);
  const { text } = await model.translate(source, {
    glossary: new Map([
      ["cart", "Warenkorb"],
      ["delete", "löschen"],
    ]),
  });
  expect([text, model.shown]).toEqual([target, [source]]);
});
