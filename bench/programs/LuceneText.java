import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;

/** Usage: LuceneText index FOLDER TERMS_FILE, or LuceneText search FOLDER */
class LuceneText {
  static final int LIMIT = 10;

  public static void main(String[] arguments) throws Exception {
    try (var directory = new MMapDirectory(Path.of(arguments[1]))) {
      if (arguments[0].equals("index")) index(directory, Path.of(arguments[2]));
      else search(directory);
    }
  }

  /** One segment, sorted by date, which turns a date filter into a range of documents. */
  static void index(Directory directory, Path termsFile) throws Exception {
    var byDate = new Sort(LongField.newSortField("date", false, SortedNumericSelector.Type.MIN));
    var config = new IndexWriterConfig(new WhitespaceAnalyzer()).setRAMBufferSizeMB(1024).setIndexSort(byDate);
    try (var writer = new IndexWriter(directory, config.setUseCompoundFile(false));
        var lines = Files.newBufferedReader(termsFile)) {
      for (String line; (line = lines.readLine()) != null; ) {
        String[] cells = line.split("\t", -1);
        var document = new Document();
        document.add(new NumericDocValuesField(TimedSearches.ID, Long.parseLong(cells[0])));
        document.add(new LongField("date", Long.parseLong(cells[1]), Field.Store.NO));
        document.add(new TextField("body", cells[2], Field.Store.NO));
        writer.addDocument(document);
      }
      writer.forceMerge(1);
    }
  }

  static void search(Directory directory) throws Exception {
    var searcher = new IndexSearcher(DirectoryReader.open(directory));
    var parser = new QueryParser("body", new WhitespaceAnalyzer());
    TimedSearches.answer(searcher, line -> {
      String[] cells = line.split("\t");
      // Lucene would count 1,000 matches before it began to skip. No count is wanted.
      return () -> searcher.search(queryOf(parser, cells), new TopScoreDocCollectorManager(LIMIT, LIMIT));
    });
  }

  static Query queryOf(QueryParser parser, String[] cells) throws Exception {
    Query words = parser.parse(cells[0]);
    if (cells.length == 1) return words;
    Query dates = LongField.newRangeQuery("date", Long.parseLong(cells[1]), Long.parseLong(cells[2]) - 1);
    return new BooleanQuery.Builder().add(words, BooleanClause.Occur.MUST).add(dates, BooleanClause.Occur.FILTER).build();
  }
}
