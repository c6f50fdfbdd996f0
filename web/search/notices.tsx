import { Link } from "../navigation/link.tsx";
import { clip } from "../parts/format.ts";
import { exclusionsIn } from "./exclusions.ts";
import type { Results } from "./find-results.ts";
import { needsAllWords } from "./requests.ts";

const listOf = (items: readonly string[]) => new Intl.ListFormat("en").format(items);
const LIKE_WORDS_SHOWN = 8;

/** Says wherever the results are not simply those of the words as they were typed. */
export function Notices({ results, didYouMean }: { results: Results; didYouMean: string | undefined }) {
  const { searched, isCompleted, likeWords = [], missingPartitions: missing = [] } = results;
  const { like, isPlain } = searched;
  const words = like ? "" : searched.words.trim();
  const excluded = isPlain ? [] : exclusionsIn(words);
  return (
    <div class="notices" aria-live="polite">
      {missing.length > 0 && (
        <p class="warning">
          These results are incomplete: they lack partition{missing.length > 1 && "s"} {listOf(missing.map(String))}.{" "}
          <Link to={{ view: "cluster" }}>See the cluster</Link>
        </p>
      )}
      {like && (
        <p>
          More like <Link to={{ page: searched.page, opened: like }}>document {clip(like, 40)}</Link>
          {searched.likeVector && ", by its vector"}
          {likeWords.length > 0 && `, by words such as ${likeWords.slice(0, LIKE_WORDS_SHOWN).join(", ")}`}.{" "}
          <Link to={{ like: "" }}>Back to the search</Link>
        </p>
      )}
      {isCompleted && (
        <p>
          Showing results for <strong>{words}</strong>.
        </p>
      )}
      {didYouMean && words && !isCompleted && (
        <p>
          Did you mean <Link to={{ words: didYouMean }}>{didYouMean}</Link>?
        </p>
      )}
      {excluded.length > 0 && (
        <p class="warning">
          This search leaves out documents with {listOf(excluded.map((text) => `“${clip(text, 40)}”`))}.{" "}
          <Link to={{ isPlain: true }}>Search for the plain words</Link>
        </p>
      )}
      {isPlain && words && (
        <p>
          Searching for the plain words. <Link to={{ isPlain: false }}>Use quotes and operators</Link>
        </p>
      )}
      {needsAllWords(searched) && /\s/.test(words) && (
        <p>
          Sorted results must have all the words. <Link to={{ sort: "" }}>Show the best matches</Link>
        </p>
      )}
    </div>
  );
}
