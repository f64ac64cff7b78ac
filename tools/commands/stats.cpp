#include <algorithm>
#include <cmath>
#include <cstdio>
#include <set>

#include "sampler/base/text.hpp"
#include "tools/command.hpp"
#include "tools/monitor/monitor.hpp"
#include "tools/stats/job_recorder.hpp"
#include "tools/stats/job_report.hpp"

namespace ringside::tools {
namespace {

struct Arguments {
  std::optional<std::string> start, stop, show, remove;
  bool list = false, remove_all = false, verbose = false, json = false;
  std::vector<std::string> gpus;
  std::int64_t period_ms = 1000;
  std::string root;
};

std::vector<JobGpu> choose_gpus(const Arguments& arguments) {
  const std::vector<Gpu> gpus = require_gpus(Host(arguments.root));
  std::set<std::uint64_t> indices;
  for (const std::string& list : arguments.gpus) {
    for (const std::string_view word : split(list, ',')) {
      std::string_view rest = word;
      const auto index = take_number(rest);
      if (!index || *index >= gpus.size() || !trim(rest).empty()) {
        throw std::runtime_error(text("there is no GPU \"{}\". Give -g the first column of these:\n{}", word,
                                      trim(list_gpus(gpus))));
      }
      indices.insert(*index);
    }
  }
  std::vector<JobGpu> chosen;
  for (std::size_t index = 0; index < gpus.size(); ++index) {
    if (indices.empty() || indices.contains(index))
      chosen.push_back({static_cast<std::int64_t>(index), gpus[index].id, gpus[index].name});
  }
  return chosen;
}

std::string list_jobs(JsonWriter& json) {
  std::string lines;
  json.key("jobs").begin_array();
  for (const std::string& id : job_ids()) {
    std::optional<Job> job;
    try {
      job = find_job(id);
    } catch (const std::runtime_error&) {
      job.reset();  // listed as unreadable, so that it can be found and removed
    }
    const std::string_view state = !job ? "unreadable" : job->is_running() ? "running" : "ended";
    json.begin_object().key("job_id").value(id).member("state", state);
    json.member("start_time", job ? std::optional(std::llround(job->start_time)) : std::nullopt).end_object();
    lines += text("{:<21}{:<12}{}\n", job ? local_time(job->start_time) : "", state, id);
  }
  json.end_array();
  return lines.empty() ? "No jobs. Start one with: ringside stats -s ID\n"
                       : text("{:<21}{:<12}ID\n{}", "STARTED", "STATE", lines);
}

// Returns the answer as text, and adds it to `json` too.
std::string carry_out(const Arguments& arguments, JsonWriter& json) {
  const std::array<bool, 6> actions{arguments.start.has_value(),
                                    arguments.stop.has_value(),
                                    arguments.show.has_value(),
                                    arguments.remove.has_value(),
                                    arguments.list,
                                    arguments.remove_all};
  if (std::count(actions.begin(), actions.end(), true) != 1) {
    throw std::runtime_error("give one of -s, -x, -j, -l, -r and -a. Add --help for an example.");
  }
  if (arguments.start) {
    if (arguments.period_ms < 10 || arguments.period_ms > 60'000)
      throw std::runtime_error("give --period from 10 to 60000 milliseconds.");
    const Job job{*arguments.start, to_seconds(read_clock(CLOCK_REALTIME)), choose_gpus(arguments)};
    start_job(job, arguments.root, arguments.period_ms * millisecond);
    return text("Recording the job {} on {} GPU{}. Stop it with -x.\n", job.id, job.gpus.size(),
                job.gpus.size() > 1 ? "s" : "");
  }
  if (arguments.stop) {
    if (!stop_job(find_job(*arguments.stop)))
      throw std::runtime_error(text("the job \"{}\" is not running. Show it with -j.", *arguments.stop));
    return text("Stopped the job {}. Show it with -j.\n", *arguments.stop);
  }
  if (arguments.show) {
    const JobReport report = report_on(find_job(*arguments.show));
    add_job_json(json, report, arguments.verbose);
    return job_text(report, arguments.verbose);
  }
  if (arguments.list) return list_jobs(json);
  const std::vector<std::string> ids = arguments.remove ? std::vector{*arguments.remove} : job_ids();
  for (const std::string& id : ids) remove_job(id);
  return text("Removed {} job{}.\n", ids.size(), ids.size() == 1 ? "" : "s");
}

int run(const Arguments& arguments) {
  JsonWriter json;
  std::string answer;
  int exit_code = 0;
  try {
    answer = carry_out(arguments, json.begin_object());
    json.key("status").value("ok");
  } catch (const std::exception& error) {
    if (!arguments.json) throw;
    json = {};
    json.begin_object().key("status").value("error").key("description").value(error.what());
    exit_code = 1;
  }
  json.end_object().end_line();
  std::fputs((arguments.json ? json.out : answer).c_str(), stdout);
  return exit_code;
}

}  // namespace

Command stats_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "stats",
      .summary = "Record a named job's use of the GPUs in the background, with rdci stats' flags",
      .examples = {"ringside stats -s train -g 0,1", "ringside stats -x train",
                   "ringside stats -j train -v --json"},
      .options = {{"-s,--jstart", &arguments->start, "Start recording a job", "ID"},
                  {"-g,--group", &arguments->gpus,
                   "Its GPUs, by the indices of `ringside top -L`; all by default", "N,..."},
                  {"-x,--jstop", &arguments->stop, "Stop recording a job", "ID"},
                  {"-j,--job", &arguments->show, "Show a job, running or finished", "ID"},
                  {"-v,--verbose", &arguments->verbose, "Show each GPU too"},
                  {"-l,--list", &arguments->list, "List the jobs"},
                  {"-r,--jremove", &arguments->remove, "Stop a job and delete its recording", "ID"},
                  {"-a,--jremoveall", &arguments->remove_all, "Do that to every job"},
                  {"--json", &arguments->json, "Answer in JSON"},
                  {"--period", &arguments->period_ms, "Milliseconds between readings; 1000 by default", "MS"},
                  {"--root", &arguments->root, root_help, "DIR"}},
      .run = [arguments] { return run(*arguments); }};
}

}  // namespace ringside::tools
