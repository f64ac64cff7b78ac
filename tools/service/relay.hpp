#pragma once

namespace ringside::service {

// Leaves a process behind that stays outside any container which this one enters. It gives this user's games
// the service's numbers and the other processes' clients, and ends after this process and its last client.
// Its sockets are put in the environment. If anything fails there is simply no relay.
void start_relay() noexcept;

}  // namespace ringside::service
