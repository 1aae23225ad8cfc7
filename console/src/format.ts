import type { JobKind, Privilege } from "./server/types";

export const count = (number: number | string): string => BigInt(number).toLocaleString("en-US");

export const counted = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), 5);
  const amount = size / 1024 ** power;
  return `${+amount.toFixed(amount < 100 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

export const timeUnits = { days: 86_400_000, hours: 3_600_000, minutes: 60_000, seconds: 1000 };
export type TimeUnit = keyof typeof timeUnits;

/** In the largest unit that is exact. */
export function inUnit(ms: number): [number, TimeUnit] {
  const unit = (Object.keys(timeUnits) as TimeUnit[]).find((each) => ms % timeUnits[each] === 0) ?? "seconds";
  return [ms / timeUnits[unit], unit];
}

export function duration(ms: number): string {
  const [amount, unit] = inUnit(ms);
  return `${amount} ${amount === 1 ? unit.slice(0, -1) : unit}`;
}

export function relative(time: Date): string {
  const ms = time.getTime() - Date.now();
  const unit = (Object.keys(timeUnits) as TimeUnit[]).find((each) => Math.abs(ms) >= timeUnits[each]);
  if (!unit || unit === "seconds") return ms > 1000 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(ms / timeUnits[unit]), unit);
}

/** BUCKET.NAMESPACE.TABLE, as the server reads it. */
export const spell = (parts: string[]): string =>
  parts.map((part) => (/^[\w\u0080-\uffff-]+$/.test(part) ? part : `\`${part.replaceAll("`", "``")}\``)).join(".");

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const jobNames: Record<JobKind, string> = {
  compaction: "Compaction",
  expiry: "Snapshot expiry",
  sweep: "File sweep",
  reclaim: "Reclaim",
};

export const privilegeMeanings: Record<Privilege, string> = {
  describe: "See that it exists",
  select: "Read metadata and rows",
  update: "Add, change and delete rows",
  alter: "Change schemas and settings",
  drop: "Drop and restore",
  "create-namespace": "Create namespaces",
  "create-table": "Create tables",
  "create-view": "Create views",
  grant: "Pass these privileges on",
};
