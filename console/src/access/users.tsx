import { Link, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { go, href, useRoute } from "../route";
import { path } from "../server/call";
import { send, useGet, useIdentity } from "../server/queries";
import type { User } from "../server/types";
import { Action, Input, type Answers } from "../ui/forms";
import { Grid } from "../ui/grid";
import { Badge, Card, Copyable, PageHead, Time } from "../ui/parts";
import { Loaded } from "../ui/state";
import { Keys } from "./keys";
import { GrantsOf } from "./permissions";

interface SignInLink {
  user: string;
  url: string;
  expiresAt: string;
}

const linkFor = (user: string): Promise<SignInLink> => send("POST", "/links", { user });

const showLink = ({ user, url, expiresAt }: SignInLink): ReactNode => (
  <>
    <p>
      Send this link to {user} alone. It signs them in once, so that they can make their own keys, and expires{" "}
      <Time of={expiresAt} />.
    </p>
    <Copyable label="Sign-in link" text={url} />
  </>
);

async function createUser(answers: Answers): Promise<SignInLink> {
  const user = await send<{ name: string; accessKeyId: string }>("POST", "/users", { name: answers.text("name") });
  // They make their own, which nobody else has seen.
  await send("DELETE", path`/keys/${user.accessKeyId}`);
  return linkFor(user.name);
}

const roleBadges = (user: User): ReactNode => (
  <span className="badges">
    {user.roles.map((role) => (
      <Badge key={role}>{role}</Badge>
    ))}
  </span>
);

export function UsersPage(): ReactNode {
  return (
    <>
      <PageHead title="Users" lead="People and programs. Each has keys of its own.">
        <Action
          label="Create user"
          icon={Plus}
          look="primary"
          title="A new user"
          verb="Create"
          submit={createUser}
          outcome={showLink}
        >
          <Input label="Name" name="name" />
        </Action>
      </PageHead>
      <Card title="All users">
        <Loaded from={useGet<{ users: User[] }>("/users")}>
          {({ users }) => (
            <Grid
              items={users}
              columns={[
                { title: "Name", cell: ({ name }) => <a href={href("user", { name })}>{name}</a> },
                { title: "Roles", cell: roleBadges },
                {
                  title: "State",
                  cell: (user) =>
                    user.disabled ? <Badge tone="warn">Disabled</Badge> : <Badge tone="good">Active</Badge>,
                },
                { title: "Created", cell: (user) => <Time of={user.createdAt} /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}

function UserControls({ user: { name, disabled } }: { user: User }): ReactNode {
  const isOther = name !== useIdentity().user;
  const verb = disabled ? "Enable" : "Disable";
  return (
    <>
      {!disabled && (
        <Action
          label="Sign-in link"
          icon={Link}
          title={`A sign-in link for ${name}`}
          verb="Create"
          submit={() => linkFor(name)}
          outcome={showLink}
        >
          <p>Whoever opens it first acts as {name}.</p>
        </Action>
      )}
      {isOther && (
        <Action
          label={verb}
          title={`${verb} ${name}?`}
          verb={verb}
          submit={() => send("POST", path`/users/${name}/${verb.toLowerCase()}`)}
        >
          <p>Their keys {disabled ? "work again" : "stop working"} at once. Their grants stay.</p>
        </Action>
      )}
      {isOther && name !== "admin" && (
        <Action
          label="Delete"
          look="danger"
          title={`Delete ${name}?`}
          verb="Delete"
          submit={() => send("DELETE", path`/users/${name}`).then(() => go(href("users")))}
        >
          <p>Their keys and grants go too. Their tables stay.</p>
        </Action>
      )}
    </>
  );
}

export function UserPage(): ReactNode {
  return (
    <Loaded from={useGet<User>(path`/users/${useRoute().query.name ?? ""}`)}>
      {(user) => (
        <>
          <nav className="crumbs" aria-label="Place">
            <a href={href("users")}>Users</a>
          </nav>
          <PageHead
            title={user.name}
            lead={
              <>
                {user.disabled && <Badge tone="warn">Disabled</Badge>} {roleBadges(user)}
              </>
            }
          >
            <UserControls user={user} />
          </PageHead>
          <Keys user={user.name} />
          <GrantsOf name={user.name} isAdmin={user.roles.includes("admins")} />
        </>
      )}
    </Loaded>
  );
}
