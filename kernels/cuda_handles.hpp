// The real handles behind a run's ids.
#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <set>

#include "core/model/memory.hpp"

namespace texscope {

/// Every CUDA handle fits in a word. They are kept as words so that one can be passed as another, as users do.
class CudaHandles {
 public:
  CudaHandles() = default;
  CudaHandles(const CudaHandles&) = delete;
  CudaHandles& operator=(const CudaHandles&) = delete;
  /// Destroys what the run left.
  ~CudaHandles();

  /// `owned_as` is the kind to destroy it as, or none for a handle that another one owns.
  template <class Handle>
  void keep(Id id, Handle handle, Kind owned_as) {
    words_[id] = std::bit_cast<std::uintptr_t>(handle);
    if (owned_as != Kind::none) owned_[id] = owned_as;
  }

  /// Null for an id whose call failed. A destroyed one keeps its old value, as a user's variable does.
  template <class Handle>
  Handle get(Id id) const {
    const auto found = words_.find(id);
    return std::bit_cast<Handle>(found == words_.end() ? 0 : found->second);
  }

  void keep_host(const AllocateHost& call) { hosts_[call.id] = Storage(call); }
  Bytes host_bytes(Id id) const { return hosts_.at(id).bytes(); }
  /// The start of the host memory that a call reads or writes.
  std::byte* host_for(const Effect& effect);
  /// Host memory that isn't `written` may be shared with the scenario's data.
  std::byte* address(Pointer pointer, bool written);

  void set_mapped(std::span<const Id> registrations, bool mapped);
  cudaError_t destroy(Pointer target, Kind as);

 private:
  std::map<Id, std::uintptr_t> words_;
  std::map<Id, Kind> owned_;
  std::set<Id> mapped_;
  Memory hosts_;
};

}  // namespace texscope
