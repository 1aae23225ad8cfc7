import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { href } from "../route";
import { path } from "../server/call";
import { send, useGet } from "../server/queries";
import type { Role, User } from "../server/types";
import { Action, Choice, Input } from "../ui/forms";
import { Grid } from "../ui/grid";
import { Card, PageHead } from "../ui/parts";
import { Loaded } from "../ui/state";

async function setMembers({ name, members }: Role, wanted: string[]): Promise<void> {
  for (const user of wanted.filter((each) => !members.includes(each)))
    await send("PUT", path`/roles/${name}/members/${user}`);
  for (const user of members.filter((each) => !wanted.includes(each)))
    await send("DELETE", path`/roles/${name}/members/${user}`);
}

function MemberFields({ role }: { role: Role }): ReactNode {
  return (
    <Loaded from={useGet<{ users: User[] }>("/users")}>
      {({ users }) => (
        <div className="choices">
          <input type="hidden" name="loaded" />
          {users.map(({ name }) => (
            <Choice key={name} name="member" value={name} label={name} defaultChecked={role.members.includes(name)} />
          ))}
        </div>
      )}
    </Loaded>
  );
}

const controls = (role: Role): ReactNode => (
  <>
    {role.name !== "admins" && (
      <Action
        label="Delete"
        look="quiet danger"
        title={`Delete ${role.name}?`}
        verb="Delete"
        submit={() => send("DELETE", path`/roles/${role.name}`)}
      >
        <p>Its members lose what was granted to it.</p>
      </Action>
    )}
    <Action
      label="Members"
      look="quiet"
      title={`Members of ${role.name}`}
      verb="Save"
      submit={(answers) => setMembers(role, answers.has("loaded") ? answers.all("member") : role.members)}
    >
      <MemberFields role={role} />
    </Action>
  </>
);

export function RolesPage(): ReactNode {
  return (
    <>
      <PageHead
        title="Roles"
        lead="A user holds its own grants and those of its roles. Members of admins may do anything."
      >
        <Action
          label="Create role"
          icon={Plus}
          look="primary"
          title="A new role"
          verb="Create"
          submit={(answers) => send("POST", "/roles", { name: answers.text("name") })}
        >
          <Input label="Name" name="name" />
        </Action>
      </PageHead>
      <Card title="All roles">
        <Loaded from={useGet<{ roles: Role[] }>("/roles")}>
          {({ roles }) => (
            <Grid
              items={roles}
              identify={(role) => role.name}
              columns={[
                { title: "Name", cell: (role) => role.name },
                {
                  title: "Members",
                  cell: (role) => (
                    <span className="badges">
                      {role.members.map((name) => (
                        <a key={name} href={href("user", { name })}>
                          {name}
                        </a>
                      ))}
                    </span>
                  ),
                },
                { title: "", cell: controls, className: "controls" },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}
