// Findings and comparisons as terminal text and as JSON.
#include "core/report/findings.hpp"

#include <fmt/ranges.h>
#include <magic_enum/magic_enum.hpp>
#include <nlohmann/json.hpp>

#include "core/explain/words.hpp"
#include "core/paste/paste.hpp"

namespace texscope {
namespace {

using magic_enum::enum_name;

Json to_json(Position at) { return {at.x, at.y, at.z}; }

Json to_json(const Finding& finding) {
  Json facts = Json::object();
  for (const Fact& fact : finding.facts) std::visit([&](const auto& value) { facts[fact.name] = value; }, fact.value);
  Json json = {{"id", finding.id},           {"severity", enum_name(finding.severity)},
               {"message", finding.message}, {"facts", facts},
               {"guess", finding.guess},     {"count", finding.count}};
  if (finding.place) {
    json[std::string(enum_name(finding.place->section))] = finding.place->index + 1;
    if (!finding.place->key.empty()) json["argument"] = finding.place->key;
  }
  if (finding.fix) json["fix"] = {{"summary", finding.fix->summary}, {"proven", finding.fix->proven}};
  if (!finding.consequences.empty()) json["consequences"] = finding.consequences;
  if (!finding.ruled_out.empty()) json["ruled_out"] = finding.ruled_out;
  return json;
}

}  // namespace

std::string to_string(const Place& place) {
  if (place.section == Section::top || place.section == Section::let) return place.key;
  return fmt::format("{} {}{}{}", enum_name(place.section), place.index + 1, place.key.empty() ? "" : ", ", place.key);
}

std::string to_string(const Comparison& comparison, Extent size) {
  if (std::isnan(comparison.max_error)) {  // A snapshot withheld it, with the values.
    return comparison.first_wrong ? fmt::format("{} of {} texels differ, first at {}", comparison.wrong_texels,
                                                comparison.texels, to_string(*comparison.first_wrong, size))
                                  : "within tolerance";
  }
  if (!comparison.first_wrong) {
    return comparison.max_error == 0 ? "equal" : fmt::format("within tolerance (off by {:.3g})", comparison.max_error);
  }
  return fmt::format("{} of {} texels differ, first at {}, by up to {:.6g} at {}", comparison.wrong_texels,
                     comparison.texels, to_string(*comparison.first_wrong, size), comparison.max_error,
                     to_string(comparison.worst, size));
}

std::string to_text(std::span<const Finding> findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{} [{}]", enum_name(finding.severity), finding.id);
    const std::string code = paste::text_of_fact(finding, paste::code_fact);
    const std::string line = code.empty() ? "" : paste::text_of_fact(finding, paste::line_fact);
    if (finding.place || !line.empty()) text += line.empty() ? " at " + to_string(*finding.place) : " at line " + line;
    if (finding.count > 1) text += fmt::format(", {} times", finding.count);
    text += finding.guess ? " (a guess)\n" : "\n";
    if (!line.empty()) text += fmt::format("  {:>6} | {}\n", line, code);
    text += fmt::format("  {}\n", finding.message);
    for (const std::string& consequence : finding.consequences) text += fmt::format("  so: {}\n", consequence);
    if (!finding.ruled_out.empty()) text += fmt::format("  ruled out: {}\n", fmt::join(finding.ruled_out, ", "));
    if (finding.fix) {
      text += fmt::format("  fix ({}): {}\n", finding.fix->proven ? "proven" : "untested", finding.fix->summary);
    }
    const std::string change = paste::text_of_fact(finding, paste::change_fact);
    for (const std::string_view each : words::split(change, "\n"))
      text += each.empty() ? "" : fmt::format("  {}\n", each);
  }
  return text;
}

Json to_json(const Comparison& comparison) {
  Json json = {
      {"texels", comparison.texels}, {"wrong_texels", comparison.wrong_texels}, {"max_error", comparison.max_error}};
  if (comparison.first_wrong) {
    json["first_wrong"] = to_json(*comparison.first_wrong);
    json["worst"] = to_json(comparison.worst);
  }
  return json;
}

Json to_json(Verdict verdict, std::string_view device, std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) list.push_back(to_json(finding));
  return {{"verdict", enum_name(verdict)}, {"device", device}, {"findings", list}};
}

std::string to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace texscope
