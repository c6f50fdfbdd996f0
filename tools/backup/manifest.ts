/** The format of a backup's folder. Every later release reads every version: a change raises it, and keeps a reader. */
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { ConcordError, hasCode } from "../../core/errors.ts";
import { collectionDefinition } from "../../core/schema.ts";

export const MANIFEST_FILE = "backup.json";
/** Claims the folder while a backup is written. It becomes the manifest, last of all. */
export const UNFINISHED_FILE = "backup.incomplete";

const FORMAT = "concord-backup";
const VERSION = 1;

const backedUp = z.strictObject({
  name: z.string(),
  definition: collectionDefinition,
  documents: z.int().min(0),
  /** Gzipped JSON Lines, beside the manifest. */
  file: z.string().regex(/^\w[\w.-]*$/),
  bytes: z.int().min(0),
  sha256: z.string(),
});

const envelope = z.looseObject({ format: z.literal(FORMAT), version: z.int(), sha256: z.string() });
const contents = z.object({ createdAt: z.string(), collections: z.array(backedUp) });

export type BackedUp = z.output<typeof backedUp>;
export type Manifest = z.output<typeof contents>;

export function damaged(path: string, problem: string): ConcordError {
  return new ConcordError("DATA_LOSS", `${path} is damaged: ${problem}`);
}

export function manifestText(manifest: Manifest): string {
  const body = { format: FORMAT, version: VERSION, ...manifest };
  return `${JSON.stringify({ ...body, sha256: checksumOf(body) }, null, 2)}\n`;
}

export async function readManifest(folder: string): Promise<Manifest> {
  const names = await readdir(folder).catch((error) => {
    if (!hasCode(error, "ENOENT") && !hasCode(error, "ENOTDIR")) throw error;
    throw new ConcordError("NOT_FOUND", `${folder} is not a folder; give the one that concord backup wrote`);
  });
  if (names.includes(UNFINISHED_FILE)) {
    throw new ConcordError(
      "DATA_LOSS",
      `the backup in ${folder} is incomplete: it was interrupted, or is still being written`,
    );
  }
  const path = join(folder, MANIFEST_FILE);
  if (!names.includes(MANIFEST_FILE))
    throw new ConcordError("NOT_FOUND", `${path} is missing, so this is not a backup`);
  const parsed = parseJson(path, new TextDecoder().decode(await readFile(path)));
  const { data } = envelope.safeParse(parsed);
  if (!data) throw damaged(path, "it is not the manifest of a Concord backup");
  if (data.version > VERSION) {
    const problem = `${path} has format version ${data.version}, and this release of Concord reads up to ${VERSION}`;
    throw new ConcordError("FAILED_PRECONDITION", problem);
  }
  const { sha256, ...body } = parsed as typeof data;
  if (sha256 !== checksumOf(body)) throw damaged(path, "its checksum does not match");
  const { data: manifest, error } = contents.safeParse(body);
  if (!manifest) throw damaged(path, `${error.issues[0].path.join(".")}: ${error.issues[0].message}`);
  return manifest;
}

/** Of the values, so that an editor or a transfer may change the spacing and the line ends. */
function checksumOf(body: object): string {
  return createHash("sha256").update(JSON.stringify(body)).digest("hex");
}

function parseJson(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damaged(path, "it is not valid JSON");
  }
}
