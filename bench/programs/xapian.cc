// Usage: xapian index FOLDER TERMS_FILE SHARD SHARDS, or xapian search HOST PORT...
// Searching, it is the program's side of a SearchProgram (see search-program.ts).
#include <xapian.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

constexpr Xapian::valueno DATE_SLOT = 0;
constexpr Xapian::doccount LIMIT = 10;
constexpr size_t MAX_TERM_BYTES = 245;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

// Xapian interleaves its shards' document numbers, so dealing the lines out in turn makes each number the id.
void buildShard(const std::string& folder, const std::string& termsFile, unsigned shard, unsigned shards) {
  const std::string loose = folder + ".loose";
  Xapian::WritableDatabase database(loose, Xapian::DB_CREATE | Xapian::DB_NO_SYNC | Xapian::DB_NO_TERMLIST);
  std::ifstream lines(termsFile);
  unsigned number = 0;
  for (std::string line; std::getline(lines, line);) {
    if (number++ % shards != shard) continue;
    // An empty last cell is dropped by split.
    const auto cells = split(line + '\t', '\t');
    Xapian::Document document;
    document.add_value(DATE_SLOT, Xapian::sortable_serialise(std::stod(cells[1])));
    Xapian::termpos position = 0;
    for (const auto& term : split(cells[2], ' ')) document.add_posting(term.substr(0, MAX_TERM_BYTES), ++position);
    database.add_document(document);
  }
  database.commit();
  database.compact(folder, Xapian::DBCOMPACT_NO_RENUMBER);
  database.close();
  std::filesystem::remove_all(loose);
}

Xapian::Query queryOf(Xapian::QueryParser& parser, const std::vector<std::string>& cells) {
  const auto words = parser.parse_query(cells[0], parser.FLAG_PHRASE | parser.FLAG_LOVEHATE);
  if (cells.size() == 1) return words;
  const auto from = Xapian::sortable_serialise(std::stod(cells[1]));
  const auto to = Xapian::sortable_serialise(std::stod(cells[2]) - 1);
  return Xapian::Query(Xapian::Query::OP_FILTER, words, Xapian::Query(Xapian::Query::OP_VALUE_RANGE, DATE_SLOT, from, to));
}

void answerTimed(const std::string& host, const std::vector<std::string>& ports) {
  Xapian::Database shards;
  for (const auto& port : ports) shards.add_database(Xapian::Remote::open(host, std::stoi(port)));
  Xapian::Enquire enquire(shards);
  Xapian::QueryParser parser;
  std::cout << "Xapian " << Xapian::version_string() << std::endl;

  std::vector<std::vector<std::string>> requests;
  for (std::string line; std::getline(std::cin, line);) {
    if (!line.empty()) {
      requests.push_back(split(line, '\t'));
      continue;
    }
    std::ostringstream replies;
    for (const auto& cells : requests) {
      const auto start = std::chrono::steady_clock::now();
      enquire.set_query(queryOf(parser, cells));
      const auto hits = enquire.get_mset(0, LIMIT);
      replies << std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
      for (auto hit = hits.begin(); hit != hits.end(); ++hit) replies << ' ' << *hit << ' ' << hit.get_weight();
      replies << '\n';
    }
    requests.clear();
    std::cout << replies.str() << std::flush;
  }
}

int main(int count, char** values) try {
  const std::vector<std::string> arguments(values + 1, values + count);
  if (arguments[0] == "index") buildShard(arguments[1], arguments[2], std::stoi(arguments[3]), std::stoi(arguments[4]));
  else answerTimed(arguments[1], {arguments.begin() + 2, arguments.end()});
} catch (const Xapian::Error& error) {
  std::cerr << error.get_description() << std::endl;
  return 1;
}
