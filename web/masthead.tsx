import type { CollectionInfo } from "../core/api.ts";
import { currentKey, setKey } from "./broker/key.ts";
import icon from "./icon.svg";
import { useNavigation } from "./navigation/history.ts";
import { Link } from "./navigation/link.tsx";
import { BLANK } from "./navigation/page-state.ts";

/** Loading the page again also drops what the key had brought. */
function forgetKey(): void {
  setKey(undefined);
  location.reload();
}

export function Masthead({ collections }: { collections: readonly CollectionInfo[] }) {
  const { state, go } = useNavigation();
  const { view, collection } = state;
  return (
    <header class="masthead">
      <Link class="brand" to={{ ...BLANK, collection }}>
        <img src={icon} alt="" width="26" height="26" />
        <span>Concord</span>
      </Link>
      {view === "search" && collections.length > 0 && (
        <select
          aria-label="Collection"
          value={collection}
          onChange={({ currentTarget }) => go({ ...BLANK, words: state.words, collection: currentTarget.value })}
        >
          {collections.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      <nav aria-label="Pages">
        <Link to={{ view: "search", page: state.page }} aria-current={view === "search" ? "page" : undefined}>
          Search
        </Link>
        <Link to={{ view: "cluster", page: state.page }} aria-current={view === "cluster" ? "page" : undefined}>
          Cluster
        </Link>
        {currentKey() && (
          <button type="button" onClick={forgetKey}>
            Forget key
          </button>
        )}
      </nav>
    </header>
  );
}
