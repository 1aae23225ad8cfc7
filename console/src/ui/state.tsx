import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export function Problem({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="notice bad" role="alert">
      <CircleAlert />
      <span>{children}</span>
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h3>{title}</h3>
      {children}
    </div>
  );
}

export function Loaded<Reply>({
  from,
  children,
}: {
  from: UseQueryResult<Reply>;
  children: (reply: Reply) => ReactNode;
}): ReactNode {
  if (from.isPending) return <div className="loading" aria-busy="true" aria-label="Loading" role="status" />;
  if (!from.isError) return children(from.data);
  return (
    <Problem>
      {from.error.message}{" "}
      <button className="link" onClick={() => void from.refetch()}>
        Try again
      </button>
    </Problem>
  );
}
