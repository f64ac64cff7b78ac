#include "capture/writer.hpp"
#include "tests/capture/busy_game.hpp"
#include "tests/capture/helpers.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

// The sample, after a shell pipeline has had its lines.
std::string changed_sample(const TempFolder& folder, const std::string& pipeline) {
  shell(R"(zstdcat "$1" | { )" + pipeline + R"(; } > "$2")", {sample_path(), folder / "changed"});
  return folder / "changed";
}

}  // namespace

TEST_CASE("a file cut anywhere is read up to the cut") {
  const TempFolder folder;
  BusyGame game({.submits = 2});
  CaptureWriter writer(folder / "whole", BusyGame::subject(), BusyGame::start);
  const std::size_t header_size = fs::file_size(writer.path());
  std::map<std::size_t, std::size_t> frames_by_size{{header_size, 0}};
  for (int i = 0; i < 10; ++i) {
    writer.add(*game.next());
    writer.flush();
    frames_by_size[fs::file_size(writer.path())] = game.frames();
  }
  writer.finish();
  const std::string whole = read_file(writer.path());
  for (std::size_t size = header_size; size < whole.size(); size += 53) {
    CAPTURE(size);
    write_file(folder / "cut", whole.substr(0, size));
    const Contents contents = read_all(folder / "cut");
    CHECK(contents.info.cut_off);
    CHECK(contents.info.notes.empty());
    CHECK(contents.all(&Batch::frames).size() >= std::prev(frames_by_size.upper_bound(size))->second);
  }
  write_file(folder / "cut", whole.substr(0, header_size / 2));
  CHECK(contains(refusal_of(folder / "cut"), "cut off"));

  // What a power cut leaves on some file systems.
  write_file(folder / "cut", whole.substr(0, frames_by_size.rbegin()->first) + std::string(4096, '\0'));
  CHECK(read_all(folder / "cut").all(&Batch::frames).size() == game.frames());

  std::string damaged = whole;
  damaged[std::next(frames_by_size.begin(), 5)->first - 2] ^= 1;
  write_file(folder / "damaged", damaged);
  const Contents contents = read_all(folder / "damaged");
  CHECK(contents.all(&Batch::frames).size() == std::next(frames_by_size.begin(), 4)->second);
  CHECK(contains(contents.info.notes.at(0), "damaged"));
}

TEST_CASE("half a last line is a cut, and a bad line before it is named and left out") {
  const TempFolder folder;
  Contents contents = read_all(changed_sample(folder, "sed -n 1,10p | head -c -30"));
  CHECK(contents.all(&Batch::frames).size() == 1);
  CHECK(contents.info.cut_off);
  CHECK(contents.info.notes.empty());

  contents = read_all(changed_sample(folder, R"(sed 's/"index":2/"index":"two"/')"));
  CHECK(contents.all(&Batch::frames).size() == 3);
  CHECK(contains(contents.info.notes.at(1), R"(line 18, where "index" has a wrong value)"));
  contents = read_all(changed_sample(folder, R"(sed 's/"index":2,"begin":30000000/"index":2/')"));
  CHECK(contains(contents.info.notes.at(1), R"(line 18, where "begin" is missing)"));

  // No half-read record may be handed on.
  contents =
      read_all(changed_sample(folder, R"(sed 's/"until_started":\[1000000,null/"until_started":[1/')"));
  CHECK(contents.all(&Batch::submissions).empty());
}

TEST_CASE("a capture that other tools have been through gives the same report") {
  const TempFolder folder;
  const std::string expected = query_report(sample_path(), ".");
  for (const char* pipeline : {"cat", "zstd -19", "jq -cS .", R"(sed 's/$/\r/')", "sed G",
                               R"(printf '\xef\xbb\xbf'; cat)", "head -c -1", "jq -c '{later: [1]} + .'"}) {
    CAPTURE(pipeline);
    CHECK(query_report(changed_sample(folder, pipeline), ".") == expected);
  }
  CHECK(shell(R"(cat "$1" | "$RINGSIDE_PROGRAM" report - --json | jq -cj .)", {sample_path()}) == expected);
}

TEST_CASE("lines from a later release are left out, with a note") {
  const TempFolder folder;
  const Contents contents = read_all(changed_sample(folder, R"(sed '2i {"type":"ray"}')"));
  CHECK(contents.all(&Batch::frames).size() == 4);
  CHECK(contains(contents.info.notes.back(), "such as \"ray\""));
}

TEST_CASE("a consumer is told the GPU's id, though it became known after the header") {
  const TempFolder folder;
  CaptureWriter writer(folder / "late", {.game = "game"}, 0);
  writer.add({.time = 1});
  writer.update({.game = "game", .gpu_id = "0000:03:00.0"});
  writer.add({.time = 2});
  writer.finish();
  std::string told;
  read_capture(writer.path(), {.begin = [&](const Subject& subject) { told += subject.gpu_id; },
                               .add = [&](const Batch& batch) { told += " " + std::to_string(batch.time); }});
  CHECK(told == "0000:03:00.0 1 2");
}

TEST_CASE("what cannot be read is refused with its cause") {
  const TempFolder folder;
  const auto refusal = [&](const std::string& pipeline) {
    return refusal_of(changed_sample(folder, pipeline));
  };
  CHECK(contains(refusal("sed d"), "is empty"));
  CHECK(contains(refusal("sed d; echo Dear diary"), "not in a format"));
  CHECK(contains(refusal(R"(sed d; echo '{"type":"header"}' | zstd)"), "not in a format"));
  CHECK(contains(refusal(R"(sed 's/"version":1/"version":2/')"), "version 2 capture, newer"));
  CHECK(contains(refusal("jq ."), "jq -c"));
  CHECK(contains(refusal("sed '1h; $G'"), "second capture"));
  CHECK(contains(refusal(R"(sed -n 1p; head -c 17M /dev/zero | tr '\0' x)"),
                 "line 2 is longer than the limit"));
  CHECK(contains(refusal_of(folder / "missing"), "missing: cannot open"));
  CHECK(contains(refusal_of(folder.path()), "is a folder"));

  fs::resize_file(changed_sample(folder, "cat"), Input::largest_file + 1);
  CHECK(contains(refusal_of(folder / "changed"), "larger than the limit of 64 GiB"));
}

TEST_CASE("a stream that expands without end is refused") {
  const TempFolder folder;
  for (const char* line : {"", R"({"type":"mark","time":1,"name":"again"})"}) {
    const std::string message = shell(R"(zstdcat "$1" | sed -n 1p | zstd > "$2.header"
      head -n 200000 < <(yes "$3") | zstd > "$2"
      ! { cat "$2.header"; while cat "$2"; do :; done; } | "$RINGSIDE_PROGRAM" report - 2>&1)",
                                      {sample_path(), folder / "piece", line});
    CHECK(contains(message, "expands more than"));
  }
}
