import { Files } from "lucide-react";
import type { ReactNode } from "react";
import { bytes, count, counted } from "../format";
import { path } from "../server/call";
import { useGet } from "../server/queries";
import type { DataFile, Resource, SizeClass, Space } from "../server/types";
import { Grid } from "../ui/grid";
import { Card } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";

function Shares({ of }: { of: Space }): ReactNode {
  const shares = [
    { name: "Live", size: of.liveBytes, meaning: "The current snapshot needs it." },
    { name: "History", size: of.historyBytes, meaning: "Earlier snapshots, and their metadata." },
    { name: "Waiting to be freed", size: of.waitingBytes, meaning: "Marked by the sweep, or never committed." },
  ];
  return (
    <div className="shares">
      <div aria-hidden="true">
        {shares.map(({ name, size }) => (
          <span key={name} hidden={size === 0} style={{ flexGrow: size }} />
        ))}
      </div>
      <dl>
        {shares.map(({ name, size, meaning }) => (
          <div key={name}>
            <dt>
              {name}
              <small>{meaning}</small>
            </dt>
            <dd>{bytes(size)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Histogram({ classes }: { classes: SizeClass[] }): ReactNode {
  const most = Math.max(1, ...classes.map(({ files }) => files));
  return (
    <ol className="histogram">
      {classes.map(({ belowBytes, files, bytes: size }, place) => (
        <li key={place} title={`${counted(files, "file")}, ${bytes(size)}`}>
          <span>{files > 0 && count(files)}</span>
          <div style={{ height: `${(7.5 * files) / most}rem` }} />
          <small>{belowBytes ? `<${bytes(belowBytes)}` : "larger"}</small>
        </li>
      ))}
    </ol>
  );
}

export function TableStorage({ of }: { of: Resource }): ReactNode {
  const space = useGet<Space>(path`/tables/${of.name}/space`);
  return (
    <>
      <div className="halves">
        <Card title="Space">
          <Loaded from={space}>{(reply) => <Shares of={reply} />}</Loaded>
        </Card>
        <Card title="Data files by size">
          <Loaded from={space}>{(reply) => <Histogram classes={reply.fileSizes} />}</Loaded>
        </Card>
      </div>
      <Card title="Files">
        <Loaded from={useGet<{ files: DataFile[]; more: boolean }>(path`/tables/${of.name}/files`)}>
          {({ files, more }) => (
            <>
              <Grid
                items={files}
                empty={<Empty icon={Files} title="No files" />}
                columns={[
                  {
                    title: "File",
                    cell: (file) => <span title={file.path}>{file.path.split("/").at(-1)}</span>,
                    className: "mono",
                  },
                  { title: "Holds", cell: (file) => file.content, className: "tight" },
                  { title: "Partition", cell: (file) => file.partition },
                  { title: "Rows", cell: (file) => count(file.records), className: "number" },
                  { title: "Size", cell: (file) => bytes(file.bytes), className: "number" },
                ]}
              />
              {more && (
                <footer>
                  <span>
                    These are the first {files.length}. <code>nilas table files</code> lists more.
                  </span>
                </footer>
              )}
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
