import { Boxes, Check, Copy, Eye, Folder, Table2, type LucideIcon } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { relative } from "../format";
import { hrefOf, useRoute } from "../route";
import type { Kind } from "../server/types";

export const kindIcons: Record<Kind, LucideIcon> = { bucket: Boxes, namespace: Folder, table: Table2, view: Eye };

export function ResourceLink({
  kind,
  name,
  tab,
  children,
}: {
  kind: Kind;
  name: string;
  tab?: string;
  children?: ReactNode;
}): ReactNode {
  const Icon = kindIcons[kind];
  return (
    <a className="resource" href={hrefOf(kind, name, tab)}>
      <Icon />
      {children ?? name}
    </a>
  );
}

export function PageHead({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <header className="head">
      <title>{`${title} · Nilas`}</title>
      <div>
        <h1>{title}</h1>
        {lead && <p className="muted">{lead}</p>}
      </div>
      <div className="actions">{children}</div>
    </header>
  );
}

export function Card({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div className="actions">{actions}</div>
      </header>
      {children}
    </section>
  );
}

/** The chosen one is the address's `tab`. Those that are false are left out. */
export function Tabs({ panes }: { panes: Record<string, ReactNode> }): ReactNode {
  const { query, changed } = useRoute();
  const labels = Object.keys(panes).filter((label) => Boolean(panes[label]));
  const chosen = labels.find((label) => label.toLowerCase() === query.tab) ?? labels[0];
  return (
    <>
      <nav className="tabs" aria-label="Sections">
        {labels.map((label) => (
          <a
            key={label}
            href={changed({ tab: label.toLowerCase(), skip: undefined })}
            aria-current={label === chosen ? "page" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      <div className="stack" key={chosen}>
        {chosen && panes[chosen]}
      </div>
    </>
  );
}

export function Badge({
  tone = "",
  children,
}: {
  tone?: "" | "good" | "warn" | "bad" | "accent";
  children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Time({ of }: { of: string | number }): ReactNode {
  const time = new Date(of);
  return (
    <time dateTime={time.toISOString()} title={time.toLocaleString()}>
      {relative(time)}
    </time>
  );
}

export function Facts({ of, className = "facts" }: { of: Record<string, ReactNode>; className?: string }): ReactNode {
  return (
    <dl className={className}>
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Copyable({ text, label }: { text: string; label: string }): ReactNode {
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState<string>();
  function copy(): void {
    // Over plain HTTP a browser lends no clipboard, and the selection is left for the keyboard.
    getSelection()?.selectAllChildren(block.current!);
    if (isSecureContext) void navigator.clipboard.writeText(text).then(() => setCopied(text));
  }
  return (
    <div className="copyable">
      <pre ref={block} tabIndex={0} aria-label={label}>
        {text}
      </pre>
      <button type="button" className="icon" aria-label={`Copy: ${label}`} onClick={copy}>
        {copied === text ? <Check /> : <Copy />}
      </button>
    </div>
  );
}
