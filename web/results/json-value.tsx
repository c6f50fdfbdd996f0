import { isScalar, type Json, type Scalar, textOf } from "../broker/json.ts";

/** Only a whole value that is a web address becomes a link. */
const WEB_ADDRESS = /^https?:\/\/\S+$/i;

/** An embedding, listed one number to a line, would bury the rest of its document. */
const MOST_NUMBERS_LISTED = 30;

const isNumber = (value: Json): value is Scalar =>
  isScalar(value) && value !== null && ["number", "object"].includes(typeof value);

export function JsonValue({ value }: { value: Json }) {
  if (isScalar(value)) {
    const text = textOf(value);
    if (!WEB_ADDRESS.test(text)) return <span dir="auto">{text}</span>;
    return (
      <a href={text} target="_blank" rel="noreferrer">
        {text}
      </a>
    );
  }
  if (Array.isArray(value) && value.length > MOST_NUMBERS_LISTED && value.every(isNumber)) {
    return (
      <details>
        <summary>{value.length} numbers</summary>
        {value.map(textOf).join(", ")}
      </details>
    );
  }
  if (Array.isArray(value)) {
    return (
      <ul>
        {value.map((item) => (
          <li>
            <JsonValue value={item} />
          </li>
        ))}
      </ul>
    );
  }
  return (
    <dl>
      {Object.entries(value).map(([name, member]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <JsonValue value={member} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
