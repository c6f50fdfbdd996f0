import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { afterEach, describe, expect, test, vi } from "vitest";
import { readEnvironment } from "../../tools/program/environment.ts";
import { addClientFlags, wholeNumber } from "../../tools/program/flags.ts";
import { readAuthority, readKeys, serverSecurity } from "../../tools/program/read-credentials.ts";
import { privateAuthority } from "../support/certificates.ts";
import { scratchFolder } from "../support/scratch.ts";

const [FIRST, SECOND] = ["0123456789abcdef", "Zm9v+YmFy/YmF6_-.~=="];

function fileOf(content: string | Buffer): string {
  const path = join(scratchFolder(), "file");
  writeFileSync(path, content);
  return path;
}

describe("flags from the environment", () => {
  afterEach(() => vi.unstubAllEnvs());

  function parse(environment: Record<string, string>, ...args: string[]) {
    for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
    const program = new Command()
      .version("1")
      .exitOverride()
      .configureOutput({ writeErr() {} });
    const command = addClientFlags(program.command("run"))
      .requiredOption("--grpc-port <port>", "", wholeNumber(0))
      .option("--no-cache")
      .action(() => {});
    readEnvironment(program);
    program.parse(["run", ...args], { from: "user" });
    return command.opts();
  }

  test("stand in for any flag, and give way to the command line", () => {
    const environment = { CONCORD_GRPC_PORT: "7", CONCORD_BROKER: "a:1", CONCORD_NO_CACHE: "TRUE", CONCORD_KEY: FIRST };
    expect(parse({ ...environment, CONCORD_VERSION: "2" }, "--broker", "b:2")).toEqual({
      grpcPort: 7,
      broker: "b:2",
      cache: false,
      key: FIRST,
    });
  });

  test.each([["false"], ["0"], [""], ["1", true]])("turn a switch on only when they say so (%j)", (value, isOn) => {
    expect(parse({ CONCORD_ALLOW_PLAINTEXT: value }, "--grpc-port", "1").allowPlaintext).toBe(isOn);
  });

  test("are named when they are wrong", () => {
    expect(() => parse({ CONCORD_GRPC_PORT: "seven" })).toThrow("CONCORD_GRPC_PORT");
    expect(() => parse({ CONCORD_GRPC_PORT: "7", CONCORD_TLS: "maybe" })).toThrow("CONCORD_TLS must be true or false");
  });
});

describe("keys and certificates", () => {
  const text = `${FIRST}\n${SECOND}\n`;
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");

  test.each([
    text,
    text.trim(),
    text.replaceAll("\n", "\r"),
    `\ufeff# New, and old\r\n\r\n  ${FIRST} # Zoë's\r\n${SECOND}\t\r\n`,
    utf16,
    Buffer.from(utf16).swap16(),
  ])("are read from a file however it was saved (%#)", (content) => {
    expect(readKeys("key", "passed over", fileOf(content))).toEqual([FIRST, SECOND]);
  });

  test("are read from a variable", () => {
    expect(readKeys("key", `${FIRST}, ${SECOND}`, undefined)).toEqual([FIRST, SECOND]);
  });

  test.each([
    ["", "CONCORD_ADMIN_KEY holds no key"],
    [`${FIRST},short`, "key 2 of CONCORD_ADMIN_KEY is shorter than 16 characters"],
    [`"${FIRST}"`, "key 1 of CONCORD_ADMIN_KEY may hold only letters, digits and -._~+/, then ="],
    [`KEY=${FIRST}`, "key 1 of CONCORD_ADMIN_KEY may hold only letters, digits and -._~+/, then ="],
  ])("are refused without being shown (%#)", (value, message) => {
    expect(() => readKeys("admin-key", value, undefined)).toThrow(expect.objectContaining({ message }));
  });

  test("must be what their flags say", async () => {
    const [one, other] = await Promise.all([privateAuthority(), privateAuthority()]);
    const [tlsCert, tlsKey] = [one.certificate.cert, one.certificate.key].map((pem) => fileOf(`\ufeff${pem}`));
    expect(serverSecurity({ tlsCert, tlsKey }).certificate).toEqual(one.certificate);
    expect(() => serverSecurity({ tlsCert })).toThrow("give both");
    expect(() => serverSecurity({ tlsCert, tlsKey: fileOf(other.certificate.key) })).toThrow("mismatch");
    expect(() => serverSecurity({ tlsCert, tlsKey: fileOf("") })).toThrow("empty");
    expect(() => serverSecurity({ tlsCert, tlsKey: one.certificate.key })).toThrow(/^--tls-key names a file [^-]*$/);
    expect(() => readAuthority("tls-ca", tlsKey)).toThrow("--tls-ca holds no certificate");
  });
});
