import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { path } from "../server/call";
import { send, useGet, useIdentity } from "../server/queries";
import type { Key, KeyInfo } from "../server/types";
import { Action, Input } from "../ui/forms";
import { Grid } from "../ui/grid";
import { Badge, Card, Copyable, PageHead, Time } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";
import { GrantsOf } from "./permissions";

export function NewKey({ of }: { of: Key }): ReactNode {
  return (
    <>
      <p>Copy the secret now. It is not shown again.</p>
      <h3>Access key ID</h3>
      <Copyable label="Access key ID" text={of.accessKeyId} />
      <h3>Secret access key</h3>
      <Copyable label="Secret access key" text={of.secretAccessKey} />
    </>
  );
}

export function Keys({ user }: { user: string }): ReactNode {
  const inUse = useIdentity().accessKeyId;
  const create = (
    <Action
      label="Create key"
      icon={Plus}
      title={`A new key for ${user}`}
      verb="Create"
      submit={(answers) =>
        send<Key>("POST", "/keys", { user, expiresIn: answers.text("days") ? `${answers.text("days")}d` : undefined })
      }
      outcome={(key) => <NewKey of={key} />}
    >
      <Input
        label="Expires after, in days"
        hint="Leave it empty for a key that lasts."
        name="days"
        type="number"
        min={1}
        required={false}
      />
    </Action>
  );
  const controls = ({ accessKeyId }: KeyInfo): ReactNode =>
    accessKeyId === inUse ? (
      <Badge tone="accent">In use here</Badge>
    ) : (
      <Action
        label="Delete"
        look="quiet danger"
        title="Delete this key?"
        verb="Delete"
        submit={() => send("DELETE", path`/keys/${accessKeyId}`)}
      >
        <p>
          Whatever uses <code>{accessKeyId}</code> is refused from its next request on.
        </p>
      </Action>
    );
  return (
    <Card title="Access keys" actions={create}>
      <Loaded from={useGet<{ keys: KeyInfo[] }>("/keys", { user })}>
        {({ keys }) => (
          <Grid
            items={keys}
            identify={(key) => key.accessKeyId}
            empty={<Empty icon={KeyRound} title="No keys" />}
            columns={[
              {
                title: "ID",
                cell: (key) => (
                  <>
                    <code>{key.accessKeyId}</code> {key.fromLink && <Badge>Sign-in link</Badge>}
                  </>
                ),
              },
              { title: "Created", cell: (key) => <Time of={key.createdAt} /> },
              { title: "Last used", cell: (key) => (key.lastUsedAt ? <Time of={key.lastUsedAt} /> : "Never") },
              { title: "Expires", cell: (key) => (key.expiresAt ? <Time of={key.expiresAt} /> : "Never") },
              { title: "", cell: controls, className: "controls" },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function KeysPage(): ReactNode {
  const { user, admin } = useIdentity();
  return (
    <>
      <PageHead title="My keys" lead="Engines, scripts and this console sign in with an access key." />
      <Keys user={user} />
      <GrantsOf name={user} isAdmin={admin} />
    </>
  );
}
