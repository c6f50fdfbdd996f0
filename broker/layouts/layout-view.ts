import type { Layout } from "../../core/partition.ts";
import { Collections } from "../collections.ts";
import { Reindexing } from "../reindexing.ts";
import { Searcher } from "../search/searcher.ts";
import { SharedCatalog } from "../shared-catalog.ts";

/** All that a broker knows and caches of one layout. Each attempt at a request uses one view throughout. */
export class LayoutView {
  readonly catalog: SharedCatalog;
  readonly collections: Collections;
  readonly searcher: Searcher;
  readonly reindexing: Reindexing;

  constructor(readonly layout: Layout) {
    this.catalog = new SharedCatalog(layout);
    this.collections = new Collections(this.catalog);
    this.searcher = new Searcher(layout);
    this.reindexing = new Reindexing(layout, this.collections);
  }
}
