#include "tools/doctor/layers.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <system_error>

#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"
#include "tools/launch/layer_environment.hpp"

namespace ringside::tools {
namespace {

namespace fs = std::filesystem;

constexpr unsigned probe_timeout_s = 30;

#if defined(__x86_64__) || defined(__i386__)
constexpr std::array<std::string_view, 2> architectures{"x86_64", "i386"};
#else
constexpr std::array<std::string_view, 1> architectures{"aarch64"};
#endif

std::string variable_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? value : otherwise;
}

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

std::string manifest_name(std::string_view architecture) {
  return text("vulkan/implicit_layer.d/ringside.{}.json", architecture);
}

// In the order in which the loader searches.
std::optional<fs::path> installed_manifest(std::string_view architecture) {
  const std::string home = variable_or("HOME", "");
  const std::string folders =
      text("{}:{}:/etc:{}:{}", variable_or("XDG_CONFIG_HOME", home + "/.config"),
           variable_or("XDG_CONFIG_DIRS", "/etc/xdg"), variable_or("XDG_DATA_HOME", home + "/.local/share"),
           variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share"));
  for (const std::string_view folder : split(folders, ':')) {
    const fs::path manifest = fs::path(folder) / manifest_name(architecture);
    if (!folder.empty() && is_there(manifest)) return manifest;
  }
  return std::nullopt;
}

// Why the layer does not load. Empty if it does.
std::string probe(const fs::path& program, bool installed) {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start the probe");
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    if (!installed) enable_layer("");
    setenv("RINGSIDE", "1", 1);
    alarm(probe_timeout_s);
    execl(program.c_str(), program.c_str(), nullptr);
    dprintf(STDERR_FILENO, "cannot run %s: %s. Install this architecture's C library and Vulkan loader.",
            program.c_str(), std::strerror(errno));
    _exit(1);
  }
  close(ends[1]);
  const Descriptor output(ends[0]);
  std::string said;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(output.get(), buffer.data(), buffer.size())) > 0;)
    said.append(buffer.data(), static_cast<std::size_t>(size));
  int status = 0;
  waitpid(child, &status, 0);
  if (status == 0) return {};
  if (WIFSIGNALED(status))
    return WTERMSIG(status) == SIGALRM ? "the probe hung"
                                       : text("the probe crashed: {}", strsignal(WTERMSIG(status)));
  return printable(trim(said).empty() ? "the probe failed" : split(trim(said), '\n').back());
}

std::string check_layer(const fs::path& prefix, std::string_view architecture) {
  const auto manifest = installed_manifest(architecture);
  const fs::path program = prefix / "lib/ringside" / architecture / "ringside-probe";
  if (!manifest && !is_there(prefix / "share" / manifest_name(architecture))) {
    return "not built, so games of this architecture get no HUD. On Debian, `./run build` builds it.";
  }
  const std::string place = manifest ? "installed as " + printable(manifest->string())
                                     : "not installed, so start games with `ringside run --`";
  if (!is_there(program))
    return text("{}; not tried, because {} is missing", place, printable(program.string()));
  const std::string problem = probe(program, manifest.has_value());
  return problem.empty() ? "loads; " + place : text("does not load: {}\n  {:<8}{}", problem, "", place);
}

}  // namespace

std::string check_layers(const fs::path& prefix) {
  std::string lines = "Vulkan layer\n";
  for (const std::string_view architecture : architectures)
    lines += text("  {:<8}{}\n", architecture, check_layer(prefix, architecture));
  if (std::getenv("DISABLE_RINGSIDE") != nullptr)
    lines += "  DISABLE_RINGSIDE is set, which turns the layer off. Unset it.\n";
  return lines;
}

}  // namespace ringside::tools
