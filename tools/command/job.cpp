#include "job.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "complex_text.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

using Json = nlohmann::json;

// Far more than a job needs, and little enough that code which recurses cannot run out of stack.
constexpr int deepest_nesting = 64;

std::string read_text(const std::filesystem::path& file, const Job& job) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) job.refuse("cannot be read: " + std::generic_category().message(errno));
  std::ostringstream text;
  if (!(text << stream.rdbuf())) job.refuse("is empty, or is not a file");
  return text.str();
}

Json parse(const std::string& text, const Job& job) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    job.refuse("is UTF-16 text; save it as UTF-8");
  }
  // Left alone, the parser keeps the last of two equal keys without a word.
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > deepest_nesting) job.refuse("is nested too deeply to be a job");
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key && !open_objects.back().insert(value.get<std::string>()).second) {
      job.refuse("the key " + value.dump() + " appears twice; keep one");
    }
    return true;
  };
  try {
    return Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    const bool may_be_trailing_comma = message.find("unexpected '}'") != std::string::npos;
    job.refuse("is not valid JSON: " + message.substr(message.find("] ") + 2) +
               (may_be_trailing_comma ? "; is there a comma after the last value?" : ""));
  }
}

}  // namespace

Job::Job(const std::filesystem::path& file, const std::string& list_key) : file_(file) {
  Json whole = parse(read_text(file, *this), *this);
  if (whole.is_array() && !list_key.empty()) whole = Json::object({{list_key, whole}});
  if (!whole.is_object()) {
    refuse(list_key.empty() ? R"(a job is one JSON object, such as {"sources": "charges.csv"})"
                            : "must hold one JSON object, or a list of them");
  }
  object_ = std::make_shared<const Json>(std::move(whole));
}

bool Job::is_job_file(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".json" || extension == ".jsonc";
}

void Job::allow_only(const std::vector<std::string>& keys) const {
  if (!object_) return;
  for (const auto& entry : object_->items()) {
    if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) {
      refuse(unknown_word("key", entry.key(), keys));
    }
  }
}

const Json* Job::find(const std::string& key) const {
  if (const auto entry = replaced_.find(key); entry != replaced_.end()) {
    return entry->second->is_null() ? nullptr : entry->second;
  }
  if (!object_) return nullptr;
  const auto entry = object_->find(key);
  return entry == object_->end() || entry->is_null() ? nullptr : &*entry;
}

bool Job::has_list(const std::string& key) const { return has(key) && find(key)->is_array(); }

std::vector<std::string> Job::keys() const {
  std::vector<std::string> given;
  if (!object_) return given;
  for (const auto& entry : object_->items()) {
    if (has(entry.key())) given.push_back(entry.key());
  }
  return given;
}

std::optional<bool> Job::flag(const std::string& key) const {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_boolean()) refuse_type(key, "true or false");
  return value->get<bool>();
}

std::optional<double> Job::number(const std::string& key) const {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_number()) refuse_type(key, "a number");
  return value->get<double>();
}

std::optional<std::complex<double>> Job::complex_number(const std::string& key) const {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (value->is_number()) return value->get<double>();
  if (has_pair(key)) return std::complex(value->front().get<double>(), value->back().get<double>());
  const auto parsed = value->is_string() ? parse_complex(value->get<std::string>()) : std::nullopt;
  if (!parsed) refuse_type(key, R"(a number, a pair [re, im], or a text such as "5+2i")");
  return parsed;
}

bool Job::has_pair(const std::string& key) const {
  const Json* value = find(key);
  return value != nullptr && value->is_array() && value->size() == 2 && value->front().is_number() &&
         value->back().is_number();
}

bool Job::read_numbers(const std::string& key, std::span<double> values) const {
  const Json* list = find(key);
  if (list == nullptr) return false;
  const bool fits =
      list->is_array() && list->size() == values.size() &&
      std::all_of(list->begin(), list->end(), [](const Json& item) { return item.is_number(); });
  if (!fits) refuse('"' + key + "\" must be a list of " + std::to_string(values.size()) + " numbers");
  std::copy(list->begin(), list->end(), values.begin());
  return true;
}

std::optional<int> Job::count(const std::string& key) const {
  const std::optional<double> value = number(key);
  if (!value) return {};
  if (*value < 0 || *value > std::numeric_limits<int>::max() || *value != std::floor(*value)) {
    refuse_type(key, "a whole number, 0 or more");
  }
  return static_cast<int>(*value);
}

std::optional<std::string> Job::text(const std::string& key) const {
  const Json* value = find(key);
  if (value == nullptr) return {};
  std::string name = value->is_string() ? value->get<std::string>() : "";
  if (name.empty()) refuse_type(key, "a name in quotes");
  // As in "data\new.csv", where the backslash was meant as part of a path.
  if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
    refuse_type(key, "a name without control characters, with / between folders");
  }
  return name;
}

std::optional<std::filesystem::path> Job::path(const std::string& key) const {
  const std::optional<std::string> name = text(key);
  if (!name) return {};
  return file_.parent_path() / *name;
}

std::optional<Job> Job::section(const std::string& key) const {
  const Json* value = find(key);
  if (value == nullptr || !value->is_object()) return {};
  return inner(*value, '"' + key + '"');
}

std::vector<Job> Job::sections(const std::string& key) const {
  const Json* list = find(key);
  if (list == nullptr) return {};
  if (!list->is_array()) refuse_type(key, "a list of objects");
  std::vector<Job> sections;
  for (const Job& chosen : each(key)) {
    const Json* item = chosen.find(key);
    const std::string place = "entry " + std::to_string(sections.size() + 1) + " of \"" + key + '"';
    if (item == nullptr || !item->is_object()) refuse(place + " must be an object");
    sections.push_back(inner(*item, place));
  }
  return sections;
}

double Job::positive(const std::string& key) const {
  const double value = needed(&Job::number, key);
  if (value <= 0) refuse('"' + key + "\" must be positive");
  return value;
}

std::string Job::choice(const std::string& key, const std::vector<std::string>& known) const {
  const std::string word = needed(&Job::text, key);
  if (std::ranges::count(known, lower_case(word)) == 0) refuse(unknown_word(key, word, known));
  return lower_case(word);
}

Job Job::object(const std::string& key, const std::string& example) const {
  if (std::optional<Job> found = section(key)) return *std::move(found);
  refuse('"' + key + "\" must be an object such as " + example);
}

std::vector<Job> Job::each(const std::string& key) const {
  const Json* list = find(key);
  if (list == nullptr || !list->is_array()) return {*this};
  if (list->empty()) refuse('"' + key + "\" is an empty list; give it at least one value");
  std::vector<Job> jobs(list->size(), *this);
  for (std::size_t item = 0; item < jobs.size(); ++item) jobs[item].replaced_[key] = &(*list)[item];
  return jobs;
}

Job Job::with_defaults(const Job& outer) const {
  Job merged = *this;
  for (const auto& entry : outer.object_->items()) {
    if (!object_->contains(entry.key())) merged.replaced_[entry.key()] = &entry.value();
  }
  return merged;
}

Job Job::inner(const Json& object, const std::string& place) const {
  Job job;
  job.file_ = file_;
  job.section_ = section_ + "in " + place + ": ";
  job.object_ = std::shared_ptr<const Json>(object_, &object);
  return job;
}

void Job::refuse(const std::string& problem) const {
  throw std::invalid_argument(file_.string() + ": " + section_ + problem);
}

void Job::refuse_type(const std::string& key, const std::string& expected) const {
  const Json& value = *find(key);
  const std::string found = value.is_structured() ? std::string("an ") + value.type_name() : value.dump();
  refuse("\"" + key + "\" must be " + expected + ", not " + found);
}

}  // namespace farfield::command
