// Which pixels along one axis make each pixel of a resized image, for each method of resizing.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace rillflow::cpu {

struct WeightedTap {
  int64_t source;
  float weight;
};

// A sparse matrix, with a row of taps for each result.
class Taps {
 public:
  void Add(int64_t source, float weight) { taps_.push_back({source, weight}); }
  // With `normalize`, the row's weights are made to sum to 1.
  void EndRow(bool normalize = false);

  int64_t size() const { return starts_.size() - 1; }
  std::span<const WeightedTap> operator[](int64_t i) const {
    return {taps_.data() + starts_[i], taps_.data() + starts_[i + 1]};
  }
  Taps Transposed(int64_t sources) const;

 private:
  std::vector<WeightedTap> taps_;
  std::vector<int64_t> starts_ = {0};
};

// How the pixels of a result lie over those of its source. Neither may be empty.
struct Grid {
  int64_t source = 0;
  int64_t result = 0;
  bool align_corners = false;
  bool half_pixel_centers = false;
};

// One, two and up to four taps a row.
Taps NearestTaps(const Grid& grid);
Taps LinearTaps(const Grid& grid);
Taps CubicTaps(const Grid& grid);
Taps AreaTaps(const Grid& grid);

struct Filter {
  float radius;
  float (*weight)(float distance);
};
// Throws if there is none of that name.
Filter FindFilter(std::string_view name);
// With `antialias`, shrinking widens the filter.
Taps FilterTaps(const Grid& grid, Filter filter, float scale, float translation, bool antialias);

}  // namespace rillflow::cpu
