import { useInfiniteQuery } from "@tanstack/react-query";
import { Lock, SearchX } from "lucide-react";
import { useDeferredValue, useState, type ReactNode } from "react";
import { capitalized } from "../format";
import { href, useRoute } from "../route";
import { call } from "../server/call";
import { useGet, useIdentity } from "../server/queries";
import type { Kind, Listing, Resource } from "../server/types";
import { Grid } from "../ui/grid";
import { Card, Copyable, kindIcons, PageHead, ResourceLink, Time } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";
import { CreateBucket } from "./create";

interface ListProps {
  kind: Kind;
  within?: string;
  search?: string;
  actions?: ReactNode;
  /** With none, an empty list is not shown at all. */
  empty?: ReactNode;
}

function List({ kind, within, search, actions, empty }: ListProps): ReactNode {
  const pages = useInfiniteQuery({
    queryKey: ["resources", kind, within, search],
    queryFn: ({ pageParam }) =>
      call<Listing>("GET", "/nilas/v1/resources", { query: { kind, within, search, pageToken: pageParam } }),
    initialPageParam: "",
    getNextPageParam: (last) => last.nextPageToken,
    placeholderData: (previous) => previous,
    select: ({ pages }) => ({ items: pages.flatMap((page) => page.items), more: pages.at(-1)?.more }),
  });
  if (!empty && !pages.isError && !pages.data?.items.length) return null;
  return (
    <Card title={`${capitalized(kind)}s`} actions={actions}>
      <Loaded from={pages}>
        {({ items, more }) => (
          <>
            <Grid
              items={items}
              empty={empty}
              columns={[
                {
                  title: "Name",
                  cell: ({ name, parts }) => (
                    <ResourceLink kind={kind} name={name}>
                      {within ? parts.at(-1) : name}
                    </ResourceLink>
                  ),
                },
                {
                  title: kind === "table" || kind === "view" ? "Changed" : "Created",
                  cell: (item) => <Time of={item.changedMs} />,
                  className: "number",
                },
              ]}
            />
            {more && (
              <footer>
                {pages.hasNextPage ? (
                  <button onClick={() => void pages.fetchNextPage()}>Show more</button>
                ) : (
                  "There are more. Type more of the name."
                )}
              </footer>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function FirstTable(): ReactNode {
  if (useGet<Listing>("/resources", { kind: "table", limit: "1" }).data?.items.length !== 0) return null;
  return (
    <Card title="Get your first table in">
      <ol className="steps">
        <li>
          Open <a href={href("connect")}>Connect</a>, and save the settings for Spark, PyIceberg or DuckDB.
        </li>
        <li>
          Load a file. In DuckDB:
          <Copyable label="SQL" text={`CREATE TABLE lake."default".trips AS FROM 'trips.parquet';`} />
        </li>
        <li>It appears here, and Nilas keeps it compacted. You can also create an empty one in any namespace.</li>
      </ol>
    </Card>
  );
}

export function HomePage(): ReactNode {
  const { admin } = useIdentity();
  const none = admin ? (
    <Empty icon={kindIcons.bucket} title="No buckets">
      <p>Create one to hold namespaces and tables.</p>
    </Empty>
  ) : (
    <Empty icon={Lock} title="Nothing is shared with you yet">
      <p>Ask an admin for access to a bucket, namespace or table.</p>
    </Empty>
  );
  return (
    <>
      <PageHead
        title="Catalog"
        lead="A bucket is one Iceberg catalog. It holds namespaces, which hold tables and views."
      >
        {admin && <CreateBucket />}
      </PageHead>
      {admin && <FirstTable />}
      <List kind="bucket" empty={none} />
    </>
  );
}

export function SearchPage(): ReactNode {
  const search = useRoute().query.for;
  return (
    <>
      <PageHead title="Search" lead={search ? `Names that hold “${search}”` : "Everything that you can see"} />
      <List kind="table" search={search} empty={<Empty icon={SearchX} title="No table has such a name" />} />
      {(["view", "namespace", "bucket"] as const).map((kind) => (
        <List key={kind} kind={kind} search={search} />
      ))}
    </>
  );
}

export function Contents({ of }: { of: Resource }): ReactNode {
  const [typed, setTyped] = useState("");
  const place = { within: of.name, search: useDeferredValue(typed) };
  const kind = of.kind === "bucket" ? "namespace" : "table";
  const filter = (
    <input
      type="search"
      placeholder="Filter"
      aria-label="Filter by name"
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
  const none = typed ? (
    <Empty icon={SearchX} title={`No ${kind} has such a name`} />
  ) : (
    <Empty icon={kindIcons[kind]} title={`No ${kind}s here`}>
      {of.privileges.includes(`create-${kind}`) && (
        <p>
          Create one above, or <a href={href("connect", { bucket: of.parts[0] })}>from your engine</a>.
        </p>
      )}
    </Empty>
  );
  return (
    <>
      <List kind={kind} {...place} actions={filter} empty={none} />
      {kind === "table" && (
        <>
          <List kind="view" {...place} />
          <List kind="namespace" {...place} />
        </>
      )}
    </>
  );
}
