import { createRequire } from "node:module";
import { z } from "zod";
import { STATUS_NAMES } from "../../core/errors.ts";
import { jsonSchemaOf } from "../../core/validation.ts";
import { operationNamed } from "../serving/operations.ts";
import { JSON_LINES, type Route } from "./routes.ts";

const errorBody = z.object({ error: z.object({ code: z.enum(STATUS_NAMES.slice(1)), message: z.string() }) });

function content(body: Route["response"]): object {
  if (body === JSON_LINES)
    return { [JSON_LINES]: { schema: { type: "string", description: "One JSON object a line." } } };
  if (typeof body === "string") return { [body]: { schema: { type: "string" } } };
  return { "application/json": { schema: jsonSchemaOf(body) } };
}

/** The empty alternative stands for a broker without keys. */
function securityOf(operationId: string): object[] {
  const { needs } = operationNamed(operationId);
  return needs === "none" ? [] : [{ key: [needs] }, {}];
}

export function openApiDocument(routes: readonly Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, path, operationId, summary, request, response, switches = {} } of routes) {
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] ??= {};
    paths[template][method.toLowerCase()] = {
      operationId,
      summary,
      security: securityOf(operationId),
      parameters: [
        ...Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
          name,
          in: "path",
          required: true,
          schema: { type: "string" },
        })),
        ...Object.entries(switches).map(([name, description]) => ({
          name,
          in: "query",
          description,
          schema: { type: "boolean" },
        })),
      ],
      requestBody: request && { required: true, content: content(request) },
      responses: {
        200: { description: "Success", content: content(response) },
        default: { $ref: "#/components/responses/Error" },
      },
    };
  }
  const { version, description } = createRequire(import.meta.url)("#package");
  return {
    openapi: "3.1.0",
    info: { title: "Concord", version, description },
    paths,
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      responses: { Error: { description: "A failure, with its gRPC code name", content: content(errorBody) } },
    },
  };
}
