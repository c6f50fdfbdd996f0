export function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}.`).join("\n");
}

/** Padded, so that it also reads well in a terminal. */
export function table(header: readonly string[], rows: readonly string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)));
  const rule = widths.map((width, column) => (column === 0 ? "-" : ":").padStart(width, "-"));
  const pad = (cell: string, column: number) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  return [header, rule, ...rows].map((cells) => `| ${cells.map(pad).join(" | ")} |`).join("\n");
}

export function format(value: number | undefined, decimals: number): string {
  return value?.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals }) ?? "";
}

export function paragraphs(...blocks: string[]): string {
  return blocks.join("\n\n");
}

export function printSection(title: string, body: string): void {
  console.log(`## ${title}\n\n${body}\n`);
}
