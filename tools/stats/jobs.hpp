#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sampler/base/descriptor.hpp"

// Jobs on disk. Each is a folder with its record, its capture, and a pipe that its recorder holds open.
namespace ringside::tools {

struct JobGpu {
  std::int64_t index = 0;
  std::string id, name;
};

struct Job {
  static constexpr std::size_t longest_id = 120;

  std::string id;
  double start_time = 0;  // seconds since 1970
  std::vector<JobGpu> gpus;
  std::filesystem::path folder;

  std::string capture_path() const;
  bool is_running() const;
};

// All of these throw an error that says what to do.

// Makes the job's folder and record, and returns the pipe. A byte on it tells the recorder to stop.
Descriptor create_job(Job& job);
Job find_job(const std::string& id);
std::vector<std::string> job_ids();  // sorted
// Waits until the capture is complete. False if the job was not running.
bool stop_job(const Job& job);
// Stops it first. A job whose record is damaged can be removed too.
void remove_job(const std::string& id);

Job parse_job_record(std::string_view content);

}  // namespace ringside::tools
