import { Plus, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { spell } from "../format";
import { go, hrefOf } from "../route";
import { call, catalogPath, path } from "../server/call";
import type { Kind, Resource } from "../server/types";
import { Action, Choice, Field, Input, Select, type Answers } from "../ui/forms";

const types = [
  "string",
  "long",
  "int",
  "double",
  "float",
  "decimal(18, 2)",
  "boolean",
  "date",
  "timestamptz",
  "timestamp",
  "uuid",
  "binary",
];
const transforms = ["no", "identity", "year", "month", "day", "hour", "bucket[16]"];

function Create({
  kind,
  within,
  create,
  children,
}: {
  kind: Kind;
  within: string[];
  create: (name: string, answers: Answers) => Promise<unknown>;
  children?: ReactNode;
}): ReactNode {
  async function submit(answers: Answers): Promise<void> {
    await create(answers.text("name"), answers);
    go(hrefOf(kind, spell([...within, answers.text("name")])));
  }
  const isMain = kind === ["bucket", "namespace", "table"][Math.min(within.length, 2)];
  return (
    <Action
      label={`Create ${kind}`}
      icon={isMain ? Plus : undefined}
      look={isMain ? "primary" : undefined}
      title={`A new ${kind}`}
      verb="Create"
      wide={kind === "table" || kind === "view"}
      submit={submit}
    >
      <Input
        label="Name"
        name="name"
        hint={kind === "bucket" ? "Lower-case letters, digits and hyphens." : undefined}
      />
      {children}
    </Action>
  );
}

function ColumnFields({ forTable }: { forTable: boolean }): ReactNode {
  const [rows, setRows] = useState([0]);
  return (
    <fieldset className={forTable ? "columns of-table" : "columns"}>
      <legend>Columns</legend>
      <div aria-hidden="true">
        <small>Name</small>
        <small>Type</small>
        {forTable && (
          <>
            <small>Nulls</small>
            <small>Partition by</small>
          </>
        )}
      </div>
      {rows.map((row, place) => (
        <div key={row}>
          <input
            name="column"
            aria-label={`Name of column ${place + 1}`}
            required
            autoComplete="off"
            autoFocus={row > 0}
          />
          <input
            name="type"
            aria-label={`Type of column ${place + 1}`}
            required
            list="types"
            placeholder="Choose or type"
            autoComplete="off"
          />
          {forTable && (
            <Select name="nulls" aria-label={`Nulls in column ${place + 1}`} options={["allowed", "refused"]} />
          )}
          {forTable && <Select name="transform" aria-label={`Partition by column ${place + 1}`} options={transforms} />}
          <button
            type="button"
            className="icon"
            aria-label={`Remove column ${place + 1}`}
            disabled={rows.length === 1}
            onClick={() => setRows(rows.filter((other) => other !== row))}
          >
            <X />
          </button>
        </div>
      ))}
      <datalist id="types">
        {types.map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
      <button type="button" className="quiet" onClick={() => setRows([...rows, Math.max(...rows) + 1])}>
        <Plus />
        Add column
      </button>
    </fieldset>
  );
}

function schemaOf(answers: Answers): object {
  const field = (name: string, place: number): object => ({
    id: place + 1,
    name,
    type: answers.all("type")[place]?.toLowerCase(),
    required: answers.all("nulls")[place] === "refused",
  });
  return { type: "struct", "schema-id": 0, fields: answers.all("column").map(field) };
}

function partitionSpecOf(answers: Answers): object {
  const fields = answers.all("transform").flatMap((transform, place) => {
    const suffix = transform === "identity" ? "" : `_${transform.replace(/\[.*/, "")}`;
    return transform === "no"
      ? []
      : [{ "source-id": place + 1, name: `${answers.all("column")[place]}${suffix}`, transform }];
  });
  return { "spec-id": 0, fields };
}

export const CreateBucket = (): ReactNode => (
  <Create
    kind="bucket"
    within={[]}
    create={(name, answers) =>
      call("PUT", "/buckets", { body: { name, kind: answers.has("warehouse") ? "warehouse" : "table" } })
    }
  >
    <Choice
      name="warehouse"
      label="Warehouse bucket"
      hint="For the Hive and FileSystem catalogs, whose clients choose paths."
    />
  </Create>
);

/** A button for each thing that the user may create there. */
export function Creations({ within: { parts, privileges, kind } }: { within: Resource }): ReactNode {
  const [bucket = "", ...levels] = parts;
  const createNamespace = (name: string): Promise<unknown> =>
    call("POST", path`/iceberg/v1/${bucket}/namespaces`, { body: { namespace: [...levels, name] } });
  const createTable = (name: string, answers: Answers): Promise<unknown> =>
    call("POST", `${catalogPath(parts)}/tables`, {
      body: { name, schema: schemaOf(answers), "partition-spec": partitionSpecOf(answers) },
    });
  function createView(name: string, answers: Answers): Promise<unknown> {
    const version = {
      "version-id": 1,
      "schema-id": 0,
      "timestamp-ms": Date.now(),
      summary: {},
      "default-namespace": levels,
      representations: [{ type: "sql", sql: answers.text("sql"), dialect: answers.text("dialect") }],
    };
    return call("POST", `${catalogPath(parts)}/views`, {
      body: { name, schema: schemaOf(answers), "view-version": version, properties: {} },
    });
  }
  return (
    <>
      {privileges.includes("create-namespace") && <Create kind="namespace" within={parts} create={createNamespace} />}
      {kind === "namespace" && privileges.includes("create-view") && (
        <Create kind="view" within={parts} create={createView}>
          <Field label="Query" hint="Name its result's columns below: Nilas stores a query, and does not run it.">
            <textarea name="sql" required rows={4} spellCheck={false} />
          </Field>
          <Input label="Dialect" name="dialect" defaultValue="spark" />
          <ColumnFields forTable={false} />
        </Create>
      )}
      {kind === "namespace" && privileges.includes("create-table") && (
        <Create kind="table" within={parts} create={createTable}>
          <ColumnFields forTable />
        </Create>
      )}
    </>
  );
}
