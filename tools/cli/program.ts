/** Declares the commands. Each one's code is loaded only when it runs, so that the program starts quickly. */
import { createRequire } from "node:module";
import { Command } from "commander";
import { DEFAULTS, LIMITS } from "../../core/limits.ts";
import { addReadFlags } from "../ingest/sources/read-flags.ts";
import { addBackendCaFlag, addSecretFlags } from "../program/access-flags.ts";
import { addEtcdFlags } from "../program/etcd-flags.ts";
import {
  addCacheFlag,
  addClientFlags,
  addCollectionFlags,
  addListenFlags,
  addServeFlags,
  addServerFlags,
  commaSeparated,
  notEmpty,
  partitionOfCount,
  repeated,
  wholeNumber,
} from "../program/flags.ts";
import { runProgram } from "../program/run-program.ts";
import { addSearchFlags, addSuggestFlags, queryFrom, searchRequestFrom } from "./search-flags.ts";
import { addSimulateFlags } from "./simulate-flags.ts";

const { description, version } = createRequire(import.meta.url)("#package");

// There are no one-letter flags but -h, because a query may start with "-".
const program = new Command("concord").description(description).version(version, "--version").exitOverride();
const command = (usage: string, summary: string) => program.command(usage).description(summary);
const addDocumentFlags = (reader: Command) =>
  addReadFlags(reader)
    .option("--schema <file>", "the collection's definition as JSON (default: inferred)")
    .option("--field <name:type>", "text, text+keyword, keyword, number, date, boolean or vector; repeatable", repeated)
    .option("--analyzer <name>", "the language of text fields, such as english (default: standard)")
    .option("--id-field <name>", "the key that holds each document's id (default: id)", notEmpty)
    .option("--generate-ids", "give an id to rows that lack one, even where other rows have theirs");

addServeFlags(command("serve", "run a broker, and a backend process for each partition"))
  .requiredOption("--data <dir>", "the cluster's folder", notEmpty)
  .action(async (flags) => (await import("../program/serve-until-stopped.ts")).serveUntilStopped(flags));

const backend = addServerFlags(addCacheFlag(command("backend", "run one partition, or with --etcd one replica of it")));
addEtcdFlags(addBackendCaFlag(addSecretFlags(backend)))
  .requiredOption("--data <dir>", "the partition's folder", notEmpty)
  .requiredOption("--partition <index/count>", "which partition this is, such as 0/3", partitionOfCount)
  .requiredOption("--listen <host:port>", "the address for brokers to call")
  .option("--advertise <host:port>", "with --etcd: where others reach it (default: --listen)", notEmpty)
  .option(
    "--lease-seconds <count>",
    "with --etcd: how long a silent replica is waited for",
    wholeNumber(2, 20),
    DEFAULTS.leaseMs / 1000,
  )
  .action(async (flags) => (await import("./commands/backend.ts")).run(flags));

addEtcdFlags(addBackendCaFlag(addSecretFlags(addListenFlags(command("broker", "run a broker over backends")))))
  .option("--backends <host:port,...>", "every partition's backend", commaSeparated)
  .action(async (flags) => (await import("./commands/broker.ts")).run(flags));

addEtcdFlags(
  command("promote <host:port>", "make a replica its partition's only copy, losing the writes that it lacks"),
)
  .requiredOption("--partition <index/count>", "the replica's partition, such as 0/3", partitionOfCount)
  .option("--allow-plaintext", "send etcd's password to another machine without TLS")
  .action(async (address, flags) => (await import("./commands/promote.ts")).run(address, flags));

addClientFlags(command("status", "show the partitions and collections")).action(async (flags) =>
  (await import("./commands/status.ts")).run(flags),
);

addSearchFlags(addCollectionFlags(command("search [query...]", "search a collection"))).action(async (words, flags) =>
  (await import("./commands/search.ts")).run(searchRequestFrom(words, flags), flags),
);

addSuggestFlags(addCollectionFlags(command("suggest <text...>", "complete a query, and correct its spelling"))).action(
  async (words, flags) => (await import("./commands/suggest.ts")).run(queryFrom(words), flags),
);

addClientFlags(command("analyze <text...>", "show the terms that a text becomes"))
  .option("--analyzer <name>", "default: standard")
  .option("--collection <name>", "with --field: use that field's analyzer")
  .option("--field <name>", "a text field of the collection")
  .action(async (words, flags) => (await import("./commands/analyze.ts")).run(words.join(" "), flags));

addDocumentFlags(addCollectionFlags(command("import <path...>", "load files or folders; - is standard input")))
  .option("--merge", "change only the fields that each row has, and index new ones")
  .option("--dry-run", "show the schema and what would be rejected, and write nothing")
  .option("--rejects <file>", "a new file for rejected rows (default: COLLECTION.rejected)", notEmpty)
  .option("--restart", "do not resume an interrupted import")
  .action(async (files, flags) => (await import("./commands/import.ts")).run(files, flags));

addCollectionFlags(command("export", "write every document to standard output as JSON Lines")).action(async (flags) =>
  (await import("./commands/export.ts")).run(flags),
);

const deletion = addCollectionFlags(command("delete [id...]", "delete documents by id, or by --filter"))
  .option("--dry-run", "only count them")
  .action(async (ids, flags) => (await import("./commands/delete.ts")).run(ids, flags));
for (const option of addSearchFlags(new Command()).options) {
  if (["filter", "timeZone"].includes(option.attributeName())) deletion.addOption(option);
}

addCollectionFlags(command("reindex", "rebuild a live collection under a new schema, and switch at once"))
  .option("--schema <file>", "the new definition as JSON (default: the present one)", notEmpty)
  .option("--field <name:type>", "change or add one field; repeatable", repeated)
  .option("--analyzer <name>", "the analyzer of every text field")
  .option("--cancel", "drop a reindex that is pending")
  .action(async (flags) => (await import("./commands/reindex.ts")).run(flags));

addClientFlags(command("repartition", "move a live cluster to another number of partitions, or resume that"))
  .option("--partitions <count>", "how many it is to have", wholeNumber(1, LIMITS.partitions))
  .option("--backends <host:port,...>", "the new, empty backends, unless the cluster runs under serve", commaSeparated)
  .option("--cancel", "drop a repartition that is under way")
  .action(async (flags) => (await import("./commands/repartition.ts")).run(flags));

// Not --collection: a CONCORD_COLLECTION that was set for searching must not narrow a backup.
addClientFlags(command("backup", "write a live cluster's collections to a new folder"))
  .argument("<dir>", "a new or empty folder", notEmpty)
  .option("--only <collection>", "repeatable (default: all)", repeated)
  .action(async (folder, flags) => (await import("./commands/backup.ts")).run(folder, flags));

addClientFlags(command("restore", "check a backup, and load it into a cluster of any size"))
  .argument("<dir>", "the backup's folder", notEmpty)
  .option("--only <collection>", "repeatable (default: all)", repeated)
  .option("--as <name>", "another name for the one collection that is restored")
  .option("--dry-run", "only check the backup; needs no cluster")
  .action(async (folder, flags) => (await import("./commands/restore.ts")).run(folder, flags));

addCollectionFlags(command("schema", "print a collection's definition, as --schema takes it")).action(async (flags) =>
  (await import("./commands/schema.ts")).run(flags),
);

addCollectionFlags(command("verify", "check that the cluster answers exactly as one index does"))
  .option("--queries <file>", "one a line, as typed or as a JSON request (default: drawn from the documents)")
  .option("--samples <count>", "how many queries to draw", wholeNumber(1, 100_000), 500)
  .option("--seed <number>", "the same seed draws the same queries", wholeNumber(0, 2 ** 32 - 1), 1)
  .action(async (flags) => (await import("./commands/verify.ts")).run(flags));

const evaluation = addCollectionFlags(command("eval", "measure a ranking against relevance judgements"))
  .requiredOption("--queries <file>", "JSON Lines with _id and text, or an id, a tab and a text on each line", notEmpty)
  .requiredOption("--judgements <file>", "TREC qrels, or a query id, a document id and a grade on each line", notEmpty)
  .option("--run <file>", "write the hits as a TREC run", notEmpty)
  .option("--limit <count>", "hits for each query", wholeNumber(1), 1000)
  .action(async (flags) => (await import("./commands/eval.ts")).run(searchRequestFrom([], flags), flags));
const rankingKeys = ["fields", "bm25", "match", "filter", "collapse", "timeZone", "timeoutMs", "disable", "cache"];
for (const option of addSearchFlags(new Command()).options) {
  if (rankingKeys.includes(option.attributeName())) evaluation.addOption(option);
}

addDocumentFlags(
  addSimulateFlags(command("simulate [path...]", "compare ways to partition files, or synthetic news without any")),
).action(async (files, flags) => (await import("./commands/simulate.ts")).run(files, flags));

await runProgram(program);
