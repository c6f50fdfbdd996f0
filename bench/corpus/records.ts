import { readFileSync } from "node:fs";
import { z } from "zod";
import { splitLines } from "../../core/json-lines.ts";

/** Reads a JSON Lines file whose every line must have this shape. */
export function readRecords<Shape extends z.ZodType>(path: string, shape: Shape): z.output<Shape>[] {
  return Array.from(splitLines(readFileSync(path)), ({ number, bytes }) => {
    try {
      return shape.parse(JSON.parse(bytes.toString()));
    } catch (error) {
      throw new Error(`${path}, line ${number}: ${error instanceof z.ZodError ? z.prettifyError(error) : error}`);
    }
  });
}
