// LevelDB's table format, in which a checkpoint keeps its index.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace rillflow {

using SortedTable = std::map<std::string, std::string>;

std::string EncodeTable(const SortedTable& table);
// Throws a data-loss error if the bytes are damaged.
SortedTable DecodeTable(std::string_view bytes);

// These remove what they return from the front of `bytes`, or throw a data-loss error.
uint64_t TakeVarint(std::string_view& bytes);
std::string_view TakeBytes(std::string_view& bytes, uint64_t count);

}  // namespace rillflow
