import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { href, useRoute } from "../route";
import { call, path } from "../server/call";
import { currentKey, setKey } from "../server/session";
import type { Key } from "../server/types";
import { Form, Input, type Answers } from "../ui/forms";
import { Problem } from "../ui/state";

async function withKey(answers: Answers): Promise<void> {
  const key = { accessKeyId: answers.text("id"), secretAccessKey: answers.text("secret") };
  await call("GET", "/nilas/v1/whoami", { key });
  setKey(key);
}

async function withLink(code?: string): Promise<void> {
  const key = await call<Key>("POST", "/nilas/v1/sign-in", { body: { code: code ?? "" }, key: null });
  location.replace(href(""));
  setKey(key);
}

export async function signOut(): Promise<void> {
  const key = currentKey();
  setKey(null);
  // A link's key has no other holder. Should this fail, it still expires by itself.
  if (key?.fromLink)
    await call("DELETE", path`/nilas/v1/keys/${key.accessKeyId}`, { key, query: { force: "true" } }).catch(
      () => undefined,
    );
}

export function SignIn(): ReactNode {
  const { page, query } = useRoute();
  // A link waits for a click, so that a mail scanner which opens it does not use it up.
  const hasLink = page === "welcome";
  const attempt = useMutation({
    mutationFn: (answers: Answers) => (hasLink ? withLink(query.code) : withKey(answers)),
  });
  return (
    <main className="gate">
      <title>Sign in · Nilas</title>
      <Form className="card" onSubmit={attempt.mutate}>
        <img src="/assets/icon.svg" alt="" />
        <h1>{hasLink ? "Welcome to Nilas" : "Sign in to Nilas"}</h1>
        {hasLink ? (
          <p className="muted">
            This link signs you in once, for up to 12 hours. To come back later, make a key under “My keys”.
          </p>
        ) : (
          <>
            <Input label="Access key ID" name="id" autoComplete="username" autoFocus />
            <Input label="Secret access key" name="secret" type="password" autoComplete="current-password" />
          </>
        )}
        {attempt.error && <Problem>{attempt.error.message}</Problem>}
        <button className="primary" autoFocus={hasLink} disabled={attempt.isPending}>
          Sign in
        </button>
        <p className="muted">
          {hasLink ? (
            <a href={href("")} onClick={attempt.reset}>
              Use an access key instead
            </a>
          ) : (
            <>
              No key? Run <code>nilas console</code> on the server, or ask an admin for a sign-in link.
            </>
          )}
        </p>
      </Form>
    </main>
  );
}
