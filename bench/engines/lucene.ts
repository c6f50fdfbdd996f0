import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../child-process.ts";
import { termsFile } from "../corpus/terms-file.ts";
import { cachedFolder, digestOf } from "../folders.ts";
import type { Stage } from "../stage.ts";
import { installPackage, PACKAGES } from "./conda.ts";
import { SearchProgram, sourcePath } from "./search-program.ts";

/** Enough to build each segment in one piece. */
const HEAP = "4g";
/** The collector with the best throughput, and the module that lets Lucene use SIMD instructions. */
const JAVA_FLAGS = ["-XX:+UseParallelGC", "--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"];

/** Lucene from OpenSearch's jars, on its JVM. `digest` changes with the program and with Lucene's version. */
export async function luceneProgram(cache: string, name: string): Promise<{ command: string[]; digest: string }> {
  const environment = await installPackage(cache, "opensearch");
  const [java, jars] = ["lib/jvm/bin/java", "libexec/opensearch/lib/*"].map((path) => join(environment, path));
  const source = sourcePath(`${name}.java`);
  return {
    command: [java, `-Xms${HEAP}`, `-Xmx${HEAP}`, ...JAVA_FLAGS, "-cp", jars, source],
    digest: digestOf(readFileSync(source), PACKAGES.opensearch.spec),
  };
}

export async function openLucene(stage: Stage): Promise<SearchProgram> {
  const { command, digest } = await luceneProgram(stage.options.cache, "LuceneText");
  const terms = await termsFile(stage);
  const folder = await cachedFolder(stage.folder("lucene"), digestOf(terms.digest, digest), (index) =>
    run([...command, "index", index, terms.path]),
  );
  return SearchProgram.start("Lucene", [...command, "search", folder]);
}
