// Prepares what the views draw on a thread of its own, so that a frame never waits.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace texscope {

class Background {
 public:
  /// `wake` is called on the thread after each job, and may be empty.
  explicit Background(std::function<void()> wake);

  /// The job ends early once `stop` is requested, as core/base/parallel.hpp says.
  void post(std::function<void()> job, std::stop_token stop);

  /// A view says that this frame lacks something that is on its way.
  void note_waiting();
  /// Whether one said so in the latest frame.
  bool waiting() const;

 private:
  void work(const std::stop_token& stop);

  std::function<void()> wake_;
  int waiting_frame_ = -1;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> jobs_;
  std::jthread thread_;
};

/// The newest of a series of results. One is made at a time, and keys that come and go meanwhile are skipped.
template <class Key, class Value>
class Latest {
 public:
  /// Called once with the result, on any thread.
  using Deliver = std::function<void(std::shared_ptr<const Value>)>;

  /// The value for `key`; or, until that is there, the one before it. `start(deliver)` sets the work going.
  template <class Start>
  const std::shared_ptr<const Value>& await(Background& background, const Key& key, Start&& start) {
    collect();
    if (!pending_ && key_ != key) {
      pending_ = std::make_shared<Pending>(key);
      start(Deliver([pending = pending_](std::shared_ptr<const Value> value) {
        pending->value = std::move(value);
        pending->done = true;
      }));
    }
    return peek(background, key);
  }

  /// The same, for a value that `make()` returns. A cheap one is made at once, which spares a flicker.
  template <class Make>
  const std::shared_ptr<const Value>& get(Background& background, const Key& key, bool cheap, Make make) {
    if (cheap) pending_ = nullptr;
    return await(background, key, [&](Deliver deliver) {
      auto job = [make = std::move(make), deliver = std::move(deliver)] {
        deliver(std::make_shared<const Value>(make()));
      };
      if (cheap) return job();
      stop_.reset(new std::stop_source());
      background.post(std::move(job), stop_->get_token());
    });
  }

  /// The same, without starting anything.
  const std::shared_ptr<const Value>& peek(Background& background, const Key& key) {
    collect();
    if (key_ != key) background.note_waiting();
    return value_;
  }

  /// That of the value that was last returned.
  const std::optional<Key>& key() const { return key_; }

 private:
  struct Pending {
    Key key;
    std::shared_ptr<const Value> value;
    std::atomic<bool> done;
  };

  struct RequestStop {
    void operator()(std::stop_source* source) const { std::unique_ptr<std::stop_source>(source)->request_stop(); }
  };

  void collect() {
    if (!pending_ || !pending_->done) return;
    key_ = std::move(pending_->key);
    value_ = std::move(pending_->value);
    pending_ = nullptr;
  }

  std::optional<Key> key_;
  std::shared_ptr<const Value> value_;
  std::shared_ptr<Pending> pending_;
  std::unique_ptr<std::stop_source, RequestStop> stop_;  ///< Work that nobody waits for any more is given up.
};

}  // namespace texscope
