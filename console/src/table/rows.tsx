import { Rows3 } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "../format";
import { path } from "../server/call";
import { useGet } from "../server/queries";
import type { Column, Resource, Rows } from "../server/types";
import { Grid, type GridColumn } from "../ui/grid";
import { Card } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";

function gridColumn({ name, type }: Column, place: number): GridColumn<(string | null)[]> {
  return {
    title: (
      <>
        {name}
        <small title={type}>{type}</small>
      </>
    ),
    cell: (row) => (row[place] === null ? <i className="muted">null</i> : <span title={row[place]}>{row[place]}</span>),
    className: /^(int|long|float|double|decimal)/.test(type) ? "number" : undefined,
  };
}

export function TableRows({ of }: { of: Resource }): ReactNode {
  return (
    <Card title="Preview">
      <Loaded from={useGet<Rows>(path`/tables/${of.name}/rows`, { text: "true" })}>
        {({ columns, rows, notes }) => (
          <>
            {notes.map((note) => (
              <div key={note} className="notice">
                {note}
              </div>
            ))}
            <div className="preview">
              <Grid
                items={rows}
                columns={columns.map(gridColumn)}
                empty={<Empty icon={Rows3} title="No rows to show" />}
              />
            </div>
            {rows.length > 0 && (
              <footer>{counted(rows.length, "row")} of the current snapshot, with deletes applied.</footer>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
