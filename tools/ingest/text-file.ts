import { text } from "node:stream/consumers";
import type { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { validate } from "../../core/validation.ts";
import { asCheckedUtf8 } from "./sources/encoding.ts";
import { Input } from "./sources/input.ts";

/** A small file, whole, in UTF-8 or as its byte order mark says. */
export function readText(file: string): Promise<string> {
  return text(asCheckedUtf8(new Input(file, undefined).read(), { file, options: {} }, "save it as UTF-8"));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw invalid(`not valid JSON: ${(error as SyntaxError).message}`);
  }
}

export async function readJsonFile<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
  const json = await readText(path);
  try {
    return validate(schema, parseJson(json));
  } catch (error) {
    throw invalid(`${path}: ${(error as Error).message}`);
  }
}
