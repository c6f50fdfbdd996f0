import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TopDocs;
import org.apache.lucene.util.Version;

/** The program's side of a SearchProgram (see search-program.ts). */
class TimedSearches {
  static final String ID = "id";

  /** `prepare` reads a request off the clock, and gives the search to time. */
  static void answer(IndexSearcher searcher, Function<String, Callable<TopDocs>> prepare) throws Exception {
    searcher.setQueryCache(null);
    int[] ids = idsOf((DirectoryReader) searcher.getIndexReader());
    System.out.println("Lucene " + Version.LATEST + " on Java " + Runtime.version().feature());
    var input = new BufferedReader(new InputStreamReader(System.in));
    var searches = new ArrayList<Callable<TopDocs>>();
    for (String line; (line = input.readLine()) != null; ) {
      if (!line.isEmpty()) {
        searches.add(prepare.apply(line));
        continue;
      }
      var replies = new StringBuilder();
      for (var search : searches) {
        long start = System.nanoTime();
        TopDocs top = search.call();
        replies.append(System.nanoTime() - start);
        for (var hit : top.scoreDocs) replies.append(' ').append(ids[hit.doc]).append(' ').append(hit.score);
        replies.append('\n');
      }
      searches.clear();
      System.out.print(replies);
    }
  }

  private static int[] idsOf(DirectoryReader reader) throws Exception {
    int[] ids = new int[reader.maxDoc()];
    for (var leaf : reader.leaves()) {
      var values = DocValues.getNumeric(leaf.reader(), ID);
      while (values.nextDoc() < leaf.reader().maxDoc()) ids[leaf.docBase + values.docID()] = (int) values.longValue();
    }
    return ids;
  }
}
