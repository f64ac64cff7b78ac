#pragma once

#include <array>
#include <string_view>
#include <tuple>

#include "sampler/records.hpp"

// The capture format: each record's fields, listed once for the writer, the reader, the header's descriptions
// and the flight recorder. Readers ignore fields and records that they do not know, so adding one keeps the
// version. A name, once released, keeps its meaning.
namespace ringside::format {

inline constexpr std::string_view name = "ringside-capture";
inline constexpr int version = 1;

// What a time is counted from in the file.
enum class From {
  nothing,     // a duration, or no time at all
  origin,      // the header's
  submission,  // the same submission's `submitted`, which keeps the most numerous numbers short
};

template <typename Record, typename Value>
struct Field {
  std::string_view name;
  Value Record::*member;
  std::string_view description;
  From from = From::nothing;
};
template <typename Record, typename Value, typename... Rest>
Field(const char*, Value Record::*, Rest...) -> Field<Record, Value>;

template <typename Record>
inline constexpr std::nullptr_t fields = nullptr;

template <>
inline constexpr std::tuple fields<Subject>{
    Field{"game", &Subject::game, "The program's name."},
    Field{"pid", &Subject::pid, "Its process."},
    Field{"engine", &Subject::engine, "The engine or translation layer that it named to Vulkan."},
    Field{"device", &Subject::gpu_name, "The GPU's name."},
    Field{"driver", &Subject::driver, "The driver and its version."},
    Field{"device_id", &Subject::gpu_id, "The GPU, as series and clients name it."},
};

template <>
inline constexpr std::tuple fields<QueueInfo>{
    Field{"id", &QueueInfo::id, "The number by which other records refer to the queue."},
    Field{"name", &QueueInfo::name, "Its name."},
    Field{"no_busy_reason", &QueueInfo::no_busy_reason, "Why its busy time is withheld."},
    Field{"no_depths_reason", &QueueInfo::no_depths_reason, "Why its depths are withheld."},
};

template <>
inline constexpr std::tuple fields<Submission>{
    Field{"queue", &Submission::queue, "The queue's id."},
    Field{"frame", &Submission::frame, "The index of the frame in which it was made."},
    Field{"submitted", &Submission::submitted, "When the game submitted it.", From::origin},
    Field{"until_eligible", &Submission::eligible, "From then until its dependencies were met.",
          From::submission},
    Field{"until_started", &Submission::started, "From then until the GPU started it.", From::submission},
    Field{"until_finished", &Submission::finished, "From then until the GPU finished it.", From::submission},
    Field{"external_wait", &Submission::external_wait,
          "It waited for a signal with no timestamp, such as the display's."},
    Field{"is_hud", &Submission::is_hud, "It is Ringside's own drawing."},
};

template <>
inline constexpr std::tuple fields<QueueWindow>{
    Field{"queue", &QueueWindow::queue, "The queue's id."},
    Field{"begin", &QueueWindow::begin, "When the window began.", From::origin},
    Field{"end", &QueueWindow::end, "When it ended.", From::origin},
    Field{"submissions", &QueueWindow::submissions, "Submissions made in it."},
    Field{"measured", &QueueWindow::measured, "Those of them that were measured."},
    Field{"covered", &QueueWindow::covered,
          "Time in which submissions were measured. Divide the next four by it."},
    Field{"queued", &QueueWindow::queued, "Time waiting for dependencies, summed over submissions."},
    Field{"runnable", &QueueWindow::runnable, "Time ready and waiting for the GPU, summed over submissions."},
    Field{"running", &QueueWindow::running, "Time on the GPU, summed over submissions."},
    Field{"busy", &QueueWindow::busy, "Time in which any submission was running."},
};

template <>
inline constexpr std::tuple fields<Frame>{
    Field{"index", &Frame::index, "The frame's number."},
    Field{"begin", &Frame::begin, "The previous present call.", From::origin},
    Field{"end", &Frame::end, "Its own present call. The frame time is end - begin.", From::origin},
    Field{"in_present", &Frame::in_present, "Time inside the previous present call."},
    Field{"in_acquire", &Frame::in_acquire, "Time acquiring an image."},
    Field{"thread", &Frame::thread, "The thread that presented it."},
    Field{"thread_cpu", &Frame::thread_cpu, "That thread's CPU time."},
    Field{"submissions", &Frame::submissions, "Submissions made during the frame."},
    Field{"gpu_busy", &Frame::gpu_busy, "Time in which any of them was running."},
    Field{"first_submit", &Frame::first_submit, "When the first was submitted.", From::origin},
    Field{"gpu_begin", &Frame::gpu_begin, "When the first started.", From::origin},
    Field{"gpu_end", &Frame::gpu_end, "When the last finished.", From::origin},
    Field{"external_wait", &Frame::external_wait, "Time in which the first in line waited for the display."},
    Field{"hud_gpu", &Frame::hud_gpu, "GPU time of the HUD's drawing."},
    Field{"own_cpu", &Frame::own_cpu, "Time that the game's threads spent in Ringside."},
};

template <>
inline constexpr std::tuple fields<Call>{
    Field{"kind", &Call::kind, "What the Vulkan call did."},
    Field{"thread", &Call::thread, "The thread that made it."},
    Field{"begin", &Call::begin, "When it was made.", From::origin},
    Field{"end", &Call::end, "When it returned.", From::origin},
};

template <>
inline constexpr std::tuple fields<ThreadLoad>{
    Field{"thread", &ThreadLoad::thread, "One of the game's threads."},
    Field{"begin", &ThreadLoad::begin, "The previous reading.", From::origin},
    Field{"end", &ThreadLoad::end, "This reading.", From::origin},
    Field{"cpu", &ThreadLoad::cpu, "CPU time used between them."},
    Field{"starved", &ThreadLoad::starved, "Time in which it was ready to run but had no core."},
};

template <>
inline constexpr std::tuple fields<Series>{
    Field{"metric", &Series::name, "The metric's stable name."},
    Field{"label", &Series::label, "Its name for people."},
    Field{"unit", &Series::unit, "Its unit."},
    Field{"description", &Series::description, "What it means."},
    Field{"scope", &Series::scope, "Whether it covers the game, the whole GPU or the system."},
    Field{"source", &Series::source, "The interface that it was read from."},
    Field{"device", &Series::device, "The GPU's id."},
    Field{"instance", &Series::instance, "The engine, region or reason, where there are several."},
};

template <>
inline constexpr std::tuple fields<Reading>{
    Field{"series", &Reading::series, "The series' id."},
    Field{"time", &Reading::time, "When it was read.", From::origin},
    Field{"value", &Reading::value,
          "In the series' unit. A rate covers the time since the previous reading."},
    Field{"reason", &Reading::reason, "Why there is no value."},
};

template <>
inline constexpr std::tuple fields<Client::Engine>{
    Field{"name", &Client::Engine::name},
    Field{"busy_percent", &Client::Engine::busy_percent},
    Field{"total_runtime", &Client::Engine::total_runtime},
    Field{"capacity", &Client::Engine::capacity},
};

template <>
inline constexpr std::tuple fields<Client::Memory>{
    Field{"region", &Client::Memory::region},       Field{"total", &Client::Memory::total},
    Field{"shared", &Client::Memory::shared},       Field{"resident", &Client::Memory::resident},
    Field{"purgeable", &Client::Memory::purgeable}, Field{"active", &Client::Memory::active},
};

template <>
inline constexpr std::tuple fields<Client>{
    Field{"device", &Client::device}, Field{"id", &Client::id},           Field{"pid", &Client::pid},
    Field{"name", &Client::name},     Field{"is_game", &Client::is_game}, Field{"engines", &Client::engines},
    Field{"memory", &Client::memory},
};

template <>
inline constexpr std::tuple fields<ClientList>{
    Field{"time", &ClientList::time, "When the GPU's clients were listed.", From::origin},
    Field{"scope", &ClientList::scope, "It is game when other processes were out of sight."},
    Field{"clients", &ClientList::clients, "Each with its use of every engine, and its memory in bytes."},
};

template <>
inline constexpr std::tuple fields<Mark>{
    Field{"time", &Mark::time, "When it was set.", From::origin},
    Field{"name", &Mark::name, "What the user called it."},
};

// A batch's own line comes after those of its records.
template <>
inline constexpr std::tuple fields<Batch>{
    Field{"time", &Batch::time, "When the records since the previous batch were gathered.", From::origin},
    Field{"dropped", &Batch::dropped, "Events lost since then."},
};

// The lists of a batch, by the "type" of their lines. Submissions share one line, with an array per field.
inline constexpr std::tuple lists{
    Field{"queue", &Batch::queues},     Field{"submissions", &Batch::submissions},
    Field{"call", &Batch::calls},       Field{"thread_load", &Batch::thread_loads},
    Field{"window", &Batch::windows},   Field{"frame", &Batch::frames},
    Field{"reading", &Batch::readings}, Field{"clients", &Batch::client_lists},
    Field{"mark", &Batch::marks},
};

constexpr std::array<std::string_view, 3> names_of(Scope) { return {"game", "gpu", "system"}; }
constexpr std::array<std::string_view, 5> names_of(Call::Kind) {
  return {"pipeline", "allocation", "gpu_wait", "display_wait", "submit"};
}

template <typename Tuple, typename Visit>
constexpr void for_each(const Tuple& entries, Visit&& visit) {
  std::apply([&visit](const auto&... entry) { (visit(entry), ...); }, entries);
}

// Empties a batch and keeps its memory.
inline void clear(Batch& batch) {
  for_each(lists, [&batch](const auto& list) { (batch.*list.member).clear(); });
  batch.dropped = 0;
}

template <typename Record>
constexpr Nanos base_of(From from, const Record& record, Nanos origin) {
  if constexpr (std::is_same_v<Record, Submission>) {
    if (from == From::submission && known(record.submitted)) return record.submitted;
  }
  return from == From::nothing ? 0 : origin;
}

// These two wrap round, so that any time comes back as it was.
constexpr Nanos minus(Nanos time, Nanos base) {
  return static_cast<Nanos>(static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(base));
}
constexpr Nanos plus(Nanos time, Nanos base) {
  return static_cast<Nanos>(static_cast<std::uint64_t>(time) + static_cast<std::uint64_t>(base));
}

}  // namespace ringside::format
