import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { bytes } from "../format";
import { go, hrefOf } from "../route";
import { path } from "../server/call";
import { send, useGet } from "../server/queries";
import type { Trashed } from "../server/types";
import { Action, Input, type Answers } from "../ui/forms";
import { Grid } from "../ui/grid";
import { Badge, Card, PageHead, Time } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";

async function restore({ id, kind }: Trashed, answers: Answers): Promise<void> {
  const { name } = await send<Trashed>("POST", path`/trash/${id}/restore`, { name: answers.text("name") });
  go(hrefOf(kind, name));
}

const controls = (entry: Trashed): ReactNode => (
  <>
    {entry.mayFree && (
      <Action
        label="Delete for good"
        look="quiet danger"
        title={`Delete ${entry.name} for good?`}
        verb="Delete"
        submit={() => send("DELETE", path`/trash/${entry.id}`)}
      >
        <p>Its files ({bytes(entry.bytes)}) are removed from the disk. This cannot be undone.</p>
      </Action>
    )}
    {entry.mayRestore && (
      <Action
        label="Restore"
        look="quiet"
        title={`Restore ${entry.name}`}
        verb="Restore"
        submit={(answers) => restore(entry, answers)}
      >
        <Input label="Name" name="name" defaultValue={entry.name} hint="Choose another if this one is in use again." />
      </Action>
    )}
  </>
);

export function TrashPage(): ReactNode {
  return (
    <>
      <PageHead title="Trash" lead="Dropped tables and views wait here, whichever client dropped them." />
      <Card title="Dropped">
        <Loaded from={useGet<{ entries: Trashed[] }>("/trash")}>
          {({ entries }) => (
            <Grid
              items={entries}
              identify={(entry) => entry.id}
              empty={<Empty icon={Trash2} title="The trash is empty" />}
              columns={[
                {
                  title: "Name",
                  cell: (entry) => (
                    <>
                      {entry.name} {entry.kind === "view" && <Badge>View</Badge>}
                    </>
                  ),
                },
                { title: "Size", cell: (entry) => bytes(entry.bytes), className: "number" },
                { title: "Dropped", cell: (entry) => <Time of={entry.removedAt} /> },
                {
                  title: "Freed",
                  cell: (entry) => (entry.expiresAt ? <Time of={entry.expiresAt} /> : "Never: it is unregistered"),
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
