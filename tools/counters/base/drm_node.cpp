#include "tools/counters/base/drm_node.hpp"

#include <fcntl.h>

#include <cerrno>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::counters {

DrmNode::DrmNode(const std::string& path) : node_(open(path.c_str(), O_RDWR | O_CLOEXEC)) {
  if (node_) return;
  throw std::runtime_error(
      text("cannot open {}: {}{}", path, std::strerror(errno), errno == EACCES ? "; join its group" : ""));
}

int DrmNode::control(unsigned long request, void* argument) const {
  int result = 0;
  do result = ioctl(node_.get(), request, argument);
  while (result < 0 && (errno == EINTR || errno == EAGAIN));
  return result;
}

std::vector<std::uint8_t> DrmNode::query(xe::Query query) const {
  xe::DeviceQuery request{.query = query};
  if (control(xe::query_request, &request) == 0 && request.size >= 16) {
    std::vector<std::uint8_t> answer(request.size);
    request.data = address_of(answer.data());
    if (control(xe::query_request, &request) == 0) return answer;
  }
  throw std::runtime_error(
      text("the xe driver does not answer query {}: use Linux 6.11 or later", static_cast<int>(query)));
}

std::vector<xe::Engine> DrmNode::xe_engines() const {
  constexpr std::size_t header_size = 8, entry_size = 32;
  const auto answer = query(xe::Query::engines);
  std::vector<xe::Engine> engines;
  for (std::size_t offset = header_size; offset + entry_size <= answer.size(); offset += entry_size) {
    engines.push_back(load<xe::Engine>(answer.data(), offset));
  }
  return engines;
}

}  // namespace ringside::counters
