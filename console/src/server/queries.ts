import { QueryCache, QueryClient, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { createContext, use } from "react";
import type { Query } from "../route";
import { call, Refusal } from "./call";
import { onKeyChange, setKey } from "./session";
import type { Identity } from "./types";

export const queryClient = new QueryClient({
  // The server may well be on this machine, so being offline says nothing.
  defaultOptions: {
    queries: { retry: false, networkMode: "always", staleTime: 1000 },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof Refusal && error.status === 401) setKey(null);
    },
  }),
});
onKeyChange(() => queryClient.clear());

/** Reads from /nilas/v1. `pollMs` says how soon to ask again. */
export function useGet<Reply>(
  target: string,
  query?: Query,
  pollMs?: (reply?: Reply) => number,
): UseQueryResult<Reply> {
  return useQuery<Reply>({
    queryKey: [target, query],
    queryFn: () => call<Reply>("GET", `/nilas/v1${target}`, { query }),
    refetchInterval: pollMs && (({ state }) => pollMs(state.data)),
  });
}

/** Changes something under /nilas/v1. */
export const send = <Reply>(method: string, target: string, body?: unknown): Promise<Reply> =>
  call<Reply>(method, `/nilas/v1${target}`, { body });

export const IdentityContext = createContext<Identity>({ user: "", admin: false, accessKeyId: "" });
export const useIdentity = (): Identity => use(IdentityContext);
