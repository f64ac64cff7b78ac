#include "tools/stats/jobs.hpp"

#include <fcntl.h>
#include <poll.h>
#include <simdjson.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <stdexcept>

#include "capture/json_writer.hpp"
#include "capture/writer.hpp"
#include "sampler/base/text.hpp"
#include "sampler/base/user_folders.hpp"
#include "sampler/sensors/host.hpp"
#include "tools/reading/output_file.hpp"

namespace ringside::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_name = "ringside-job";
constexpr std::int64_t format_version = 1;
constexpr int stop_timeout_ms = 15'000;

fs::path jobs_folder() {
  const auto data = data_folder();
  if (!data) throw std::runtime_error("there is no folder for jobs. Set HOME or XDG_DATA_HOME.");
  return *data / "jobs";
}

// In hexadecimal, an id cannot be taken for a path.
fs::path folder_of(const std::string& id) {
  if (id.empty() || id.size() > Job::longest_id || printable(id) != id) {
    throw std::runtime_error(text("give a job id of 1 to {} bytes of printable text.", Job::longest_id));
  }
  std::string name;
  for (const char byte : id) name += text("{:02x}", static_cast<unsigned char>(byte));
  return jobs_folder() / name;
}

fs::path existing_folder_of(const std::string& id) {
  fs::path folder = folder_of(id);
  if (!fs::exists(folder))
    throw std::runtime_error(text("there is no job \"{}\". See them with: ringside stats --list", id));
  return folder;
}

// Opening a pipe for writing succeeds only while its reader lives, so no PID has to be trusted.
Descriptor reach_recorder(const fs::path& folder) {
  return Descriptor(open((folder / "control").c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
}

std::string record_of(const Job& job) {
  JsonWriter json;
  json.begin_object().member("format", format_name).member("version", format_version);
  json.member("id", std::string_view(job.id)).member("start_time", job.start_time).key("gpus").begin_array();
  for (const JobGpu& gpu : job.gpus) {
    json.begin_object().member("index", gpu.index).member("id", std::string_view(gpu.id));
    json.member("name", std::string_view(gpu.name)).end_object();
  }
  json.end_array().end_object().end_line();
  return json.out;
}

}  // namespace

std::string Job::capture_path() const { return folder / text("capture{}", capture_extension); }

bool Job::is_running() const { return static_cast<bool>(reach_recorder(folder)); }

Descriptor create_job(Job& job) {
  job.folder = folder_of(job.id);
  fs::create_directories(job.folder.parent_path());
  if (!fs::create_directory(job.folder)) {
    throw std::runtime_error(
        text("the job \"{}\" exists already. Choose another id, or remove it with -r.", job.id));
  }
  try {
    const fs::path control = job.folder / "control";
    Descriptor pipe(mkfifo(control.c_str(), 0600) == 0 ? open(control.c_str(), O_RDWR | O_CLOEXEC) : -1);
    if (!pipe) {
      throw std::runtime_error(text("cannot make a pipe in {}: {}. Set XDG_DATA_HOME to another folder.",
                                    job.folder.string(), std::strerror(errno)));
    }
    OutputFile record(job.folder / "job.json", {});
    record.write(record_of(job));
    record.commit();
    return pipe;
  } catch (const std::exception&) {
    fs::remove_all(job.folder);
    throw;
  }
}

Job parse_job_record(std::string_view content) {
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::element record = parser.parse(simdjson::padded_string(content));
    if (std::string_view(record["format"]) != format_name)
      throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
    if (std::int64_t(record["version"]) > format_version)
      throw std::runtime_error("it is from a newer Ringside. Update to read it");
    Job job{.id = printable(record["id"]), .start_time = record["start_time"]};
    if (job.start_time < 0 || job.start_time > 1e11)
      throw simdjson::simdjson_error(simdjson::NUMBER_OUT_OF_RANGE);
    const simdjson::dom::array gpus = record["gpus"];
    for (const simdjson::dom::element gpu : gpus)
      job.gpus.push_back({gpu["index"], printable(gpu["id"]), printable(gpu["name"])});
    return job;
  } catch (const simdjson::simdjson_error&) {
    throw std::runtime_error("its record is damaged. Remove it with -r");
  }
}

Job find_job(const std::string& id) {
  const fs::path folder = existing_folder_of(id);
  try {
    Job job = parse_job_record(Host().read(folder / "job.json").content);
    job.folder = folder;
    return job;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(text("cannot read the job \"{}\": {}.", id, error.what()));
  }
}

std::vector<std::string> job_ids() {
  std::vector<std::string> ids;
  for (const std::string& name : Host().list(jobs_folder())) {
    std::string id;
    for (std::size_t at = 0; at < name.size(); at += 2)
      id += static_cast<char>(leading_number(name.substr(at, 2), 16).value_or(0));
    if (printable(id) == id && id.size() <= Job::longest_id && folder_of(id).filename() == name)
      ids.push_back(id);
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

bool stop_job(const Job& job) {
  const Descriptor pipe = reach_recorder(job.folder);
  if (!pipe) return false;
  // The recorder may end by itself just now. Its end shows as an error on the pipe.
  std::signal(SIGPIPE, SIG_IGN);
  pollfd ended{pipe.get(), 0, 0};
  if (write(pipe.get(), "x", 1) == 1 && poll(&ended, 1, stop_timeout_ms) <= 0) {
    throw std::runtime_error(text("the recorder of \"{}\" has not stopped yet. Try again.", job.id));
  }
  return true;
}

void remove_job(const std::string& id) {
  const Job job{.id = id, .folder = existing_folder_of(id)};
  stop_job(job);
  fs::remove_all(job.folder);
}

}  // namespace ringside::tools
