import type { ReactNode } from "react";
import { capitalized, jobNames } from "../format";
import type { Run } from "../server/types";
import { Grid } from "../ui/grid";
import { Badge, Time } from "../ui/parts";

export function Progress({ run }: { run: Run }): ReactNode {
  return (
    <div className="progress">
      <small>{run.step || capitalized(run.state)}</small>
      <progress aria-label={jobNames[run.job]} max={run.total || 1} value={run.total ? run.done : undefined} />
    </div>
  );
}

export function Result({ run }: { run: Run }): ReactNode {
  return (
    <>
      {run.state === "failed" && <Badge tone="bad">Failed</Badge>} {run.dryRun && <Badge>Dry run</Badge>} {run.summary}
      {run.notes.map((note) => (
        <small key={note}>{note}</small>
      ))}
    </>
  );
}

export function PastRuns({ runs }: { runs: Run[] }): ReactNode {
  return (
    <Grid
      items={runs}
      empty={<p className="muted">No run has changed anything yet.</p>}
      columns={[
        { title: "Ended", cell: (run) => <Time of={run.endedMs} />, className: "tight" },
        { title: "Job", cell: (run) => jobNames[run.job], className: "tight" },
        {
          title: "Asked for by",
          cell: (run) => run.requestedBy || <span className="muted">Automatic</span>,
          className: "tight",
        },
        { title: "Result", cell: (run) => <Result run={run} /> },
        { title: "Took", cell: (run) => `${((run.endedMs - run.startedMs) / 1000).toFixed(1)} s`, className: "number" },
      ]}
    />
  );
}
