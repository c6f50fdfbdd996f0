import { BrokerError, listCollections } from "./broker/calls.ts";
import { useAnswer } from "./broker/use-answer.ts";
import { NoCollections, UnknownCollection } from "./collection/missing.tsx";
import { Masthead } from "./masthead.tsx";
import { NavigationContext, useHistory } from "./navigation/history.ts";
import { Failure } from "./parts/failure.tsx";
import { SearchPage } from "./search/search-page.tsx";

/** A first import should show at once. After that, the list only has to notice a new collection or schema. */
const listAgainMs = ({ length }: readonly unknown[]) => (length === 0 ? 2000 : 30_000);

export function App() {
  const listed = useAnswer("collections", listCollections, listAgainMs);
  const collections = listed.lastValue ?? [];
  const navigation = useHistory(collections.at(0)?.name ?? "");
  const { state } = navigation;
  const collection = collections.find(({ name }) => name === state.collection);

  function page() {
    // Asked for here, a key also brings the collections.
    if (listed.error instanceof BrokerError && listed.error.code === "UNAUTHENTICATED") {
      return <Failure error={listed.error} onRetry={listed.retry} />;
    }
    if (state.view === "cluster") return <LazyClusterPage />;
    if (collection) return <SearchPage key={collection.id} collection={collection} />;
    if (listed.error) return <Failure error={listed.error} onRetry={listed.retry} />;
    if (!listed.value) return null;
    return collections.length === 0 ? <NoCollections /> : <UnknownCollection collections={collections} />;
  }
  return (
    <NavigationContext.Provider value={navigation}>
      <Masthead collections={collections} />
      <main>{page()}</main>
    </NavigationContext.Provider>
  );
}

/** The charts are several times the size of everything else. */
function LazyClusterPage() {
  const { value, error } = useAnswer("module", () => import("./cluster/cluster-page.tsx"));
  // A browser remembers that a module failed to load until the page is loaded again.
  if (error) return <Failure error={error} onRetry={() => location.reload()} />;
  return value ? <value.ClusterPage /> : null;
}
