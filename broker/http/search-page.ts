import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fastifyStatic } from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { operationNamed } from "../serving/operations.ts";

/** The page may load its own files and call this broker. It has no inline code, and no other site may frame it. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** Serves the built `web/` at `/`. */
export async function searchPage(server: FastifyInstance): Promise<void> {
  const root = dirname(createRequire(import.meta.url).resolve("#page"));
  server.addHook("onRoute", (route) => {
    route.config = { ...route.config, operation: operationNamed("getPage") };
  });
  server.addHook("onSend", async (request, reply) => {
    // An asset's name has a hash of its content. The page that names the assets is fetched on every visit.
    const isAsset = reply.statusCode < 400 && request.url.startsWith("/assets/");
    reply.headers({
      "cache-control": isAsset ? "public, max-age=31536000, immutable" : "no-cache",
      "content-security-policy": CONTENT_SECURITY_POLICY,
      "cross-origin-resource-policy": "same-origin",
      "referrer-policy": "strict-origin",
      vary: "accept-encoding",
    });
  });
  // Validators come from a file's size and time, which two releases may share.
  const validators = { etag: false, lastModified: false };
  await server.register(fastifyStatic, {
    root,
    wildcard: false,
    preCompressed: true,
    globIgnore: ["**/*.gz"],
    ...validators,
  });
}
