import type { ReactNode } from "react";
import { bytes, count } from "../format";
import { path } from "../server/call";
import { useGet } from "../server/queries";
import type { Column, Resource, Space, TableDescription, ViewDescription } from "../server/types";
import { Grid } from "../ui/grid";
import { Badge, Card, Copyable, Facts, Time } from "../ui/parts";
import { Loaded } from "../ui/state";

function Schema({ columns }: { columns: Column[] }): ReactNode {
  return (
    <Card title="Schema">
      <Grid
        items={columns}
        empty={<p>It has no columns.</p>}
        columns={[
          { title: "Column", cell: (column) => <strong>{column.name}</strong> },
          {
            title: "Type",
            cell: (column) => (
              <>
                <code>{column.type}</code> {column.required && <Badge>not null</Badge>}
              </>
            ),
          },
          { title: "Comment", cell: (column) => <span className="muted">{column.comment}</span> },
        ]}
      />
    </Card>
  );
}

function Properties({ of }: { of: Record<string, string> }): ReactNode {
  return (
    <Card title="Properties">
      {Object.keys(of).length > 0 ? <Facts of={of} className="facts mono" /> : <p className="muted">None are set.</p>}
    </Card>
  );
}

const terms = (all: string[]): ReactNode => (all.length > 0 ? <code>{all.join(", ")}</code> : "Nothing");

function MeasuredSize({ of }: { of: Resource }): ReactNode {
  const space = useGet<Space>(path`/tables/${of.name}/space`).data;
  return space ? bytes(space.liveBytes) : "–";
}

export function TableOverview({ of }: { of: Resource }): ReactNode {
  return (
    <Loaded from={useGet<TableDescription>(path`/tables/${of.name}`)}>
      {(table) => {
        // A writer need not say how much a snapshot holds.
        const figure = (number?: number): string =>
          number === undefined && table.snapshots > 0 ? "–" : count(number ?? 0);
        return (
          <>
            <Facts
              className="figures"
              of={{
                [table.deleteFiles ? "Rows, before deletes" : "Rows"]: figure(table.records),
                Size:
                  table.bytes === undefined && table.snapshots > 0 ? <MeasuredSize of={of} /> : bytes(table.bytes ?? 0),
                "Data files": figure(table.dataFiles),
                "Delete files": figure(table.deleteFiles),
                Snapshots: count(table.snapshots),
              }}
            />
            <Schema columns={table.columns} />
            <div className="halves">
              <Card title="Layout">
                <Facts
                  of={{
                    "Partitioned by": terms(table.partitionedBy),
                    "Sorted by": terms(table.sortedBy),
                    "Format version": table.formatVersion,
                    Location: <code>{table.location}</code>,
                    Created: <Time of={table.createdAt} />,
                    Changed: <Time of={table.modifiedAt} />,
                  }}
                />
              </Card>
              <Properties of={table.properties} />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

export function ViewOverview({ of }: { of: Resource }): ReactNode {
  return (
    <Loaded from={useGet<ViewDescription>(path`/views/${of.name}`)}>
      {(view) => (
        <>
          {Object.entries(view.sql).map(([dialect, sql]) => (
            <Card key={dialect} title={`Query for ${dialect}`}>
              <Copyable label="SQL" text={sql} />
            </Card>
          ))}
          <Schema columns={view.columns} />
          <Properties of={view.properties} />
        </>
      )}
    </Loaded>
  );
}
