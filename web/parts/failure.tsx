import type { ComponentChildren } from "preact";
import { BrokerError } from "../broker/calls.ts";
import { KeyForm } from "./key-form.tsx";

interface FailureProps {
  readonly error: Error;
  /** Other ways out. */
  readonly children?: ComponentChildren;
  onRetry(): void;
}

export function Failure({ error, onRetry, children }: FailureProps) {
  if (error instanceof BrokerError && error.code === "UNAUTHENTICATED") {
    return <KeyForm wasRefused={error.hadKey} onKey={onRetry} />;
  }
  const [heading, advice, detail] = describe(error);
  return (
    <section class="state failure" role="alert">
      <h2>{heading}</h2>
      {advice && <p>{advice}</p>}
      {detail && <pre>{detail}</pre>}
      <p class="actions">
        <button type="button" class="button" onClick={onRetry}>
          Try again
        </button>
        {children}
      </p>
    </section>
  );
}

function describe(error: Error): [heading: string, advice: string, detail: string] {
  if (!(error instanceof BrokerError)) return ["This page could not be loaded", "", error.message];
  switch (error.code) {
    case "UNREACHABLE":
      return ["The broker cannot be reached", "Check that Concord is running. This page keeps trying.", ""];
    case "UNAVAILABLE":
      return [
        "A partition is down",
        "An answer without it would be incomplete. This page keeps trying.",
        error.message,
      ];
    case "DEADLINE_EXCEEDED":
      return ["A partition did not answer in time", "", error.message];
    case "RESOURCE_EXHAUSTED":
      return ["The cluster is overloaded", "This page keeps trying.", ""];
    case "NOT_FOUND":
      return ["Not found", "", error.message];
    default:
      return ["The broker could not answer this", "", error.message];
  }
}
