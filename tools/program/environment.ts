/** Every flag can be set from the environment: `--grpc-port` is `CONCORD_GRPC_PORT`. The command line comes first. */
import type { Command, Option } from "commander";
import { ConcordError, invalid } from "../../core/errors.ts";

export function variableOf(flag: string): string {
  return `CONCORD_${flag.toUpperCase().replaceAll("-", "_")}`;
}

export function readEnvironment(command: Command): void {
  // The value of a mistyped flag may be a key.
  command.configureOutput({ outputError: (text, write) => write(text.replace(/(unknown option '[^=]*)=.*'/s, "$1'")) });
  for (const option of command.options) {
    const variable = variableOf(option.name());
    const value = process.env[variable];
    // Images often set CONCORD_VERSION, and mean something else.
    if (value === undefined || option.name() === "version") continue;
    // Commander says this of each flag whose variable is set, and which the command line has left alone.
    option.env(variable);
    command.on(`optionEnv:${option.name()}`, () => {
      if (!option.required && !isOn(variable, value)) return;
      const parsed = option.required ? parse(option, value) : !option.negate;
      command.setOptionValueWithSource(option.attributeName(), parsed, "env");
    });
  }
  command.hook("preSubcommand", (_, subcommand) => readEnvironment(subcommand));
}

function parse(option: Option, value: string): unknown {
  try {
    return option.parseArg ? option.parseArg<unknown>(value, undefined) : value;
  } catch (error) {
    throw invalid(`${option.envVar}: ${ConcordError.from(error).message}`);
  }
}

function isOn(variable: string, value: string): boolean {
  if (/^(true|1)$/i.test(value)) return true;
  if (/^(false|0|)$/i.test(value)) return false;
  throw invalid(`${variable} must be true or false`);
}
