import { describe, expect, test } from "vitest";
import { bytesOf, shouted, shown, spliced, testFormat, textOf } from "../../../test/support/format-suite.ts";
import { strings } from "./strings.ts";
import { xcstrings } from "./xcstrings.ts";

describe(".strings", () => {
  testFormat(strings, {
    file: '/* A "note" */\n"a" = "Say \\"hi\\"\\U2026";\n\n// Another\nb="%@ has %lld"; /* after */\n"Own words";\n"d" = "Two\nlines";\n',
    malformed: [
      ['"a" = "x"\n"b" = "y";', 1, 10],
      ['"a" = "x;\n', 1, 7],
      ['"a" = "x";\n/* open', 2, 1],
    ],
  });

  test("UTF-16, escapes and comments are kept", () => {
    const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
    const file = utf16('/* notes */\n"k\\"" = "say \\"hi\\"";\n');
    const replacements = strings.spans(file).map(({ key, text }) => ({ key, text: shouted(text) }));
    expect(Buffer.from(strings.splice(file, replacements, "de"))).toEqual(
      utf16('/* notes */\n"k\\"" = "SAY \\"HI\\"";\n'),
    );
  });

  test("swapped arguments are numbered", () => {
    expect(spliced(strings, '"a" = "%@ has %lld";', (text) => text.toReversed())).toBe('"a" = "%2$lld has %1$@";');
  });

  test("named arguments and the marks of automatic inflection are codes", () => {
    expect(spliced(strings, '"a" = "Add ^[%1$(count)lld cat](inflect: true) for %2$(who)@";', shouted)).toBe(
      '"a" = "ADD ^[%1$(count)lld CAT](inflect: true) FOR %2$(who)@";',
    );
  });

  test("a string that is left out takes its comment along", () => {
    const output = spliced(strings, '/* A */\n"a" = "x";\n/* B */\n"b" = "y";\n', (text, key) =>
      key === "b" ? text : undefined,
    );
    expect(output).toBe('/* B */\n"b" = "y";\n');
  });
});

describe(".xcstrings", () => {
  const asXcode = (strings: unknown) =>
    JSON.stringify({ sourceLanguage: "en", strings, version: "1.0" }, null, 2).replaceAll('": ', '" : ');
  const unit = (value: string, state = "translated") => ({ stringUnit: { state, value } });
  const draft = (value: string) => unit(value, "needs_review");
  const plural = (forms: object) => ({ variations: { plural: forms } });
  const files = plural({ one: unit("%lld file"), other: unit("%lld files") });

  testFormat(xcstrings, {
    file: asXcode({
      Bare: {},
      Done: { comment: "A note", localizations: { de: unit("Fertig"), fr: unit("Fini") } },
      files: { localizations: { en: files } },
      tap: { localizations: { en: { variations: { device: { mac: unit("Click"), other: unit("Tap") } } } } },
    }),
    target: "de",
    malformed: [['{"strings": {}}', 1, 1]],
  });

  test("a key with no English is the source, a flagged one is skipped, and Xcode's spacing and order stay", () => {
    const skipped = { shouldTranslate: false };
    const file = asXcode({ Hi: {}, Id: skipped, k: { localizations: { da: unit("Ja"), en: unit("Yes") } } });
    expect(spliced(xcstrings, file, shouted, "de")).toBe(
      asXcode({
        Hi: { localizations: { de: draft("HI") } },
        Id: skipped,
        k: { localizations: { da: unit("Ja"), de: draft("YES"), en: unit("Yes") } },
      }),
    );
  });

  test("plurals get the target's forms, in a substitution too", () => {
    const counted = (variations: object) => ({ argNum: 1, formatSpecifier: "lld", ...variations });
    const en = {
      ...unit("Got %#@n@"),
      substitutions: { n: counted(plural({ one: unit("%arg cat"), other: unit("%arg cats") })) },
    };
    const output = spliced(
      xcstrings,
      asXcode({ a: { localizations: { en: files } }, b: { localizations: { en } } }),
      shouted,
      "pl",
    );
    const forms = (count: string, noun: string) =>
      plural({
        ...{ few: draft(`${count}=3 ${noun}S`), many: draft(`${count}=5 ${noun}S`) },
        ...{ one: draft(`${count}=1 ${noun}`), other: draft(`${count}=1.5 ${noun}S`) },
      });
    const pl = { ...draft("GOT %#@n@"), substitutions: { n: counted(forms("%arg", "CAT")) } };
    expect(output).toBe(
      asXcode({ a: { localizations: { en: files, pl: forms("%lld", "FILE") } }, b: { localizations: { en, pl } } }),
    );
  });

  test("a person's plural for a plain source counts as its translation, and a person's text is not for review", () => {
    const file = bytesOf(
      asXcode({ "%lld left": { localizations: { de: plural({ one: unit("Eins"), other: unit("Viele") }) } } }),
    );
    expect(shown(xcstrings.spans(file, "de")[0].translation?.text)).toBe("Viele");
    const output = xcstrings.splice(file, [{ key: "%lld left", text: ["Reste"], isReviewed: true }], "fr");
    expect(JSON.parse(textOf(output)).strings["%lld left"].localizations.fr).toEqual(unit("Reste"));
  });
});
