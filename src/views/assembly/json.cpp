// Put together from pieces, one instruction to a line: a tree of the largest methods takes too long to build.
#include "views/assembly/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "views/assembly/wording.h"
#include "views/json.h"

namespace vmscope::views {
namespace {

using analysis::CodeIndex;
using analysis::Listing;
using Json = nlohmann::ordered_json;

std::optional<uint32_t> loop_number(std::optional<uint32_t> loop) {
  return loop ? std::optional(*loop + 1) : std::nullopt;
}

std::string origin_keys(const CodeIndex& index, const Listing::Origin& origin, const SourceLines& source) {
  std::string keys = fmt::format(R"("bytecode":{},)", string_or_null(origin.bytecode));
  if (source) keys += fmt::format(R"("source":{},)", string_or_null(source(origin.frames.front())));
  keys += R"("frames":[)";
  for (const Listing::Frame& frame : origin.frames) {
    keys += fmt::format(R"({{"method":{},"line":{},"bci":{}}},)", string_or_null(index.name(frame.method)),
                        frame.line, frame.bci);
  }
  keys.back() = ']';
  return keys;
}

Json overview(const CodeIndex& index, const Listing& listing) {
  const model::Compilation& compilation = index.code()[listing.compilation];
  const auto address = [&](uint32_t at) { return listing.instructions[at].address; };
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  Json loops = Json::array();
  for (const Listing::Loop& loop : listing.loops) {
    loops.push_back({{"number", loops.size() + 1},
                     {"parent", or_null(loop_number(loop.parent))},
                     {"header", address(loop.header)},
                     {"samples", loop.cost.samples},
                     {"vector_bits", loop.vector_bits},
                     {"unrolled", or_null(loop.unrolled)}});
  }
  Json regions = Json::array();
  for (const Listing::Region& region : listing.hot_regions) {
    regions.push_back({{"start", address(region.begin)},
                       {"end", address(region.end - 1) + listing.instructions[region.end - 1].size},
                       {"samples", region.cost.samples}});
  }
  Json data = Json::array();
  for (const Listing::Data& item : listing.data) {
    data.push_back({{"address", item.address},
                    {"size", item.size},
                    {"kind", data_name(item.kind)},
                    {"text", item.text}});
  }
  const std::string warning = attribution_warning(index, listing);
  return {{"id", compilation.compile_id},
          {"method", index.name(listing.compilation)},
          {"descriptor", index.code()[compilation.method()].descriptor},
          {"tier", compilation.tier},
          {"osr_bci", or_null(compilation.osr_bci)},
          {"start", compilation.start},
          {"size", compilation.size},
          {"samples", listing.cost.samples},
          {"time_s", seconds(listing.cost.time)},
          {"precise", compilation.is_precise},
          {"guessed_samples", listing.guessed.samples},
          {"warning", warning.empty() ? Json() : Json(warning)},
          {"summary", summary_sentences(index, listing)},
          {"loops", std::move(loops)},
          {"hot_regions", std::move(regions)},
          {"data", std::move(data)}};
}

void append_compilation(const CodeIndex& index, const Listing& listing, const SourceLines& source,
                        std::string& text) {
  const Json head = overview(index, listing);
  text += "    {\n";
  for (const auto& [key, value] : head.items())
    text += fmt::format("      \"{}\": {},\n", key, json_line(value));
  std::vector<std::string> origins;
  for (const Listing::Origin& origin : listing.origins) origins.push_back(origin_keys(index, origin, source));
  text += "      \"instructions\": [";
  for (const Listing::Instruction& instruction : listing.instructions) {
    const auto target = instruction.jump_target;
    text += fmt::format(
        "{}\n        "
        R"({{"address":{},"size":{},"text":{},"samples":{},"time_s":{},"role":{},"note":{},"target":{},"loop":{},)"
        R"("exact":{},)",
        &instruction == listing.instructions.data() ? "" : ",", instruction.address, instruction.size,
        string_or_null(instruction.text), instruction.cost.samples, seconds(instruction.cost.time),
        string_or_null(role_name(instruction.role)), string_or_null(instruction.note),
        number_or_null(target ? std::optional(listing.instructions[*target].address) : std::nullopt),
        number_or_null(loop_number(instruction.loop)), instruction.is_exact);
    text += origins[instruction.origin];
    text += '}';
  }
  text += "\n      ]\n    }";
}

}  // namespace

void json_assembly(const CodeIndex& index, std::span<const model::CompilationId> compilations,
                   machine::Syntax syntax, const SourceLines& source, const std::string& remark,
                   const std::function<void(std::string_view)>& write) {
  write(fmt::format("{{\n  \"remark\": {},\n  \"compilations\": [", string_or_null(remark)));
  for (const model::CompilationId& id : compilations) {
    std::string text = &id == compilations.data() ? "\n" : ",\n";
    append_compilation(index, analysis::annotate(index, id, syntax), source, text);
    write(text);
  }
  write("\n  ]\n}\n");
}

}  // namespace vmscope::views
