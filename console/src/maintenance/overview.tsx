import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { bytes, jobNames } from "../format";
import { useGet } from "../server/queries";
import type { JobKind, Status } from "../server/types";
import { Grid, type GridColumn } from "../ui/grid";
import { Badge, Card, Facts, PageHead, ResourceLink } from "../ui/parts";
import { Empty, Loaded, Problem } from "../ui/state";
import { Progress } from "./runs";

const tableAndJob: GridColumn<{ table: string; job: JobKind }>[] = [
  {
    title: "Table",
    cell: ({ table }) => <ResourceLink kind="table" name={table} tab="maintenance" />,
    className: "name",
  },
  { title: "Job", cell: ({ job }) => jobNames[job], className: "tight" },
];

export function OverviewPage(): ReactNode {
  return (
    <>
      <PageHead title="Maintenance" lead="Nilas compacts tables, expires snapshots and frees files by itself." />
      <Loaded from={useGet<Status>("/status", undefined, (status) => (status?.running.length ? 1000 : 5000))}>
        {({ attention, running, ...server }) => (
          <>
            {server.diskIsLow && (
              <Problem>
                The disk is nearly full. Writes are refused when it runs out; add space or empty the trash.
              </Problem>
            )}
            <Facts
              className="figures"
              of={{
                "Tables that need attention": new Set(attention.map(({ table }) => table)).size,
                "Jobs running": running.length,
                ...(server.diskBytes
                  ? { [`Free of ${bytes(server.diskBytes)}`]: bytes(server.diskFreeBytes ?? 0) }
                  : {}),
                Version: server.version,
              }}
            />
            <Card title="Needs attention">
              <Grid
                items={attention}
                empty={<Empty icon={CircleCheck} title="No table needs attention" />}
                columns={[
                  ...tableAndJob,
                  {
                    title: "Why",
                    cell: ({ failing, reason }) => (
                      <>
                        {failing && <Badge tone="bad">Failing</Badge>} {reason}
                      </>
                    ),
                  },
                ]}
              />
            </Card>
            <Card title="Running now">
              <Grid
                items={running}
                empty={<p className="muted">Nothing is running.</p>}
                columns={[...tableAndJob, { title: "Progress", cell: (run) => <Progress run={run} /> }]}
              />
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
