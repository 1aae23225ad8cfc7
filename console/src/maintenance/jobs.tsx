import { Play, Settings2 } from "lucide-react";
import type { ReactNode } from "react";
import { bytes, counted, duration, jobNames } from "../format";
import { hrefOf } from "../route";
import { path } from "../server/call";
import { send, useGet } from "../server/queries";
import type { BucketMaintenance, JobKind, Resource, TableMaintenance } from "../server/types";
import { Action, Choice, Duration, Field, Input, Select, useChange, type Answers } from "../ui/forms";
import { Grid } from "../ui/grid";
import { Badge, Card, Facts, Time } from "../ui/parts";
import { Loaded, Problem } from "../ui/state";
import { PastRuns, Progress, Result } from "./runs";

const mebibyte = 2 ** 20;

const onOrOff = (on: boolean): ReactNode => <Badge tone={on ? "good" : ""}>{on ? "On" : "Off"}</Badge>;

function TableSettings({ target, now }: { target: string; now: TableMaintenance }): ReactNode {
  const save = (answers: Answers): Promise<unknown> =>
    send("PATCH", target, {
      compaction: answers.has("compaction"),
      targetFileBytes: Math.round(Number(answers.text("size")) * mebibyte),
      strategy: answers.text("strategy"),
      expiry: answers.has("expiry"),
      minSnapshots: Number(answers.text("snapshots")),
      maxSnapshotAgeMs: answers.ms("age"),
    });
  return (
    <Action label="Settings" icon={Settings2} title="Maintenance settings" verb="Save" submit={save}>
      <Choice name="compaction" label="Compact automatically" defaultChecked={now.compaction} />
      <Input
        label="Target file size, in MiB"
        name="size"
        type="number"
        min={0}
        step="any"
        defaultValue={now.targetFileBytes / mebibyte}
      />
      <Field label="Strategy" hint="sort and z-order follow the table's sort order; auto sorts if it has one.">
        <Select name="strategy" defaultValue={now.strategy} options={["auto", "binpack", "sort", "z-order"]} />
      </Field>
      <hr />
      <Choice name="expiry" label="Expire snapshots automatically" defaultChecked={now.expiry} />
      <Duration label="Keep snapshots for" name="age" ms={now.maxSnapshotAgeMs} />
      <Input label="Keep at least this many" name="snapshots" type="number" min={1} defaultValue={now.minSnapshots} />
    </Action>
  );
}

function policyOf(job: JobKind, table: Resource, now: TableMaintenance): ReactNode {
  if (job === "compaction") return `Files of ${bytes(now.targetFileBytes)}, strategy ${now.strategy}`;
  if (job === "expiry")
    return `Keeps ${duration(now.maxSnapshotAgeMs)}, and ${counted(now.minSnapshots, "snapshot")} at least`;
  return (
    <>
      Set for <a href={hrefOf("bucket", table.parts[0] ?? "", "maintenance")}>the whole bucket</a>
    </>
  );
}

export function TableJobs({ of }: { of: Resource }): ReactNode {
  const target = path`/tables/${of.name}/maintenance`;
  const start = useChange((job: JobKind) => send("POST", path`/tables/${of.name}/runs`, { job }));
  function runNow(job: JobKind): ReactNode {
    if (!of.privileges.includes(job === "compaction" ? "update" : "alter")) return null;
    if (job !== "expiry")
      return (
        <button className="quiet" onClick={() => start.mutate(job)}>
          <Play />
          Run now
        </button>
      );
    return (
      <Action
        label="Run now"
        icon={Play}
        look="quiet"
        title="Expire snapshots now?"
        verb="Expire"
        submit={() => start.mutateAsync(job)}
      >
        <p>Snapshots that are past their retention can no longer be queried or rolled back to.</p>
      </Action>
    );
  }
  return (
    <Loaded from={useGet<TableMaintenance>(target, undefined, (now) => (now?.current.length ? 300 : 3000))}>
      {(now) => (
        <>
          <Card title="Jobs" actions={of.privileges.includes("alter") && <TableSettings target={target} now={now} />}>
            {start.error && <Problem>{start.error.message}</Problem>}
            <Grid
              items={now.jobs}
              columns={[
                {
                  title: "Job",
                  cell: ({ job }) => (
                    <>
                      <strong>{jobNames[job]}</strong>
                      <small>{policyOf(job, of, now)}</small>
                    </>
                  ),
                  className: "tight",
                },
                {
                  title: "Automatic",
                  cell: ({ enabled, dueMs }) => (
                    <>
                      {onOrOff(enabled)}
                      {dueMs && (
                        <small>
                          Due <Time of={dueMs} />
                        </small>
                      )}
                    </>
                  ),
                  className: "tight",
                },
                {
                  title: "Latest",
                  cell: ({ job, lastRun }) => {
                    const current = now.current.find((run) => run.job === job);
                    if (current) return <Progress run={current} />;
                    return lastRun ? (
                      <>
                        <Result run={lastRun} />
                        <small>
                          <Time of={lastRun.endedMs} />
                        </small>
                      </>
                    ) : (
                      <span className="muted">It has not run yet.</span>
                    );
                  },
                },
                { title: "", cell: ({ job }) => runNow(job), className: "controls" },
              ]}
            />
          </Card>
          <Card title="Past runs">
            <PastRuns runs={now.history} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

export function BucketSettings({ of }: { of: Resource }): ReactNode {
  const target = path`/buckets/${of.name}/maintenance`;
  const save = (answers: Answers): Promise<unknown> =>
    send("PATCH", target, {
      sweep: answers.has("sweep"),
      unreferencedMs: answers.ms("unreferenced"),
      nonCurrentMs: answers.ms("marked"),
    });
  const edit = (now: BucketMaintenance): ReactNode =>
    of.privileges.includes("alter") && (
      <Action label="Settings" icon={Settings2} title="File sweep settings" verb="Save" submit={save}>
        <Choice name="sweep" label="Free unreferenced files automatically" defaultChecked={now.sweep} />
        <Duration
          label="Mark an uncommitted file after"
          name="unreferenced"
          ms={now.unreferencedMs}
          hint="A slow writer has this long to commit."
        />
        <Duration
          label="Free a marked file after"
          name="marked"
          ms={now.nonCurrentMs}
          hint="A slow query has this long to end."
        />
      </Action>
    );
  return (
    <Loaded from={useGet<BucketMaintenance>(target)}>
      {(now) => (
        <Card title="File sweep" actions={edit(now)}>
          <Facts
            of={{
              Automatic: onOrOff(now.sweep),
              "Marks an uncommitted file after": duration(now.unreferencedMs),
              "Frees a marked file after": duration(now.nonCurrentMs),
            }}
          />
          <footer>Compaction and snapshot expiry are set on each table.</footer>
        </Card>
      )}
    </Loaded>
  );
}
