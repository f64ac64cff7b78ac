#pragma once

#include <doctest/doctest.h>

#include "capture/read/reader.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {

struct Contents {
  FileInfo info;
  std::vector<Batch> batches;

  template <typename Record>
  std::vector<Record> all(std::vector<Record> Batch::*list) const {
    std::vector<Record> records;
    for (const Batch& batch : batches)
      records.insert(records.end(), (batch.*list).begin(), (batch.*list).end());
    return records;
  }
};

inline Contents read_all(const std::string& path, bool needs_submissions = true) {
  Contents contents;
  contents.info = read_capture(path, {.add = [&](const Batch& batch) { contents.batches.push_back(batch); },
                                      .needs_submissions = needs_submissions});
  return contents;
}

// Empty if the file is read.
inline std::string refusal_of(const std::string& path) {
  try {
    read_capture(path, {.add = [](const Batch&) {}});
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return {};
}

inline std::string sample_path() { return source_tree() / "tests/capture/version-1.jsonl.zst"; }

// Runs a shell script with $RINGSIDE_PROGRAM set and `arguments` as $1, $2, ...
inline std::string shell(const std::string& script, const Words& arguments = {}) {
  Words command{"bash", "-o", "pipefail", "-c", script, "script"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Outcome outcome = run(command, {{"RINGSIDE_PROGRAM", ringside_program()}});
  INFO(script, ": ", outcome.err);
  CHECK(outcome.exit_code == 0);
  return outcome.out;
}

// What jq makes of the JSON report, without the last newline.
inline std::string query_report(const std::string& path, const std::string& filter) {
  return shell(R"("$RINGSIDE_PROGRAM" report "$1" --json | jq -cj "$2")", {path, filter});
}

}  // namespace ringside::test
