/** How a language writes numbers, money, dates and times. Intl knows all but the number words. */
import { NumberWords } from "./number-words.ts";

const LATIN = { numberingSystem: "latn" } as const;
const MONTHS = Array.from({ length: 12 }, (_, month) => month + 1);

export interface CalendarDate {
  readonly year?: number;
  /** From 1. */
  readonly month: number;
  readonly day?: number;
}

const made = new Map<string, Promise<Conventions>>();

/** Lists of words are in small letters, without the full stop of an abbreviation. */
export class Conventions {
  readonly language: string;
  private readonly memory = new Map<string, unknown>();

  private constructor(
    private readonly locale: string,
    readonly numberWords: NumberWords | undefined,
  ) {
    this.language = new Intl.Locale(locale).language;
  }

  /** Undefined for a language that Intl lacks, since it would answer for English. */
  static async of(locale: Intl.Locale | undefined): Promise<Conventions | undefined> {
    if (!locale) return undefined;
    const { baseName, language } = locale;
    if (!made.has(baseName)) {
      if (Intl.NumberFormat.supportedLocalesOf(baseName).length === 0) return undefined;
      made.set(
        baseName,
        NumberWords.of(language).then((words) => new Conventions(baseName, words)),
      );
    }
    return made.get(baseName);
  }

  /** Intl's formats are slow to make. */
  remembered<Value>(key: string, make: () => Value): Value {
    if (!this.memory.has(key)) this.memory.set(key, make());
    return this.memory.get(key) as Value;
  }

  private numberParts(value: number, options: Intl.NumberFormatOptions = {}): Intl.NumberFormatPart[] {
    const format = (): Intl.NumberFormat => new Intl.NumberFormat(this.locale, { ...LATIN, ...options });
    return this.remembered(`number ${JSON.stringify(options)}`, format).formatToParts(value);
  }

  private dateFormat(options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
    const format = (): Intl.DateTimeFormat =>
      new Intl.DateTimeFormat(this.locale, { ...LATIN, calendar: "gregory", timeZone: "UTC", ...options });
    return this.remembered(`date ${JSON.stringify(options)}`, format);
  }

  private dateParts(date: Date, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormatPart[] {
    return this.dateFormat(options).formatToParts(date);
  }

  get separators(): { readonly group: string; readonly decimal: string } {
    return this.remembered("separators", () => {
      const parts = this.numberParts(1234567.5);
      return { group: valuesOf(parts, "group")[0] ?? "", decimal: valuesOf(parts, "decimal")[0] };
    });
  }

  /** `amount` is a number as this language writes it, perhaps with a word such as "million". */
  money(amount: string, symbol: string): string {
    const [before, after] = this.remembered("money", () =>
      textOf(this.numberParts(7, { style: "currency", currency: "EUR", maximumFractionDigits: 0 })).split("7"),
    );
    return before.replace(/€|EUR/, () => symbol) + amount + after.replace(/€|EUR/, () => symbol);
  }

  /** "us-dollar" and "usd". */
  currencyNames(currency: string): string[] {
    return this.remembered(`currency ${currency}`, () =>
      wordsOf(
        [1, 2, 5].flatMap((n) => this.numberParts(n, { style: "currency", currency, currencyDisplay: "name" })),
        "currency",
      ),
    );
  }

  /** "kilogramm" and "kg". */
  unitNames(unit: string): string[] {
    return this.remembered(`unit ${unit}`, () =>
      (["long", "short"] as const).flatMap((unitDisplay) =>
        wordsOf(
          [1, 2, 5].flatMap((n) => this.numberParts(n, { style: "unit", unit, unitDisplay })),
          "unit",
        ),
      ),
    );
  }

  /** "milliarde", "milliarden" and "mrd" for 9. Empty if the language counts otherwise, as Chinese does. */
  scaleWords(exponent: number): string[] {
    return this.remembered(`scale ${exponent}`, () =>
      (["long", "short"] as const).flatMap((compactDisplay) =>
        [1, 2, 5, 20].flatMap((n) => {
          const parts = this.numberParts(n * 10 ** exponent, { notation: "compact", compactDisplay });
          return valuesOf(parts, "integer").join("") === String(n) ? wordsOf(parts, "compact") : [];
        }),
      ),
    );
  }

  /** "3,5 Millionen", or "350万". */
  large(value: number): string {
    return textOf(
      this.numberParts(value, { notation: "compact", compactDisplay: "long", maximumSignificantDigits: 15 }),
    );
  }

  /** For each month its names in full, and abbreviated. Empty where a month is only numbered. */
  get months(): readonly { readonly long: string[]; readonly short: string[] }[] {
    return this.remembered("months", () =>
      MONTHS.map((number) => {
        const date = new Date(Date.UTC(2000, number - 1, 15));
        const names = (month: "long" | "short"): string[] =>
          wordsOf(
            [...this.dateParts(date, { month }), ...this.dateParts(date, { month, day: "numeric" })],
            "month",
          ).filter((name) => !/\d/.test(name));
        return { long: names("long"), short: names("short") };
      }),
    );
  }

  date({ year, month, day }: CalendarDate): string {
    const date = new Date(Date.UTC(year ?? 2000, month - 1, day ?? 1));
    const [withYear, withDay] = [year, day].map((part) => (part === undefined ? undefined : ("numeric" as const)));
    return textOf(this.dateParts(date, { year: withYear, month: "long", day: withDay }));
  }

  /** From the day `first` to a date in the same month. */
  days(first: number, { year, month, day }: CalendarDate): string {
    const [from, to] = [first, day].map((each) => Date.UTC(year ?? 2000, month - 1, each));
    const format = this.dateFormat({ year: year ? "numeric" : undefined, month: "long", day: "numeric" });
    return textOf(format.formatRangeToParts(from, to));
  }

  time(hour: number, minute: number): string {
    return textOf(this.dateParts(new Date(Date.UTC(2000, 0, 1, hour, minute)), { hour: "numeric", minute: "2-digit" }));
  }

  /** What marks an hour of the clock as one after noon: "pm", "nachmittags", "du soir". */
  get afternoonWords(): string[] {
    return this.remembered("afternoon", () =>
      [12, 15, 20, 23].flatMap((hour) =>
        [undefined, "long" as const].flatMap((dayPeriod) =>
          wordsOf(
            this.dateParts(new Date(Date.UTC(2000, 0, 1, hour)), { hour: "numeric", hour12: true, dayPeriod }),
            "dayPeriod",
          ),
        ),
      ),
    );
  }

  get and(): string {
    return this.remembered("and", () => new Intl.ListFormat(this.locale).format(["1", "2"]).slice(1, -1).trim());
  }
}

type Parts = readonly { readonly type: string; readonly value: string }[];

const valuesOf = (parts: Parts, type: string): string[] =>
  parts.flatMap((part) => (part.type === type ? part.value : []));
const wordsOf = (parts: Parts, type: string): string[] => [
  ...new Set(valuesOf(parts, type).map((word) => word.toLowerCase().replace(/\.$/, "").replace(/\s/g, " "))),
];
/** With ordinary spaces, as people type them. */
const textOf = (parts: Parts): string =>
  parts
    .map(({ value }) => value)
    .join("")
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(/[\u200e\u200f]/g, "");
