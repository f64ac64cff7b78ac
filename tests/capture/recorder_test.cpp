#include "capture/record/recorder.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <set>
#include <thread>

#include "capture/writer.hpp"
#include "sampler/common_metrics.hpp"
#include "tests/capture/busy_game.hpp"
#include "tests/capture/helpers.hpp"

using namespace ringside;
using namespace ringside::test;
using State = RecordingStatus::State;

namespace {

constexpr Nanos patience = 60 * second;

struct Session {
  explicit Session(const BusyGame::Shape& shape = {}, bool keep_recent = false)
      : game(shape), recorder(folder.path(), keep_recent) {
    recorder.set_subject(BusyGame::subject());
  }

  Nanos time() const { return BusyGame::start + game.elapsed(); }
  void play(Nanos length) {
    for (const Nanos end = time() + length; time() < end;) recorder.add(game.next());
  }
  RecordingStatus settled() {
    recorder.flush(patience);
    return recorder.status();
  }
  RecordingStatus record(const std::string& path, Nanos length = second) {
    recorder.start({path}, time());
    play(length);
    recorder.stop(time());
    return settled();
  }
  Contents save_recent() {
    recorder.save_recent("", time());
    recorder.flush(patience);
    REQUIRE(recorder.recent_status().state == State::saved);
    return read_all(recorder.recent_status().path);
  }

  TempFolder folder;
  BusyGame game;
  Recorder recorder;
};

double span_of(const std::vector<Frame>& frames) {
  return to_seconds(frames.back().end - frames.front().begin);
}

// 0 under a sanitizer, which has its own heap.
double heap_in_use() { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); }

int count_writers() {
  int count = 0;
  for (const auto& task : fs::directory_iterator("/proc/self/task")) {
    char name[16] = {};
    const Descriptor file(open((task.path() / "comm").c_str(), O_RDONLY | O_CLOEXEC));
    count += read(file.get(), name, sizeof name - 1) > 0 && contains(name, "ringside-writer") ? 1 : 0;
  }
  return count;
}

}  // namespace

TEST_CASE("a capture holds everything, in folders made for it, and its thread goes afterwards") {
  Session session({}, true);
  const RecordingStatus status = session.record(session.folder / "new/deeper/run.jsonl.zst");
  CHECK(status.state == State::saved);
  const Contents contents = read_all(session.folder / "new/deeper/run.jsonl.zst");
  CHECK(contents.info.subject.gpu_name == "Model GPU");
  CHECK(!contents.info.cut_off);
  CHECK(contents.all(&Batch::frames).size() == session.game.frames());
  CHECK(contents.all(&Batch::submissions).size() == 20 * session.game.frames());
  session.play(second);
  CHECK(eventually([] { return count_writers() == 0; }));
}

TEST_CASE("a capture that begins late has the queues and sensors from before") {
  Session session;
  const SeriesRef size = make_series(metrics::gpu_memory_total, Scope::gpu, "sysfs");
  session.recorder.add(
      std::make_shared<Batch>(Batch{.time = session.time(), .readings = {{size, session.time(), 8e9}}}));
  session.play(5 * second);
  const Contents contents = read_all(session.record("").path);
  CHECK(contents.all(&Batch::queues).at(1).name == "compute");
  const std::vector<Reading>& carried = contents.batches.at(0).readings;
  CHECK(carried.size() == 15);
  for (const Reading& reading : carried) CHECK(reading.value.has_value() == (*reading.series != *size));
}

TEST_CASE("no earlier file is overwritten") {
  Session session;
  const std::string path = session.folder / "run.jsonl.zst";
  write_file(path, "earlier");
  CHECK(session.record(path).path == session.folder / "run-2.jsonl.zst");
  CHECK(session.record(path).path == session.folder / "run-3.jsonl.zst");
  CHECK(read_file(path) == "earlier");

  write_file(session.folder / "from-mktemp", "");
  CHECK(session.record(session.folder / "from-mktemp").path == session.folder / "from-mktemp");

  std::vector<NewFile> files(8);
  {
    std::vector<std::jthread> rivals;
    rivals.reserve(files.size());
    for (NewFile& file : files)
      rivals.emplace_back([&] { file = create_file(session.folder / "shared.zst"); });
  }
  std::set<std::string> names;
  for (const NewFile& file : files) names.insert(file.path);
  CHECK(names.size() == files.size());
}

TEST_CASE("the game's name stays inside one file name") {
  Session session;
  for (const std::string& game : {std::string("../../x"), std::string("/etc/x"),
                                  std::string("-rf $(x)\n\x1b"), std::string(), std::string(999, 'w')}) {
    session.recorder.set_subject({game});
    for (const std::string& asked : {std::string(), session.folder.path().string()}) {
      const RecordingStatus status = session.record(asked, 0);
      CHECK(status.state == State::saved);
      CHECK(fs::path(status.path).parent_path() == session.folder.path());
      CHECK(status.path.find_first_of("$ \n\x1b", session.folder.path().native().size()) ==
            std::string::npos);
      CHECK(read_all(status.path).info.subject.game == game);
    }
  }
  CHECK(default_capture_name("Witcher 3.exe").starts_with("Witcher_3.exe-20"));
}

TEST_CASE("a delay and a duration give that stretch, though frames arrive late") {
  Session session;
  session.recorder.start({"", 2 * second, 3 * second}, session.time());
  const Nanos begin = session.time() + 2 * second;
  CHECK(session.recorder.status().state == State::delayed);
  CHECK(session.recorder.status().since == begin);
  for (int i = 0; i < 120; ++i) {
    auto late = std::make_shared<Batch>(*session.game.next());
    late->time += 300 * millisecond;
    session.recorder.add(late);
    if (i == 60) CHECK(session.recorder.status().state == State::recording);
  }
  REQUIRE(session.settled().state == State::saved);
  const std::vector<Frame> frames = read_all(session.recorder.status().path).all(&Batch::frames);
  CHECK(frames.front().begin >= begin);
  CHECK(frames.back().end <= begin + 3 * second);
  CHECK(span_of(frames) > 3 - 0.016);

  session.recorder.start({session.folder / "never", second}, session.time());
  session.recorder.stop(session.time());
  session.play(2 * second);
  CHECK(session.settled().state == State::idle);
  CHECK(!fs::exists(session.folder / "never"));
}

TEST_CASE("records reach the file unasked, so a killed game leaves one that any tool opens") {
  Session session;
  const std::string path = session.folder / "run";
  session.recorder.start({path}, session.time());
  session.play(200 * millisecond);
  CHECK(eventually([&] { return refusal_of(path).empty() && read_all(path).batches.size() == 5; }));
  CHECK(read_all(path).info.cut_off);
  shell(R"(zstd -t "$1")", {path});

  // An exiting game only flushes.
  CHECK(session.settled().state == State::recording);
  CHECK(!read_all(path).info.cut_off);
}

TEST_CASE("a failure shows in the status, and the next capture works") {
  Session session;
  write_file(session.folder / "file", "x");
  RecordingStatus status = session.record(session.folder / "file/run");
  CHECK(status.state == State::failed);
  CHECK(contains(status.error, "file/run: Not a directory"));

  status = session.record("/dev/full");
  CHECK(status.state == State::failed);
  CHECK(contains(status.error, "No space left"));

  // SIGXFSZ would end this program.
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1'000'000, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  status = session.record(session.folder / "limited", 30 * second);
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(contains(status.error, "File too large"));
  CHECK(read_all(status.path).all(&Batch::frames).size() > 1000);

  CHECK(session.record("").state == State::saved);
}

// A pipe that nobody reads stands in for the disk.
TEST_CASE("a stuck disk holds nothing up, and what it costs is counted") {
  Session session({.fps = 1000});
  const std::string pipe = session.folder / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const double heap_before = heap_in_use();
  session.recorder.start({pipe}, session.time());
  session.play(40 * second);
  CHECK(heap_in_use() - heap_before < 5e6);
  CHECK(contains(session.recorder.status().error, "dropped"));
  const std::uint64_t frames = session.game.frames();
  session.recorder.stop(session.time());
  session.play(11 * second);
  CHECK(session.recorder.status().state == State::failed);

  const Contents contents = read_all(pipe);
  CHECK(session.settled().state == State::saved);
  CHECK(contains(contents.info.notes.at(0), "did not keep up"));
  const std::uint64_t lost = frames - contents.all(&Batch::frames).size();
  CHECK(lost > 0);
  CHECK(contents.batches.back().dropped > 21 * lost);
  CHECK(contents.batches.back().dropped < 23 * lost);
}

TEST_CASE("a stuck disk does not keep a game from exiting") {
  const TempFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  Recorder(folder.path(), false).start({folder / "pipe"}, 0);
  CHECK(count_writers() == 1);
  CHECK(!read_all(folder / "pipe").info.cut_off);
  CHECK(eventually([] { return count_writers() == 0; }));
}

TEST_CASE("the flight recorder saves the last 30 s, also during a capture") {
  Session session({}, true);
  session.play(40 * second);
  CHECK(count_writers() == 0);
  session.recorder.start({}, session.time());
  const Contents contents = session.save_recent();
  CHECK(session.recorder.status().state == State::recording);
  const std::vector<Frame> frames = contents.all(&Batch::frames);
  CHECK(span_of(frames) == doctest::Approx(30).epsilon(0.002));
  CHECK(frames.back().index == session.game.frames() - 1);
  CHECK(contents.all(&Batch::submissions).size() == 20 * frames.size());
  CHECK(contents.all(&Batch::queues).size() == 2);
  CHECK(contents.all(&Batch::readings).size() == 14 * 60);
  CHECK(contents.info.notes.empty());

  Session without;
  without.recorder.save_recent("", without.time());
  CHECK(contains(without.recorder.status().error, "recorder=on"));
}

TEST_CASE("at thousands of fps it sheds submissions first, then time, and says so") {
  for (const int fps : {4000, 16'000}) {
    CAPTURE(fps);
    const double heap_before = heap_in_use();
    Session session({.fps = fps, .submits = fps == 4000 ? 5 : 1, .batch_time = 5 * millisecond}, true);
    session.play(32 * second);
    CHECK(heap_in_use() - heap_before < 16e6);
    const Contents contents = session.save_recent();
    const std::vector<Frame> frames = contents.all(&Batch::frames);
    CHECK(frames.back().index - frames.front().index + 1 == frames.size());
    if (fps == 4000) {
      CHECK(span_of(frames) > 29.9);
      CHECK(contents.all(&Batch::submissions).back().frame == frames.back().index);
      CHECK(contains(contents.info.notes.at(0), "submissions for the last"));
    } else {
      CHECK(span_of(frames) > 10);
      CHECK(contains(contents.info.notes.back(), "instead of 30 s"));
    }
  }
}
