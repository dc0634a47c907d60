import { localeOf } from "../languages/language.ts";

/** As HTML and EPUB write it. */
export const directionOf = (language: string): "ltr" | "rtl" =>
  /^(Arab|Hebr|Thaa|Nkoo|Syrc|Adlm|Rohg)$/.test(localeOf(language)?.script ?? "") ? "rtl" : "ltr";
