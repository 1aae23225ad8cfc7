import { GitBranch, History as HistoryIcon, Tag } from "lucide-react";
import type { ReactNode } from "react";
import { capitalized, count } from "../format";
import { useRoute } from "../route";
import { path } from "../server/call";
import { send, useGet } from "../server/queries";
import type { History, Ref, Resource, Snapshot } from "../server/types";
import { Action } from "../ui/forms";
import { Grid } from "../ui/grid";
import { Badge, Card, Time } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";

const pageSize = 50;
const changes = {
  "added-records": "+# rows",
  "deleted-records": "−# rows",
  "added-position-deletes": "−# rows",
  "added-equality-deletes": "−# keys",
  "added-data-files": "+# files",
  "deleted-data-files": "−# files",
};

function describe({ summary }: Snapshot): string {
  return Object.entries(changes)
    .filter(
      ([field]) =>
        /^[1-9]\d*$/.test(summary[field] ?? "") && !(summary.operation === "replace" && field.endsWith("records")),
    )
    .map(([field, text]) =>
      text
        .replace("# ", `${count(summary[field] ?? 0)} `)
        .replace(/(?<=\b1 \w+)s\b/, summary[field] === "1" ? "" : "s"),
    )
    .join(" · ");
}

const refBadge = ({ name, kind }: Ref): ReactNode => (
  <Badge key={name} tone={kind === "branch" ? "accent" : ""}>
    {kind === "branch" ? <GitBranch aria-label="Branch" /> : <Tag aria-label="Tag" />}
    {name}
  </Badge>
);

function RollBack({ table, to, refs }: { table: Resource; to: string; refs: Ref[] }): ReactNode {
  const from = refs.find((ref) => ref.name === "main")?.snapshotId;
  return (
    table.privileges.includes("update") &&
    to !== from && (
      <Action
        label="Roll back"
        look="quiet"
        title={`Roll ${table.name} back?`}
        verb="Roll back"
        submit={() => send("POST", path`/tables/${table.name}/rollback`, { to, from })}
      >
        <p>
          Queries will see snapshot <code>{to}</code>. The later snapshots stay until they expire, so you can return to
          one.
        </p>
      </Action>
    )
  );
}

function Timeline({ table, history: { snapshots, refs } }: { table: Resource; history: History }): ReactNode {
  if (snapshots.length === 0)
    return (
      <Empty icon={HistoryIcon} title="No snapshots">
        <p>Each commit of data makes one.</p>
      </Empty>
    );
  return (
    <ol className="timeline">
      {snapshots.map((snapshot) => (
        <li key={snapshot.id} className={snapshot.onMain ? "on-main" : ""} aria-current={snapshot.current}>
          <div>
            <div className="badges">
              <strong>{capitalized(snapshot.summary.operation ?? "commit")}</strong>
              <span>{describe(snapshot)}</span>
              {refs.filter((ref) => ref.snapshotId === snapshot.id).map(refBadge)}
              {!snapshot.onMain && <Badge tone="warn">Not on main</Badge>}
            </div>
            <small>
              <code>{snapshot.id}</code> · <Time of={snapshot.time} />
            </small>
          </div>
          <RollBack table={table} to={snapshot.id} refs={refs} />
        </li>
      ))}
    </ol>
  );
}

export function TableHistory({ of }: { of: Resource }): ReactNode {
  const { query, changed } = useRoute();
  const skip = Number(query.skip ?? 0);
  const pageAt = (start: number): string => changed({ skip: start > 0 ? String(start) : undefined });
  return (
    <Loaded from={useGet<History>(path`/tables/${of.name}/history`, { skip: query.skip, limit: String(pageSize) })}>
      {(history) => (
        <>
          {history.refs.length > 1 && (
            <Card title="Branches and tags">
              <Grid
                items={history.refs}
                identify={(ref) => ref.name}
                columns={[
                  { title: "Name", cell: refBadge },
                  { title: "Snapshot", cell: (ref) => ref.snapshotId, className: "mono" },
                  {
                    title: "",
                    cell: (ref) => <RollBack table={of} to={ref.snapshotId} refs={history.refs} />,
                    className: "controls",
                  },
                ]}
              />
            </Card>
          )}
          <Card title="Snapshots">
            <Timeline table={of} history={history} />
            {history.total > pageSize && (
              <footer>
                {count(skip + 1)} to {count(skip + history.snapshots.length)} of {count(history.total)}
                {skip > 0 && <a href={pageAt(skip - pageSize)}>Newer</a>}
                {skip + pageSize < history.total && <a href={pageAt(skip + pageSize)}>Older</a>}
              </footer>
            )}
          </Card>
        </>
      )}
    </Loaded>
  );
}
