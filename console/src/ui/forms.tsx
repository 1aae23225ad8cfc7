import { useMutation, type UseMutationResult } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { useId, useState, type ComponentProps, type ReactNode } from "react";
import { inUnit, timeUnits, type TimeUnit } from "../format";
import { queryClient } from "../server/queries";
import { Problem } from "./state";

export class Answers {
  constructor(private readonly data: FormData) {}

  all = (name: string): string[] => (this.data.getAll(name) as string[]).map((value) => value.trim());
  text = (name: string): string => this.all(name)[0] ?? "";
  has = (name: string): boolean => this.data.has(name);
  /** Of a `Duration`. */
  ms = (name: string): number => Math.round(Number(this.text(name)) * timeUnits[this.text(`${name}Unit`) as TimeUnit]);
}

/** Afterwards, whatever is on the page is read again. */
export function useChange<Input, Result>(
  change: (input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  return useMutation({ mutationFn: change, onSettled: () => void queryClient.invalidateQueries() });
}

export function Form({
  onSubmit,
  ...rest
}: { onSubmit: (answers: Answers) => void } & Omit<ComponentProps<"form">, "onSubmit">): ReactNode {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new Answers(new FormData(event.currentTarget)));
      }}
    />
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

export function Input({ label, hint, ...rest }: { label: string; hint?: string } & ComponentProps<"input">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <input required autoComplete="off" spellCheck={false} {...rest} />
    </Field>
  );
}

export function Choice({
  label,
  hint,
  ...rest
}: { label: string; hint?: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="choice">
      <input type="checkbox" {...rest} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function Select({ options, ...rest }: { options: string[] } & ComponentProps<"select">): ReactNode {
  return (
    <select {...rest}>
      {options.map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  );
}

export function Duration({
  label,
  name,
  ms,
  hint,
}: {
  label: string;
  name: string;
  ms: number;
  hint?: string;
}): ReactNode {
  const [amount, unit] = inUnit(ms);
  return (
    <div className="pair">
      <Input label={label} hint={hint} name={name} type="number" min={0} step="any" defaultValue={amount} />
      <Select name={`${name}Unit`} aria-label="Unit" defaultValue={unit} options={Object.keys(timeUnits)} />
    </div>
  );
}

interface ActionProps<Result> {
  label: string;
  icon?: LucideIcon;
  look?: "primary" | "danger" | "quiet" | "quiet danger";
  title: string;
  /** The label of the button that goes ahead. */
  verb?: string;
  wide?: boolean;
  submit: (answers: Answers) => Promise<Result>;
  /** What to show once it is done, instead of closing. */
  outcome?: (result: Result) => ReactNode;
  children: ReactNode;
}

function Dialog<Result>({ close, ...action }: ActionProps<Result> & { close: () => void }): ReactNode {
  const change = useChange(action.submit);
  const heading = useId();
  const done = change.isSuccess && action.outcome?.(change.data);
  const dismiss = (): void => document.getElementById(heading)?.closest("dialog")?.close();
  return (
    <dialog
      className={action.wide ? "wide" : ""}
      aria-labelledby={heading}
      onClose={close}
      ref={(dialog) => {
        if (dialog && !dialog.open && !change.isSuccess) dialog.showModal();
      }}
    >
      <Form onSubmit={(answers) => change.mutate(answers, { onSuccess: action.outcome ? undefined : dismiss })}>
        <h2 id={heading}>{action.title}</h2>
        {done || action.children}
        {change.error && <Problem>{change.error.message}</Problem>}
        <footer>
          <button type="button" onClick={dismiss}>
            {done ? "Done" : "Cancel"}
          </button>
          {!done && (
            <button
              className={action.look?.includes("danger") ? "primary danger" : "primary"}
              disabled={change.isPending}
            >
              {action.verb ?? "OK"}
            </button>
          )}
        </footer>
      </Form>
    </dialog>
  );
}

/** A button that asks in a dialog, and then changes something. */
export function Action<Result>(action: ActionProps<Result>): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className={action.look} onClick={() => setOpen(true)}>
        {action.icon && <action.icon />}
        {action.label}
      </button>
      {open && <Dialog {...action} close={() => setOpen(false)} />}
    </>
  );
}
