import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.VectorUtil;

/**
 * Usage: LuceneVectors index FOLDER FLOAT32_FILE DIMENSIONS, or LuceneVectors search FOLDER
 * A request is the number of HNSW's candidates, or 0 for an exact search, and then the query's values.
 */
class LuceneVectors {
  static final String FIELD = "embedding";
  static final int LIMIT = 10;
  /** Each builds one segment, and the segments are searched side by side. */
  static final int INDEXING_THREADS = 2;
  static final int CORES = Runtime.getRuntime().availableProcessors();

  public static void main(String[] arguments) throws Exception {
    try (var directory = new MMapDirectory(Path.of(arguments[1]))) {
      if (arguments[0].equals("index")) index(directory, Path.of(arguments[2]), Integer.parseInt(arguments[3]));
      else search(directory);
    }
  }

  /** The default graph. Unit vectors under the dot product are Lucene's fast way to the cosine. */
  static void index(Directory directory, Path file, int dimensions) throws Exception {
    long rowBytes = (long) dimensions * Float.BYTES;
    long rows = Files.size(file) / rowBytes;
    var config = new IndexWriterConfig().setRAMBufferSizeMB(2560).setUseCompoundFile(false);
    try (var writer = new IndexWriter(directory, config);
        var source = new MMapDirectory(file.getParent())) {
      var tasks = new ArrayList<Callable<Void>>();
      for (int thread = 0; thread < INDEXING_THREADS; thread++) {
        int first = thread;
        tasks.add(() -> {
          try (var input = source.openInput(file.getFileName().toString(), IOContext.DEFAULT)) {
            for (long row = first; row < rows; row += INDEXING_THREADS) {
              float[] vector = new float[dimensions];
              input.seek(row * rowBytes);
              input.readFloats(vector, 0, dimensions);
              var document = new Document();
              document.add(new NumericDocValuesField(TimedSearches.ID, row + 1));
              document.add(new KnnFloatVectorField(FIELD, VectorUtil.l2normalize(vector), VectorSimilarityFunction.DOT_PRODUCT));
              writer.addDocument(document);
            }
          }
          return null;
        });
      }
      new TaskExecutor(ForkJoinPool.commonPool()).invokeAll(tasks);
    }
  }

  static void search(Directory directory) throws Exception {
    var searcher = new IndexSearcher(DirectoryReader.open(directory), ForkJoinPool.commonPool());
    TimedSearches.answer(searcher, line -> {
      String[] cells = line.split(" ");
      int candidates = Integer.parseInt(cells[0]);
      float[] query = new float[cells.length - 1];
      for (int at = 0; at < query.length; at++) query[at] = Float.parseFloat(cells[at + 1]);
      VectorUtil.l2normalize(query);
      if (candidates == 0) return () -> exactSearch(searcher, query);
      return () -> searcher.search(new KnnFloatVectorQuery(FIELD, query, candidates), LIMIT);
    });
  }

  /** Lucene's SIMD scorer on every vector, with each segment shared out among the cores. */
  static TopDocs exactSearch(IndexSearcher searcher, float[] query) throws Exception {
    var tasks = new ArrayList<Callable<TopDocs>>();
    for (var leaf : searcher.getIndexReader().leaves()) {
      long size = leaf.reader().maxDoc();
      for (int core = 0; core < CORES; core++) {
        int from = (int) (size * core / CORES);
        int to = (int) (size * (core + 1) / CORES);
        tasks.add(() -> scan(leaf, from, to, query));
      }
    }
    return TopDocs.merge(LIMIT, searcher.getTaskExecutor().invokeAll(tasks).toArray(TopDocs[]::new));
  }

  static TopDocs scan(LeafReaderContext leaf, int from, int to, float[] query) throws Exception {
    var scorer = leaf.reader().getFloatVectorValues(FIELD).scorer(query);
    var docs = scorer.iterator();
    var best = new TopKnnCollector(LIMIT, Integer.MAX_VALUE);
    for (int doc = docs.advance(from); doc < to; doc = docs.nextDoc()) best.collect(leaf.docBase + doc, scorer.score());
    return best.topDocs();
  }
}
