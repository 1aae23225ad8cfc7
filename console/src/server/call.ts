import { Sha256 } from "@aws-crypto/sha256-js";
import { SignatureV4 } from "@smithy/signature-v4";
import { present, type Query } from "../route";
import { currentKey } from "./session";
import type { Key } from "./types";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const escape = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

/** A template for a path, each of whose values is one segment. */
export const path = (fixed: TemplateStringsArray, ...values: string[]): string =>
  String.raw({ raw: fixed }, ...values.map(escape));

interface Options {
  query?: Query;
  body?: unknown;
  /** In place of the signed-in user's; null for none. */
  key?: Key | null;
}

/** Signs as any other client does, so the secret never leaves the browser. */
async function signedHeaders(
  key: Key,
  method: string,
  target: string,
  query: Record<string, string>,
  body?: string,
): Promise<Record<string, string>> {
  const signer = new SignatureV4({ credentials: key, region: "us-east-1", service: "s3tables", sha256: Sha256 });
  const { protocol, hostname, host } = location;
  return (await signer.sign({ method, protocol, hostname, path: target, query, headers: { host }, body })).headers;
}

export async function call<Reply = unknown>(method: string, target: string, options: Options = {}): Promise<Reply> {
  const { key = currentKey() } = options;
  const query = present(options.query ?? {});
  const body = options.body === undefined ? undefined : JSON.stringify(options.body);
  const search = Object.entries(query)
    .map(([name, value]) => `${name}=${escape(value)}`)
    .join("&");
  const headers = key ? await signedHeaders(key, method, target, query, body) : {};
  const response = await fetch(`${target}${search && "?"}${search}`, {
    method,
    headers,
    body,
    cache: "no-store",
  }).catch(() => {
    throw new Refusal(0, "The server cannot be reached.");
  });
  const reply = (await response.json().catch(() => ({}))) as { message?: string; error?: { message?: string } };
  if (response.ok) return reply as Reply;
  throw new Refusal(
    response.status,
    reply.error?.message ?? reply.message ?? `The server answered ${response.status}.`,
  );
}

/** The Iceberg catalog's path for a namespace, or for a table or view in it. */
export function catalogPath([bucket = "", ...levels]: string[], kind?: "table" | "view"): string {
  const name = kind && levels.pop();
  const namespace = path`/iceberg/v1/${bucket}/namespaces/${levels.join("\x1f")}`;
  return name ? namespace + path`/${`${kind}s`}/${name}` : namespace;
}
