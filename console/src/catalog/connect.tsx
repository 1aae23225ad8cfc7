import { KeyRound, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { go, useRoute } from "../route";
import { path } from "../server/call";
import { send, useGet } from "../server/queries";
import type { Key, Listing } from "../server/types";
import { Select, useChange } from "../ui/forms";
import { Card, Copyable, PageHead, Tabs } from "../ui/parts";
import { Empty, Loaded, Problem } from "../ui/state";

const engines = {
  Spark: { field: "spark", use: "Save as nilas.properties, then run spark-sql --properties-file nilas.properties" },
  PyIceberg: { field: "pyiceberg", use: "Save as .pyiceberg.yaml, then call load_catalog()" },
  DuckDB: { field: "duckdb", use: "Save as nilas.sql, then run duckdb -init nilas.sql" },
  Shell: { field: "env", use: "For nilas, the AWS command line and the AWS SDKs" },
} as const;
type Settings = Record<(typeof engines)[keyof typeof engines]["field"], string>;

function EngineSettings({ bucket }: { bucket: string }): ReactNode {
  const key = useChange<void, Key>(() => send("POST", "/keys", {}));
  const filled = (text: string): string =>
    key.data
      ? text.replaceAll("YOUR_KEY_ID", key.data.accessKeyId).replaceAll("YOUR_SECRET", key.data.secretAccessKey)
      : text;
  const fill = !key.data && (
    <button disabled={key.isPending} onClick={() => key.mutate()}>
      <KeyRound />
      Fill in a new key
    </button>
  );
  const pane = (name: string, use: string, text: string): ReactNode => (
    <Card title={use} actions={fill}>
      {key.error && <Problem>{key.error.message}</Problem>}
      {key.data && <p>These settings hold a new key of yours. Copy them now: its secret is not shown again.</p>}
      <Copyable label={`Settings for ${name}`} text={filled(text)} />
    </Card>
  );
  return (
    <Loaded from={useGet<Settings>(path`/buckets/${bucket}/connect`)}>
      {(settings) => (
        <Tabs
          panes={Object.fromEntries(
            Object.entries(engines).map(([name, { field, use }]) => [name, pane(name, use, settings[field])]),
          )}
        />
      )}
    </Loaded>
  );
}

export function ConnectPage(): ReactNode {
  const { query, changed } = useRoute();
  return (
    <Loaded from={useGet<Listing>("/resources", { kind: "bucket", limit: "1000" })}>
      {({ items }) => {
        const names = items.map(({ name }) => name);
        const bucket = [query.bucket, "lake"].find((name) => name && names.includes(name)) ?? names[0];
        return (
          <>
            <PageHead title="Connect" lead="Stock engines need these settings and nothing else.">
              {names.length > 1 && (
                <Select
                  aria-label="Bucket"
                  options={names}
                  value={bucket}
                  onChange={(event) => go(changed({ bucket: event.target.value }))}
                />
              )}
            </PageHead>
            {bucket ? (
              <EngineSettings bucket={bucket} />
            ) : (
              <Empty icon={Lock} title="There is no bucket that you can use" />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
