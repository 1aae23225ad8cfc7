import { Plus, ShieldCheck } from "lucide-react";
import { useState, type ReactNode } from "react";
import { privilegeMeanings } from "../format";
import { send, useGet, useIdentity } from "../server/queries";
import type { Grant, Kind, Privilege, Resource, Role, User } from "../server/types";
import { Action, Choice, Field, Input, type Answers } from "../ui/forms";
import { Grid, type GridColumn } from "../ui/grid";
import { Badge, Card, ResourceLink } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";

interface Preset {
  name: string;
  label: string;
  hint: string;
  privileges: Privilege[];
}

/** The wider first. */
function presetsFor(kind: Kind): Preset[] {
  const creations: Privilege[] =
    kind === "bucket" || kind === "namespace" ? ["create-namespace", "create-table", "create-view"] : [];
  return [
    {
      name: "editor",
      label: "Data Editor",
      hint: "Reads, writes, creates and drops.",
      privileges: ["describe", "select", "update", "alter", "drop", ...creations],
    },
    { name: "reader", label: "Data Reader", hint: "Reads metadata and rows.", privileges: ["describe", "select"] },
  ];
}

const includesAll = (held: Privilege[], wanted: Privilege[]): boolean => wanted.every((each) => held.includes(each));

function Privileges({ of }: { of: Pick<Grant, "kind" | "privileges"> }): ReactNode {
  const preset = presetsFor(of.kind).find(({ privileges }) => includesAll(of.privileges, privileges));
  return (
    <span className="badges">
      {preset && <Badge tone="accent">{preset.label}</Badge>}
      {of.privileges
        .filter((each) => !preset?.privileges.includes(each))
        .map((each) => (
          <Badge key={each}>{each}</Badge>
        ))}
    </span>
  );
}

function AnyPrincipal(): ReactNode {
  const users = useGet<{ users: User[] }>("/users").data?.users ?? [];
  const roles = useGet<{ roles: Role[] }>("/roles").data?.roles ?? [];
  const options = (all: { name: string }[]): ReactNode =>
    all.map(({ name }) => (
      <option key={name} value={name}>
        {name}
      </option>
    ));
  return (
    <Field label="User or role">
      <select name="to" required defaultValue="">
        <option value="" disabled>
          Choose…
        </option>
        <optgroup label="Users">{options(users)}</optgroup>
        <optgroup label="Roles">{options(roles)}</optgroup>
      </select>
    </Field>
  );
}

function SinglePrivileges({ of, checked }: { of: Privilege[]; checked?: boolean }): ReactNode {
  return (
    <div className="choices">
      {of.map((each) => (
        <Choice
          key={each}
          name="privilege"
          value={each}
          label={each}
          hint={privilegeMeanings[each]}
          defaultChecked={checked}
        />
      ))}
    </div>
  );
}

/** Nobody can give more than they hold. */
function GrantFields({ on }: { on: Resource }): ReactNode {
  const presets = presetsFor(on.kind)
    .filter(({ privileges }) => includesAll(on.privileges, privileges))
    .reverse();
  const [chosen, choose] = useState(presets[0]?.name ?? "");
  const option = (value: string, label: string, hint: string): ReactNode => (
    <Choice
      key={value}
      type="radio"
      name="preset"
      value={value}
      label={label}
      hint={hint}
      checked={chosen === value}
      onChange={() => choose(value)}
    />
  );
  return (
    <>
      {useIdentity().admin ? <AnyPrincipal /> : <Input label="User or role" name="to" />}
      <fieldset>
        <legend>Permission</legend>
        {presets.map(({ name, label, hint }) => option(name, label, hint))}
        {option("", "Single privileges", "Choose them one by one.")}
        {!chosen && <SinglePrivileges of={on.privileges} />}
      </fieldset>
    </>
  );
}

async function changeGrant(verb: "add" | "remove", on: string, to: string, answers: Answers): Promise<void> {
  const privileges = answers.text("preset") ? [answers.text("preset")] : answers.all("privilege");
  if (privileges.length === 0) throw new Error("Choose at least one privilege.");
  // `grant` goes last: it may be what allows the others to be taken away.
  for (const privilege of privileges) await send("POST", `/grants/${verb}`, { privilege, on, to });
}

const grantee: GridColumn<Grant> = {
  title: "User or role",
  cell: (grant) => (
    <>
      {grant.to} {grant.toKind === "role" && <Badge>Role</Badge>}
    </>
  ),
};
const granted: GridColumn<Grant> = { title: "Permission", cell: (grant) => <Privileges of={grant} /> };
const place = (grant: Grant): ReactNode =>
  grant.state === "live" ? (
    <ResourceLink kind={grant.kind} name={grant.on} tab="permissions" />
  ) : (
    `${grant.on} (${grant.state})`
  );
const identify = (grant: Grant): string => grant.id + grant.to;

function Grants({ on }: { on: Resource }): ReactNode {
  const add = (
    <Action
      label="Grant"
      icon={Plus}
      look="primary"
      title={`Grant on ${on.name}`}
      submit={(answers) => changeGrant("add", on.id, answers.text("to"), answers)}
    >
      <GrantFields on={on} />
    </Action>
  );
  function revoke(grant: Grant): ReactNode {
    const revocable = grant.privileges.filter((each) => on.privileges.includes(each));
    return (
      grant.id === on.id &&
      revocable.length > 0 && (
        <Action
          label="Revoke"
          look="quiet danger"
          title={`Revoke from ${grant.to}`}
          verb="Revoke"
          submit={(answers) => changeGrant("remove", on.id, grant.to, answers)}
        >
          <SinglePrivileges of={revocable} checked />
        </Action>
      )
    );
  }
  return (
    <Card title="Who has access" actions={add}>
      <Loaded from={useGet<{ grants: Grant[] }>("/grants", { on: on.id })}>
        {({ grants }) => (
          <Grid
            items={grants}
            identify={identify}
            empty={
              <Empty icon={ShieldCheck} title="Only admins have access">
                <p>A grant holds for this {on.kind} and all that is in it, now and later.</p>
              </Empty>
            }
            columns={[
              grantee,
              granted,
              { title: "Granted on", cell: (grant) => (grant.id === on.id ? `This ${on.kind}` : place(grant)) },
              { title: "", cell: revoke, className: "controls" },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Permissions({ on }: { on: Resource }): ReactNode {
  if (on.privileges.includes("grant")) return <Grants on={on} />;
  return (
    <Card title="Your access">
      <p>
        {on.privileges.length > 0 ? (
          <Privileges of={on} />
        ) : (
          `You have access only to some of what is in this ${on.kind}.`
        )}
      </p>
    </Card>
  );
}

export function GrantsOf({ name, isAdmin }: { name: string; isAdmin: boolean }): ReactNode {
  const none = isAdmin ? (
    <p>An admin may do anything, and needs no grant.</p>
  ) : (
    <Empty icon={ShieldCheck} title="No grants">
      <p>They are given on the Permissions tab of a bucket, namespace or table.</p>
    </Empty>
  );
  return (
    <Card title="Grants">
      <Loaded from={useGet<{ grants: Grant[] }>("/grants", { to: name })}>
        {({ grants }) => (
          <Grid
            items={grants}
            identify={identify}
            empty={none}
            columns={[{ title: "On", cell: place }, granted, { ...grantee, title: "Given to" }]}
          />
        )}
      </Loaded>
    </Card>
  );
}
