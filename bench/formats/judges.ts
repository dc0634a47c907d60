/** The formats' own tools, as judges of a translated file. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInstance } from "i18next";
import { IntlMessageFormat } from "intl-messageformat";
import { parse } from "yaml";
import { messageOf } from "../../src/base/errors.ts";

export interface Trial {
  /** Paths of the two files. */
  readonly source: string;
  readonly output: string;
  readonly target: string;
  /** An empty folder for the judge's own files. */
  readonly scratch: string;
}

export interface Judge {
  readonly name: string;
  /** The Debian package that it lacks, if any. */
  readonly lacks?: () => string | undefined;
  /** What it finds wrong. */
  faults(trial: Trial): string[] | Promise<string[]>;
}

export const lacking = (program: string, from: string): string | undefined =>
  spawnSync(program, ["--version"]).error ? from : undefined;

/** A program's complaints, if it fails. */
export function complaintsOf(program: string, ...args: string[]): string[] {
  const { status, stderr } = spawnSync(program, args, { encoding: "utf8" });
  return status === 0 ? [] : stderr.trim().split("\n");
}

export function report(what: string, faults: readonly string[]): void {
  console.log(`  ${what}: ${faults.length === 0 ? "no fault" : `${faults.length} FAULTS`}`);
  for (const fault of faults.slice(0, 10)) console.log(`    ${fault.slice(0, 200)}`);
  if (faults.length > 0) process.exitCode = 1;
}

const readJson = (path: string): Record<string, unknown> => JSON.parse(readFileSync(path, "utf8"));

function stringsIn(data: unknown, path = ""): [string, string][] {
  if (typeof data === "string") return [[path, data]];
  return Object.entries(data ?? {}).flatMap(([name, value]) =>
    stringsIn(value, path === "" ? name : `${path}.${name}`),
  );
}

export const msgfmt: Judge = {
  name: "msgfmt -c",
  lacks: () => lacking("msgfmt", "gettext"),
  // It would pass over a machine's entries, which are fuzzy.
  faults: ({ output, scratch }) => complaintsOf("msgfmt", "-c", "--use-fuzzy", "-o", join(scratch, "out.mo"), output),
};

/** Symfony carries the schemas of OASIS. */
const SCHEMAS = "/usr/share/php/Symfony/Component/Translation/Resources/schemas";

const xliffSchema = (name: string): Judge => ({
  name,
  lacks: () => lacking("xmllint", "libxml2-utils") ?? (existsSync(SCHEMAS) ? undefined : "php-symfony-translation"),
  faults({ output, scratch }) {
    const local = readFileSync(join(SCHEMAS, name), "utf8").replace(/[^"]*\/xml\.xsd"/, `${SCHEMAS}/xml.xsd"`);
    writeFileSync(join(scratch, name), local);
    return complaintsOf("xmllint", "--nonet", "--noout", "--schema", join(scratch, name), output);
  },
});

export const aapt2: Judge = {
  name: "aapt2",
  lacks: () => lacking("aapt2", "aapt"),
  faults({ output, scratch }) {
    const [values, compiled, manifest] = ["res/values", "res.zip", "manifest.xml"].map((name) => join(scratch, name));
    mkdirSync(values, { recursive: true });
    writeFileSync(join(values, "strings.xml"), readFileSync(output));
    writeFileSync(manifest, '<manifest package="org.example"/>');
    return [
      ...complaintsOf("aapt2", "compile", "--dir", join(scratch, "res"), "-o", compiled),
      ...complaintsOf("aapt2", "link", "--manifest", manifest, "-o", join(scratch, "app.apk"), compiled),
    ];
  },
};

const COUNTS = [0, 1, 2, 5, 21, 1.5, 1_000_000];

const i18next: Judge = {
  name: "i18next",
  async faults({ source, output, target }) {
    const app = createInstance();
    await app.init({ lng: target, fallbackLng: false, resources: { [target]: { translation: readJson(output) } } });
    return stringsIn(readJson(source)).flatMap(([path, text]) => {
      const values = Object.fromEntries(Array.from(text.matchAll(/\{\{-? ?(\w+)/g), ([, name]) => [name, "7"]));
      const key = path.replace(/_(one|other)$/, "");
      return (key === path ? [7] : COUNTS).flatMap((count) => {
        const shown = app.t(key, { ...values, count });
        return app.exists(key, { count }) && !/\{\{|\$t\(/.test(shown) ? [] : [`${key} for ${count}: ${shown}`];
      });
    });
  },
};

/** The names of a message's arguments and tags, as the runtime reads it. */
function namesIn(message: string, language: string): string {
  const names = new Set<string>();
  JSON.stringify(new IntlMessageFormat(message, language).getAst(), (_, node) => {
    if (node?.type > 0 && typeof node.value === "string") names.add(node.value);
    return node;
  });
  return [...names].sort().join();
}

const icu = (hasQuoting: boolean): Judge => ({
  name: "intl-messageformat",
  faults({ source, output, target }) {
    const translations = readJson(output);
    const asIcu = (text: unknown): string =>
      hasQuoting ? `${text}` : `${text}`.replaceAll("'", "''").replaceAll("<", "‹");
    return Object.entries(readJson(source)).flatMap(([key, text]) => {
      if (key.startsWith("@")) return [];
      try {
        const [wanted, found] = [namesIn(asIcu(text), "en"), namesIn(asIcu(translations[key]), target)];
        return wanted === found && key in translations ? [] : [`${key} has (${found}), not (${wanted})`];
      } catch (error) {
        return [`${key}: ${messageOf(error)}`];
      }
    });
  },
});

const rails: Judge = {
  name: "YAML 1.1",
  faults({ source, output, target }) {
    const [english, translated] = [source, output].map((path) => parse(readFileSync(path, "utf8"), { version: "1.1" }));
    const found = new Map(stringsIn(translated[target]));
    return stringsIn(english.en).flatMap(([key]) =>
      found.has(key) || key.endsWith(".one") ? [] : [`${key} is no string`],
    );
  },
};

const strictJson: Judge = { name: "JSON.parse", faults: ({ output }) => (readJson(output) ? [] : ["It is empty."]) };

/** By the name of a file in data/documents. One that is not listed has no tool that can be had here. */
export const JUDGES: Readonly<Record<string, Judge | undefined>> = {
  "i18next.en.json": i18next,
  "icu.en.json": icu(true),
  "intl_en.arb": icu(false),
  "chrome-messages.json": strictJson,
  "rails.en.yml": rails,
  "allauth.en.po": msgfmt,
  "angular-1.2.xlf": xliffSchema("xliff-core-1.2-strict.xsd"),
  "website-2.0.xlf": xliffSchema("xliff-core-2.0.xsd"),
  "android-strings.xml": aapt2,
  "Sparkle.strings": undefined,
  "Localizable.xcstrings": strictJson,
};
