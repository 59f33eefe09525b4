// Requests and responses as messages. Both ends are the same program, so the encoding needs no version.
#pragma once

#include "app/platform/channel.hpp"
#include "core/session/request.hpp"

namespace texscope {

struct Reply {
  Response response;
  bool retiring = false;  ///< The worker may be harmed, and has to be replaced.
  bool early = false;     ///< A run's verdict, which the answer will follow.
};

Message encode(const Request& request);
Message encode(const Reply& reply);
void decode(const Message& message, Request& request);
void decode(const Message& message, Reply& reply);

}  // namespace texscope
