import type { ReactNode } from "react";
import { Permissions } from "../access/permissions";
import { capitalized, spell } from "../format";
import { BucketSettings, TableJobs } from "../maintenance/jobs";
import { go, href, hrefOf, useRoute } from "../route";
import { call, catalogPath, path } from "../server/call";
import { useGet, useIdentity } from "../server/queries";
import type { Kind, Resource } from "../server/types";
import { TableOverview, ViewOverview } from "../table/description";
import { TableHistory } from "../table/history";
import { TableRows } from "../table/rows";
import { TableStorage } from "../table/storage";
import { Action } from "../ui/forms";
import { PageHead, Tabs } from "../ui/parts";
import { Loaded } from "../ui/state";
import { Contents } from "./browse";
import { Creations } from "./create";

const containerHref = (parts: string[]): string =>
  parts.length === 0 ? href("") : hrefOf(parts.length === 1 ? "bucket" : "namespace", spell(parts));

function Drop({ resource: { kind, name, parts } }: { resource: Resource }): ReactNode {
  const isEntry = kind === "table" || kind === "view";
  const target = kind === "bucket" ? path`/buckets/${name}` : catalogPath(parts, isEntry ? kind : undefined);
  return (
    <Action
      label="Drop"
      look="danger"
      title={`Drop ${name}?`}
      verb="Drop"
      submit={() => call("DELETE", target).then(() => go(containerHref(parts.slice(0, -1))))}
    >
      <p>
        {isEntry
          ? "Engines stop seeing it at once. It goes to the trash, from where it can be restored for a time."
          : `Only an empty ${kind} can be dropped.`}
      </p>
    </Action>
  );
}

function panesOf(resource: Resource): Record<string, ReactNode> {
  const reads = resource.privileges.includes("select");
  const permissions = <Permissions on={resource} />;
  switch (resource.kind) {
    case "bucket":
      return {
        Contents: <Contents of={resource} />,
        Maintenance: <BucketSettings of={resource} />,
        Permissions: permissions,
      };
    case "namespace":
      return { Contents: <Contents of={resource} />, Permissions: permissions };
    case "view":
      return { Overview: reads && <ViewOverview of={resource} />, Permissions: permissions };
    case "table":
      return {
        Overview: reads && <TableOverview of={resource} />,
        Rows: reads && <TableRows of={resource} />,
        History: reads && <TableHistory of={resource} />,
        Storage: reads && <TableStorage of={resource} />,
        Maintenance: <TableJobs of={resource} />,
        Permissions: permissions,
      };
  }
}

export function ResourcePage({ kind }: { kind: Kind }): ReactNode {
  const { admin } = useIdentity();
  return (
    <Loaded from={useGet<Resource>(path`/resources/${useRoute().query.name ?? ""}`, { kind })}>
      {(resource) => (
        <>
          <nav className="crumbs" aria-label="Place">
            {["Catalog", ...resource.parts.slice(0, -1)].map((part, depth) => (
              <a key={depth} href={containerHref(resource.parts.slice(0, depth))}>
                {part}
              </a>
            ))}
          </nav>
          <PageHead
            title={resource.parts.at(-1) ?? ""}
            lead={
              <>
                {capitalized(kind)} <code>{resource.name}</code>
              </>
            }
          >
            {(kind === "bucket" ? admin : resource.privileges.includes("drop")) && <Drop resource={resource} />}
            <Creations within={resource} />
          </PageHead>
          <Tabs panes={panesOf(resource)} />
        </>
      )}
    </Loaded>
  );
}
