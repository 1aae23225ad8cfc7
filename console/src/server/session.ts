import { useSyncExternalStore } from "react";
import type { Key } from "./types";

// The key lasts as long as a tab is open. A new tab asks the others for it.
const tabs = new BroadcastChannel("nilas");
const listeners = new Set<() => void>();
let key = JSON.parse(sessionStorage.getItem("key") ?? "null") as Key | null;

function keep(next: Key | null): void {
  key = next;
  sessionStorage.setItem("key", JSON.stringify(next));
  listeners.forEach((notify) => notify());
}

tabs.onmessage = ({ data }: MessageEvent<Key | "ask" | null>) => {
  if (data !== "ask") {
    if (!key || !data) keep(data);
  } else if (key) {
    tabs.postMessage(key);
  }
};
if (!key) tabs.postMessage("ask");

export const currentKey = (): Key | null => key;

/** Null signs out, in every tab. */
export function setKey(next: Key | null): void {
  keep(next);
  tabs.postMessage(next);
}

export function onKeyChange(notify: () => void): () => void {
  listeners.add(notify);
  return () => listeners.delete(notify);
}

export const useKey = (): Key | null => useSyncExternalStore(onKeyChange, currentKey);
