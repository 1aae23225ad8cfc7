import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { go, href, useRoute } from "../route";
import { useGet } from "../server/queries";
import type { AuditEntry } from "../server/types";
import { Choice, Form, type Answers } from "../ui/forms";
import { Grid } from "../ui/grid";
import { Badge, Card, PageHead } from "../ui/parts";
import { Empty, Loaded } from "../ui/state";

const filter = (answers: Answers): void =>
  go(href("audit", { who: answers.text("who"), subject: answers.text("subject"), refused: answers.text("refused") }));

export function AuditPage(): ReactNode {
  const { query, changed } = useRoute();
  const filters = (
    <Form className="actions" onSubmit={filter} key={changed({})}>
      <input name="who" placeholder="User" aria-label="User" defaultValue={query.who} />
      <input
        name="subject"
        placeholder="Subject starts with"
        aria-label="Subject starts with"
        defaultValue={query.subject}
      />
      <Choice name="refused" value="true" label="Refusals only" defaultChecked={Boolean(query.refused)} />
      <button>Filter</button>
    </Form>
  );
  return (
    <>
      <PageHead title="Audit log" lead="Every change and every refusal, the newest first." />
      <Card title="Entries" actions={filters}>
        <Loaded
          from={useGet<{ entries: AuditEntry[]; nextBefore: number | null }>("/audit", { ...query, limit: "100" })}
        >
          {({ entries, nextBefore }) => (
            <>
              <Grid
                items={entries}
                empty={<Empty icon={ScrollText} title="No entry matches" />}
                columns={[
                  { title: "Time", cell: (entry) => new Date(entry.time).toLocaleString(), className: "tight" },
                  {
                    title: "User",
                    cell: (entry) => <span title={entry.address}>{entry.who || "Unknown"}</span>,
                    className: "tight",
                  },
                  {
                    title: "Action",
                    cell: (entry) => (
                      <>
                        {entry.action} {entry.refused && <Badge tone="bad">Refused</Badge>}
                      </>
                    ),
                    className: "tight",
                  },
                  { title: "Subject", cell: (entry) => entry.subject, className: "name" },
                  { title: "Detail", cell: (entry) => <span className="muted">{entry.detail}</span> },
                ]}
              />
              {nextBefore && (
                <footer>
                  <a href={changed({ before: String(nextBefore) })}>Older entries</a>
                </footer>
              )}
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
