// Looks at memory around a kernel's first launches.
#include "kernels/watch/looks.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <map>

#include "core/watch/ring.hpp"
#include "kernels/watch/calls.hpp"
#include "kernels/watch/driver.hpp"

namespace texscope::watch {
namespace {

constexpr Word first_launches = 2;  // of a kernel from one site, and of a resource
constexpr Word max_looks_of_site = 8;
constexpr Word launches_with_new_resources = 256;
constexpr Word max_total_bytes = Word{2} << 30;
constexpr int max_time_outs = 2;
constexpr int max_doubts = 32;

struct Resources {
  struct Array {
    bool mipmapped = false;
    Word owner = 0;
  };
  struct Object {
    Word source = 0;
    bool on_array = false;
    bool is_surface = false;
    Word launches = 0;
  };
  struct Memory {
    Word size_bytes = 0;
    Word launches = 0;
  };

  /// Held while memory is read, so that nothing is freed, and no capture begins.
  std::mutex mutex;
  std::map<Word, Array> arrays;
  std::map<Word, Object> objects;
  std::map<Word, Memory> memories;
  Word destructions = 0;
  Word total_bytes = 0;
  int time_outs = 0;
  int doubts = 0;

  std::atomic<int> captures;
  std::atomic<Word> launches;
  std::atomic<Word> frames;
  const Word chosen_launch = setting(launch_variable);
  const Word chosen_frame = setting(frame_variable);

  void drop_arrays_of(Word owner) {
    while (true) {
      const auto found = std::ranges::find(arrays, owner, [](const auto& array) { return array.second.owner; });
      if (found == arrays.end()) return;
      drop_arrays_of(arrays.extract(found).key());
    }
  }
};

Resources& resources() { return lasting<Resources>(); }

thread_local bool is_chosen_launch = false;

/// A kernel may wait for something that the program has yet to do, so this gives up with CUDA_ERROR_NOT_READY.
CUresult wait_for(CUstream stream) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    const CUresult result = driver().cuStreamQuery(stream);
    if (result != CUDA_ERROR_NOT_READY) return result;
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 1ms) usleep(100);
    if (waited < 1s) continue;
    ++resources().time_outs;
    return result;
  }
}

CUresult read_array(Word handle, CUstream stream, std::vector<std::byte>& bytes) {
  const auto known = resources().arrays.find(handle);
  if (known == resources().arrays.end()) return CUDA_ERROR_INVALID_HANDLE;
  auto* array = reinterpret_cast<CUarray>(handle);
  CUresult result = CUDA_SUCCESS;
  if (known->second.mipmapped)
    result = driver().cuMipmappedArrayGetLevel(&array, reinterpret_cast<CUmipmappedArray>(handle), 0);
  CUDA_ARRAY3D_DESCRIPTOR shape{.Format = CU_AD_FORMAT_FLOAT};
  if (result == CUDA_SUCCESS) result = driver().cuArray3DGetDescriptor(&shape, array);
  if (result != CUDA_SUCCESS) return result;
  const ChannelFormat format = format_of(shape.Format, shape.NumChannels);
  CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_ARRAY, .srcArray = array, .dstMemoryType = CU_MEMORYTYPE_HOST};
  copy.dstPitch = copy.WidthInBytes = shape.Width * format.channels * format.bits / 8;
  copy.dstHeight = copy.Height = std::max<Word>(shape.Height, 1);
  copy.Depth = std::max<Word>(shape.Depth, 1);
  const Word size_bytes = copy.WidthInBytes * copy.Height * copy.Depth;
  if (size_bytes == 0 || size_bytes > max_tail_bytes) return CUDA_ERROR_NOT_SUPPORTED;
  bytes.resize(size_bytes);
  copy.dstHost = bytes.data();
  return driver().cuMemcpy3DAsync(&copy, stream);
}

}  // namespace

void keep_an_eye_on(Word address) {
  CUdeviceptr start = 0;
  std::size_t size_bytes = 0;
  if (driver().cuMemGetAddressRange(&start, &size_bytes, address) != CUDA_SUCCESS) return;
  const std::scoped_lock lock(resources().mutex);
  resources().memories[start].size_bytes = size_bytes;
}

void note_array(Word handle, bool mipmapped, Word owner) {
  const std::scoped_lock lock(resources().mutex);
  resources().arrays[handle] = {mipmapped, owner};
}

bool are_doubtful(const ArrayHandles& handles) {
  if (handles == ArrayHandles{}) return false;
  Resources& all = resources();
  const std::scoped_lock lock(all.mutex);
  const auto unknown = [&](Word handle) { return handle != 0 && !all.arrays.contains(handle); };
  if (all.doubts == max_doubts || std::ranges::none_of(handles, unknown)) return false;
  ++all.doubts;
  return true;
}

void note_object(Word handle, Word source, bool on_array, bool is_surface) {
  if (!on_array) keep_an_eye_on(source);
  const std::scoped_lock lock(resources().mutex);
  resources().objects[handle] = {source, on_array, is_surface};
}

void forget(const Release& release) {
  using enum Release::What;
  if (release.what == stream || release.what == event) return;
  Resources& all = resources();
  const std::scoped_lock lock(all.mutex);
  ++all.destructions;
  if (release.what == texture || release.what == surface) {
    all.objects.erase(release.handle);
    return;
  }
  all.memories.erase(release.handle);
  all.arrays.erase(release.handle);
  if (release.what == registration || release.what == mipmapped_array) all.drop_arrays_of(release.handle);
}

void forget_resources() {
  Resources& all = resources();
  const std::scoped_lock lock(all.mutex);
  ++all.destructions;
  all.arrays.clear();
  all.objects.clear();
  all.memories.clear();
}

void count_captures(int change) {
  const std::scoped_lock lock(resources().mutex);
  resources().captures += change;
}

bool is_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (resources().captures > 0 && stream != CU_STREAM_LEGACY) driver().cuStreamIsCapturing(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void count_frame() { ++resources().frames; }

bool LaunchLook::is_due(Word earlier) {
  Resources& all = resources();
  is_chosen_launch =
      (all.chosen_launch != 0 && ++all.launches == all.chosen_launch) || all.frames + 1 == all.chosen_frame;
  return is_chosen_launch || earlier < launches_with_new_resources;
}

LaunchLook::LaunchLook(const Head& head, CUstream stream, ByteSpan arguments, Word earlier, Word& looked)
    : head_{.context = head.context, .site = head.site}, stream_(stream), chosen_(is_chosen_launch) {
  Resources& all = resources();
  const std::scoped_lock lock(all.mutex);
  if (all.captures > 0 || (!chosen_ && (all.time_outs >= max_time_outs || looked >= max_looks_of_site))) return;
  const bool has_new_resource = choose(arguments);
  if (!chosen_ && !has_new_resource && earlier >= first_launches) return;
  ++looked;
  destructions_ = all.destructions;
  waits_ = wait_for(stream_) == CUDA_SUCCESS;
  for (const Subject& subject : subjects_) look(subject, false);
}

void LaunchLook::finish(Run& run) {
  if (!waits_) return;
  Resources& all = resources();
  const std::scoped_lock lock(all.mutex);
  if (all.captures > 0) return;
  const CUresult result = wait_for(stream_);
  if (result == CUDA_ERROR_NOT_READY) return;
  run.waited = 1;
  run.fault = word(result);
  if (result != CUDA_SUCCESS || all.destructions != destructions_) return;
  for (const Subject& subject : subjects_) {
    if (subject.writable) look(subject, true);
  }
}

/// Any word of the arguments may be a handle or a pointer. Returns whether one of them is in its first launches.
bool LaunchLook::choose(ByteSpan arguments) {
  Resources& all = resources();
  std::vector<Word> words(arguments.size() / sizeof(Word));
  std::ranges::copy(arguments.first(words.size() * sizeof(Word)), reinterpret_cast<std::byte*>(words.data()));
  bool of_interest = false;
  bool is_new = false;
  for (const Word value : words) {
    if (const auto found = all.objects.find(value); found != all.objects.end()) {
      Resources::Object& object = found->second;
      object.on_array ? add({object.source, 0, object.is_surface}) : add_memory(object.source, false);
      of_interest = true;
      is_new |= object.launches++ < first_launches;
    } else if (const auto next = all.memories.upper_bound(value); next != all.memories.begin()) {
      auto& [start, memory] = *std::prev(next);
      if (value - start >= memory.size_bytes) continue;
      of_interest = true;
      is_new |= memory.launches++ < first_launches;
    }
  }
  for (const Word value : words) {
    if (of_interest && value >> 32 != 0) add_memory(value, true);
  }
  return is_new;
}

void LaunchLook::add_memory(Word address, bool writable) {
  CUdeviceptr start = 0;
  std::size_t size_bytes = 0;
  int managed = 0;  // reading it would move it
  if (driver().cuMemGetAddressRange(&start, &size_bytes, address) != CUDA_SUCCESS ||
      driver().cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address) != CUDA_SUCCESS ||
      managed != 0)
    return;
  add(size_bytes <= max_tail_bytes
          ? Subject{start, size_bytes, writable}
          : Subject{address, std::min<Word>(start + size_bytes - address, max_tail_bytes), writable});
}

void LaunchLook::add(const Subject& subject) {
  const auto known = std::ranges::find(subjects_, subject.address, &Subject::address);
  if (known == subjects_.end()) return subjects_.push_back(subject);
  known->writable |= subject.writable;
}

void LaunchLook::look(const Subject& subject, bool after) const {
  if (!waits_ || (resources().total_bytes > max_total_bytes && !chosen_)) return;
  std::vector<std::byte> bytes(subject.size_bytes);
  const bool is_array = subject.size_bytes == 0;
  // A copy to pageable memory returns when it is done.
  const CUresult result = is_array ? read_array(subject.address, stream_, bytes)
                                   : driver().cuMemcpyDtoHAsync(bytes.data(), subject.address, bytes.size(), stream_);
  if (result != CUDA_SUCCESS) return;
  wait_for(stream_);
  resources().total_bytes += bytes.size();
  record(head_, Look{subject.address, word(is_array), word(after)}, bytes);
}

}  // namespace texscope::watch
