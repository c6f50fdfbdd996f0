/** The key that the page shows its broker. It is kept for this origin alone, and never goes into a URL. */

const NAME = "concord-key";

/** A browser that blocks storage throws at the mention of it. The key then lasts as long as the page. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

let key = withStorage((storage) => storage.getItem(NAME)) ?? undefined;

export const currentKey = () => key;

export function setKey(given: string | undefined): void {
  key = given;
  withStorage((storage) => (given === undefined ? storage.removeItem(NAME) : storage.setItem(NAME, given)));
}
