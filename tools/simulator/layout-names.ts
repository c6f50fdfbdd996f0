export interface LayoutName {
  /** As `--by` spells it. */
  readonly by: string;
  readonly kind: "mod" | "hash" | "digest" | "date" | "field";
  /** For `date` and `field`. */
  readonly field?: string;
}

export function parseLayoutName(by: string): LayoutName | undefined {
  if (by === "mod" || by === "hash" || by === "digest") return { by, kind: by };
  const [, kind, field] = /^(date|field):(.+)$/s.exec(by) ?? [];
  return kind === "date" || kind === "field" ? { by, kind, field } : undefined;
}
