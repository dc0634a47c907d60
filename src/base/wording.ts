/** How numbers and names stand in messages. */

/** 12,345. Intl takes 15 ms to start, which a small number is spared. */
export const formatNumber = (n: number): string =>
  Math.abs(n) < 999 ? String(Math.round(n)) : Math.round(n).toLocaleString("en");

/** "1 pair", "2,000 pairs" */
export const counted = (n: number, noun: string): string => `${formatNumber(n)} ${noun}${n === 1 ? "" : "s"}`;

/** "45 s", "12 min 5 s", "3 h 20 min" */
export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${formatNumber(Math.floor(whole / 3600))} h ${Math.floor(whole / 60) % 60} min`;
}

/** "2 kB", "242 MB", "1.9 GB" */
export function formatSize(bytes: number): string {
  if (bytes < 1e6) return `${formatNumber(Math.ceil(bytes / 1e3))} kB`;
  return bytes < 1e9 ? `${formatNumber(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
