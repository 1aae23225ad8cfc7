import type { ReactNode } from "react";

export interface GridColumn<Item> {
  title: ReactNode;
  cell: (item: Item) => ReactNode;
  className?: "number" | "mono" | "controls" | "tight" | "name";
}

interface Props<Item> {
  items: Item[];
  columns: GridColumn<Item>[];
  /** What tells items apart, so that a row's open dialog stays with its item. */
  identify?: (item: Item) => string;
  empty?: ReactNode;
}

export function Grid<Item>({ items, columns, identify, empty }: Props<Item>): ReactNode {
  if (items.length === 0) return empty;
  return (
    <div className="grid" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title, className }, place) => (
              <th key={place} scope="col" className={className}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, row) => (
            <tr key={identify?.(item) ?? row}>
              {columns.map(({ cell, className }, place) => (
                <td key={place} className={className}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
