// Installs and builds whatever is missing or out of date. It is plain JavaScript because it runs first.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const modified = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);
// Standard output stays free for the command that asked for the build.
const run = (command, ...args) => execFileSync(command, args, { stdio: ["ignore", 2, 2] });
const tool = (name, ...args) => run(`node_modules/.bin/${name}`, ...args);

/** npm would install a link to its temporary clone, and then delete the clone. */
function refuseLinkedGitInstall() {
  const {
    _PACOTE_NO_PREPARE_: isGitInstall,
    npm_config_global: isGlobal,
    npm_config_install_links: copies,
  } = process.env;
  if (isGitInstall && isGlobal && !copies) throw new Error("a global install from git needs npm's --install-links");
}

function install() {
  const isStale = modified("package-lock.json") > modified("node_modules/.package-lock.json") + 2000;
  const isUnderInstall = process.env.npm_lifecycle_event === "prepare";
  if (existsSync("node_modules/.bin/tsc") && (isUnderInstall || !isStale)) return;
  run("npm", "ci", "--include=dev", "--ignore-scripts", "--global=false", "--dry-run=false");
}

function generateCodecs() {
  const sources = readdirSync("proto/concord", { recursive: true })
    .filter((name) => name.endsWith(".proto"))
    .map((name) => `proto/concord/${name}`)
    .sort();
  if (sources.every((source) => modified(source) < modified("proto/generated/descriptors.binpb"))) return;
  mkdirSync("proto/generated", { recursive: true });
  const unused = ["create", "verify", "convert", "delimited", "typeurl", "service"].map((part) => `--no-${part}`);
  const target = ["--target", "static-module", "--wrap", "esm", "--root", "concord", "--dts", "--null-semantics"];
  tool("pbjs", ...target, ...unused, "--path", "proto", "--out", "proto/generated/wire.js", ...sources);
  const describe = (...input) =>
    execFileSync("node_modules/.bin/buf", ["build", ...input, "--as-file-descriptor-set", "--output", "-"]);
  const sets = [describe("proto", "--path", "proto/concord/v1"), describe("node_modules/grpc-health-check/proto")];
  writeFileSync("proto/generated/descriptors.binpb", Buffer.concat(sets));
}

function compileKernel() {
  const [source, output] = ["backend/vectors/assembly/kernel.ts", "dist/backend/vectors/kernel.wasm"];
  if ([source, "scripts/build.mjs"].every((input) => modified(input) < modified(output))) return;
  // Growing the memory later would detach its buffer, after which V8 checks every typed array access for that.
  const memory = ["--initialMemory", "2"];
  tool("asc", source, "--outFile", output, "--enable", "simd", "--runtime", "stub", "-O3", "--noAssert", ...memory);
}

function buildPage() {
  // A folder changes when a file in it is deleted.
  const inputs = readdirSync("web", { recursive: true }).map((name) => `web/${name}`);
  inputs.push("web", "package-lock.json", "scripts/build-page.mjs");
  if (inputs.every((input) => modified(input) < modified("dist/web/index.html"))) return;
  run(process.execPath, "scripts/build-page.mjs");
}

/** tsc leaves the output of a deleted source behind, and it would be packed. */
function removeOrphans() {
  for (const name of existsSync("dist") ? readdirSync("dist", { recursive: true }) : []) {
    const source = name.replace(/\.(?:js|d\.ts)$/, ".ts");
    if (source !== name && !name.startsWith("web/") && !existsSync(source)) rmSync(`dist/${name}`, { force: true });
  }
}

try {
  refuseLinkedGitInstall();
  install();
  generateCodecs();
  removeOrphans();
  tool("tsc");
  compileKernel();
  buildPage();
  chmodSync("dist/tools/cli/main.js", 0o755);
} catch (error) {
  console.error(`The build failed: ${error.message}`);
  process.exit(1);
}
