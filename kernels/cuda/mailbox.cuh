// Brings small records, and the times at which phases began, to the host. One last task writes them all into
// pinned memory, so that a call needs no copy, and waits once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "kernels/cuda/pinned.cuh"
#include "kernels/cuda/threads.cuh"

namespace farfield::FARFIELD_BACKEND {

/// A block for each letter.
struct Post : TaskShape {
  static constexpr int threads = 256;
  static constexpr int most_letters = 10;

  struct Letter {
    const int* record;
    int first_word;
    int words;
  };

  Letter letters[most_letters];
  int* box;

  FARFIELD_INLINE void operator()() const {
    const Letter& letter = letters[block_in_grid()];
    __syncthreads();  // The first letter holds the times, and this launch's own may be among them.
    for (int word = thread_in_block(); word < letter.words; word += threads) {
      box[letter.first_word + word] = letter.record[word];
    }
  }
};

class Mailbox {
 public:
  static constexpr int most_times = 32;

  /// Asks for a record of whole words. Returns false if there is no room.
  bool order(void* to, const void* record, std::size_t bytes) {
    if (letters_ == Post::most_letters || bytes > sizeof(int) * (most_words - words_)) return false;
    const auto words = static_cast<int>(bytes / sizeof(int));
    addressees_[letters_] = to;
    post_.letters[letters_++] = {static_cast<const int*>(record), words_, words};
    words_ += words;
    return true;
  }

  /// Asks for the time at which the next task starts.
  void order_time(std::uint64_t* to) { times_.push_back({to, clock_readings_}); }

  [[nodiscard]] bool wants_time() const {
    return !times_.empty() && times_.back().reading == clock_readings_;
  }
  [[nodiscard]] bool has_room_for_time() const { return clock_readings_ + 1 < most_times; }

  /// Which of the device's clock readings the next task is to write.
  int take_reading() { return clock_readings_++; }

  [[nodiscard]] int letters() const { return letters_; }
  [[nodiscard]] bool is_empty() const { return letters_ == 1 && times_.empty(); }
  [[nodiscard]] bool wants_records() const { return letters_ > 1; }

  /// The task to launch next. It reads the clock too.
  [[nodiscard]] Post post(const std::uint64_t* readings) {
    order_time(&latest_time_);
    post_.letters[0] = {reinterpret_cast<const int*>(readings), 0, time_words};
    post_.box = pinned_.on_device()->words;
    return post_;
  }

  /// Once the post has run. Without a post, the device's time has stood still since the one before.
  void deliver() {
    for (const Time& time : times_) {
      std::memmove(time.to,
                   post_.box != nullptr ? static_cast<void*>(pinned_.on_host()->words + 2 * time.reading)
                                        : &latest_time_,
                   sizeof(*time.to));
    }
    for (int index = 1; index < letters_; ++index) {
      const Post::Letter& letter = post_.letters[index];
      std::memcpy(addressees_[index], pinned_.on_host()->words + letter.first_word,
                  sizeof(int) * letter.words);
    }
    drop();
  }

  void drop() {
    post_ = {};
    times_.clear();
    clock_readings_ = 0;
    letters_ = 1;
    words_ = time_words;
  }

 private:
  static constexpr int time_words = 2 * most_times;
  static constexpr int most_words = 16384;

  struct Box {
    int words[most_words];
  };

  struct Time {
    std::uint64_t* to;
    int reading;
  };

  Pinned<Box> pinned_;
  Post post_{};
  void* addressees_[Post::most_letters] = {};
  std::vector<Time> times_;
  std::uint64_t latest_time_ = 0;
  int clock_readings_ = 0;
  int letters_ = 1;
  int words_ = time_words;
};

}  // namespace farfield::FARFIELD_BACKEND
