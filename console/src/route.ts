import { useSyncExternalStore } from "react";
import type { Kind } from "./server/types";

export type Query = Record<string, string | undefined>;

export function present(query: Query): Record<string, string> {
  return Object.fromEntries(Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1])));
}

/** Pages lie in the fragment, since every path of the server may be an object's. */
export function href(page: string, query: Query = {}): string {
  const text = new URLSearchParams(present(query)).toString();
  return `#/${page}${text && "?"}${text}`;
}

export const hrefOf = (kind: Kind, name: string, tab?: string): string => href(kind, { name, tab });

export function go(address: string): void {
  location.hash = address;
}

function onChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export interface Route {
  page: string;
  query: Query;
  /** This page's address with some of its parameters changed. */
  changed: (changes: Query) => string;
}

export function useRoute(): Route {
  const [, page = "", search] = /^#?\/?([^?]*)(.*)/s.exec(useSyncExternalStore(onChange, () => location.hash)) ?? [];
  const query = Object.fromEntries(new URLSearchParams(search));
  return { page, query, changed: (changes) => href(page, { ...query, ...changes }) };
}
