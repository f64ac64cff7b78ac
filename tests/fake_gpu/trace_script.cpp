#include "tests/fake_gpu/trace_script.hpp"

#include <algorithm>
#include <utility>

#include "sampler/base/text.hpp"

namespace ringside::test {
namespace {

constexpr const char* words = "__data_loc char[]";

template <typename Number>
void put(std::string& out, Number value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void put_sized(std::string& out, std::string_view content) {
  put<std::uint64_t>(out, content.size());
  out += content;
}

}  // namespace

TraceScript::TraceScript(Kernel kernel) {
  declare("dma_fence/dma_fence_signaled", 900,
          {{words, "driver", 8, 4},
           {words, "timeline", 12, 4},
           {"u32", "context", 16, 4},
           {"u32", "seqno", 20, 4}});
  if (kernel == Kernel::scheduler) {
    const std::vector<Field> job{{words, "name", 8, 4},
                                 {words, "dev", 20, 4},
                                 {"u64", "fence_context", 24, 8},
                                 {"u64", "fence_seqno", 32, 8},
                                 {"u64", "client_id", 40, 8}};
    std::vector<Field> fence{{"u64", "fence_context", 8, 8}, {"u64", "fence_seqno", 16, 8}};
    declare("gpu_scheduler/drm_sched_job_queue", 1133, job);
    declare("gpu_scheduler/drm_sched_job_run", 1132, job);
    declare("gpu_scheduler/drm_sched_job_done", 1131, fence);
    fence.insert(fence.end(), {{"u64", "ctx", 24, 8}, {"u64", "seqno", 32, 8}});
    declare("gpu_scheduler/drm_sched_job_add_dep", 1130, fence);
  } else if (kernel == Kernel::old_scheduler) {
    const std::vector<Field> job{
        {"void *", "entity", 8, 8}, {"void *", "fence", 16, 8}, {words, "name", 24, 4}, {"u64", "id", 32, 8}};
    declare("gpu_scheduler/drm_sched_job", 984, job);
    declare("gpu_scheduler/drm_run_job", 983, job);
    declare("gpu_scheduler/drm_sched_process_job", 982, {{"void *", "fence", 8, 8}});
    declare("gpu_scheduler/drm_sched_job_wait_dep", 981,
            {{words, "name", 8, 4},
             {"u64", "id", 16, 8},
             {"void *", "fence", 24, 8},
             {"u64", "ctx", 32, 8},
             {"u32", "seqno", 40, 4}});
  } else if (kernel == Kernel::amdgpu) {
    const std::vector<Field> job{
        {words, "timeline", 16, 4}, {"u32", "context", 20, 4}, {"u32", "seqno", 24, 4}};
    declare("amdgpu/amdgpu_cs_ioctl", 1252, job);
    declare("amdgpu/amdgpu_sched_run_job", 1251, job);
  } else {
    std::vector<Field> request{{"u32", "dev", 8, 4},
                               {"u64", "ctx", 16, 8},
                               {"u16", "class", 24, 2},
                               {"u16", "instance", 26, 2},
                               {"u32", "seqno", 28, 4}};
    declare("i915/i915_request_add", 1500, request);
    declare("i915/i915_request_retire", 1501, request);
    if (kernel == Kernel::i915_without_low_level) return;
    declare("i915/i915_request_submit", 1502, request);
    declare("i915/i915_request_in", 1503, request);
    request.push_back({"u32", "completed", 32, 4});
    declare("i915/i915_request_out", 1504, request);
  }
}

TraceScript TraceScript::standard(Kernel kernel) {
  TraceScript script(kernel);
  script.add({11, false, 0, 1000, 3000, 8000});
  script.add({21, false, 2000, 2500, 6000, 9000});
  script.add({31, true, 1000, 8000, 8500, 9500});
  return script;
}

void TraceScript::declare(const std::string& event, int id, const std::vector<Field>& fields) {
  layouts_[event] = {id, fields};
  const auto line = [](const Field& field) {
    return text("\tfield:{} {};\toffset:{};\tsize:{};\tsigned:0;\n", field.type, field.name, field.offset,
                field.size);
  };
  std::string& format = formats_[event] = text("name: {}\nID: {}\nformat:\n", split(event, '/')[1], id);
  format += line({"unsigned short", "common_type", 0, 2}) + line({"int", "common_pid", 4, 4}) + "\n";
  for (const Field& field : fields) format += line(field);
  format += "\nprint fmt: \"scripted\"\n";
}

void TraceScript::hit(const std::string& event, int microseconds, const Values& values,
                      const std::string& ring) {
  const auto layout = std::find_if(layouts_.begin(), layouts_.end(),
                                   [&](const auto& entry) { return entry.first.ends_with("/" + event); });
  if (layout == layouts_.end()) return;
  const auto& [id, fields] = layout->second;
  ScriptedRecord record{.time = microseconds * 1000LL,
                        .cpu = microseconds / 500 % ScriptedRecord::cpus,
                        .size = fields.back().offset + fields.back().size};
  std::memcpy(record.bytes, &id, 2);
  std::uint8_t* counter = record.counters;
  for (const Field& field : fields) {
    std::uint64_t value = values.contains(field.name) ? values.at(field.name) : 0;
    if (field.type == words) {
      const std::string content = field.name == "dev" ? fake_gpu_id : ring;
      value = (content.size() + 1) << 16 | record.size;
      record.size += content.copy(reinterpret_cast<char*>(record.bytes) + record.size, content.size()) + 1;
    }
    std::memcpy(record.bytes + field.offset, &value, field.size);
    if (field.name.ends_with("seqno") || field.name == "id") *counter++ = field.offset;
  }
  record.size = (record.size + 3) / 4 * 4;
  const auto later = [&](const ScriptedRecord& other) { return other.time > record.time; };
  records_.insert(std::find_if(records_.begin(), records_.end(), later), record);
}

void TraceScript::add(const Job& job) {
  // Sequence numbers pass 2^32, of which dma_fence's events keep the low half. Old fences reuse their
  // address.
  const std::uint64_t seqno = 5ULL << 32, awaited = job.context + 5000, ancient = 4999;
  const std::string ring = job.on_copy_engine ? "sdma0" : "gfx_0.0.0";
  Values own{{"fence_context", job.context},
             {"context", job.context},
             {"ctx", job.context},
             {"fence_seqno", seqno},
             {"seqno", seqno},
             {"entity", 0xffff888000001000 + 64 * job.context},
             {"fence", 0xffff888000900000 + 64 * job.context},
             {"id", job.context << 32},
             {"class", job.on_copy_engine ? 1 : 0},
             {"completed", 1}};
  for (const char* event : {"drm_sched_job_queue", "drm_sched_job", "amdgpu_cs_ioctl", "i915_request_add"}) {
    hit(event, job.queued, own, ring);
  }
  for (const std::uint64_t context : {ancient, awaited}) {
    Values dependency = own;
    dependency["ctx"] = context;
    dependency["fence"] = 0xffff888000a00000 + 64 * context;
    for (const char* event : {"drm_sched_job_add_dep", "drm_sched_job_wait_dep"})
      hit(event, job.queued, dependency, ring);
  }
  hit("dma_fence_signaled", job.ready, {{"context", awaited}});
  hit("i915_request_submit", job.ready, own);
  for (const char* event : {"drm_sched_job_run", "drm_run_job", "amdgpu_sched_run_job", "i915_request_in"}) {
    hit(event, job.started, own, ring);
  }
  for (const char* event :
       {"drm_sched_job_done", "drm_sched_process_job", "i915_request_out", "dma_fence_signaled"}) {
    hit(event, job.done, own);
  }
  hit("i915_request_retire", job.done + 300, own);
}

std::string TraceScript::trace_dat(int cycles) const {
  using namespace std::string_literals;
  std::string file =
      "\x17\x08"
      "Dtracing6\0\0\x08"s;
  put<std::uint32_t>(file, TracePage::size);
  put_sized(file += "header_page\0"s,
            "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
            "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
  put_sized(file += "header_event\0"s, "none\n");
  put<std::uint32_t>(file, 0);  // ftrace's own events
  put<std::uint32_t>(file, formats_.size());
  for (const auto& [event, format] : formats_) {
    put<std::uint32_t>(file.append(split(event, '/')[0]).append(1, 0), 1);
    put_sized(file, format);
  }
  file.append(16, 0);  // no symbols, printk formats or process names
  put<std::uint32_t>(file, ScriptedRecord::cpus);
  file += "flyrecord\0"s;

  const std::size_t data_offset = (file.size() / TracePage::size + 2) * TracePage::size;
  std::string data;
  for (int cpu = 0; cpu < ScriptedRecord::cpus; ++cpu) {
    const std::size_t before = data.size();
    TracePage page;
    for (int cycle = 1; cycle <= cycles; ++cycle) {
      for (const ScriptedRecord& record : records_) {
        while (record.cpu == cpu && !page.add(record.in_cycle(cycle)))
          data += std::exchange(page, TracePage()).bytes();
      }
    }
    data += page.bytes();
    put<std::uint64_t>(file, data_offset + before);
    put<std::uint64_t>(file, data.size() - before);
  }
  file.resize(data_offset);
  return file + data;
}

}  // namespace ringside::test
