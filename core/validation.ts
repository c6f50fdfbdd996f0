import { z } from "zod";
import { invalid, quote } from "./errors.ts";
import { isJsonObject } from "./json-text.ts";

/** Parses a request, or throws one error that names every wrong key. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw invalid(result.error.issues.slice(0, 10).map(describeIssue).join("; "));
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const problem =
    issue.code === "unrecognized_keys"
      ? `unknown key ${issue.keys.slice(0, 10).map(quote).join(", ")}`
      : issue.message.replace(/^Invalid input: /, "");
  return issue.path.length > 0 ? `${issue.path.join(".")}: ${problem}` : problem;
}

/** An object keyed by users' names. `z.record` would silently drop the one called `__proto__`. */
export function dictionary<Value extends z.ZodType>(key: z.ZodString, value: Value) {
  const entries = z.map(key, value);
  return z
    .custom<Record<string, z.input<Value>>>(isJsonObject, "expected an object")
    .transform((object, context) => {
      const result = entries.safeParse(new Map(Object.entries(object)));
      for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue });
      return Object.fromEntries(result.data ?? []) as Record<string, z.output<Value>>;
    })
    .meta({ type: "object", additionalProperties: jsonSchemaOf(value) });
}

export function jsonSchemaOf(schema: z.ZodType): object {
  const { $schema: _, ...shape } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return shape;
}
