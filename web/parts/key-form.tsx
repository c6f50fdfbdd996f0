import { useRef } from "preact/hooks";
import { setKey } from "../broker/key.ts";

interface KeyFormProps {
  readonly wasRefused: boolean;
  onKey(): void;
}

export function KeyForm({ wasRefused, onKey }: KeyFormProps) {
  const input = useRef<HTMLInputElement>(null);
  function submit(event: Event): void {
    event.preventDefault();
    setKey(input.current?.value.trim());
    onKey();
  }
  return (
    <form class="state" onSubmit={submit}>
      <h2>This broker needs a key</h2>
      <p>A search-only key is enough. This browser will remember it.</p>
      <p class="actions">
        <input ref={input} type="password" aria-label="Key" required pattern="\s*[!-~]+\s*" />
        <button type="submit" class="button">
          Use key
        </button>
      </p>
      {wasRefused && <p role="alert">That key was not accepted.</p>}
    </form>
  );
}
