// Counters, gauges and samplers.
#include <algorithm>
#include <atomic>
#include <cfloat>
#include <map>
#include <set>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/eager/tfe_monitoring.h"
#include "tensorflow/core/framework/summary.upb.h"

using namespace rillflow;
using namespace rillflow::c;

struct TFE_MonitoringBuckets {
  std::vector<double> limits;
};

struct TFE_MonitoringCounterCell {
  std::atomic<int64_t> value = 0;
};
struct TFE_MonitoringIntGaugeCell {
  std::atomic<int64_t> value = 0;
};
struct TFE_MonitoringBoolGaugeCell {
  std::atomic<bool> value = false;
};
struct TFE_MonitoringStringGaugeCell {
  std::string value;
};
struct TFE_MonitoringSamplerCell {
  std::vector<double> limits, counts;
  double least = DBL_MAX, most = -DBL_MAX, count = 0, sum = 0, sum_of_squares = 0;
};

namespace {

// It guards the names, the sets of cells, and the cells that are not atomic.
std::mutex mutex;

std::set<std::string>& Names() {
  static auto& names = *new std::set<std::string>;
  return names;
}

template <typename Cell>
class Metric {
 public:
  explicit Metric(const char* name, std::vector<double> limits = {})
      : name_(RequiredText(name, "the name")), limits_(std::move(limits)) {
    const std::lock_guard lock(mutex);
    if (!Names().insert(name_).second)
      Throw(Code::kAlreadyExists, "there is already a metric ", name_);
  }
  Metric(const char* name, const TFE_MonitoringBuckets* buckets)
      : Metric(name, Required(buckets, "the buckets").limits) {}
  ~Metric() {
    const std::lock_guard lock(mutex);
    Names().erase(name_);
  }

  Cell* Find(std::initializer_list<const char*> labels) {
    std::string key;
    for (const char* label : labels) key.append(RequiredText(label, "a label")).push_back('\0');
    const std::lock_guard lock(mutex);
    Cell& cell = cells_[key];
    if constexpr (std::is_same_v<Cell, TFE_MonitoringSamplerCell>) {
      cell.limits = limits_;
      cell.counts.resize(limits_.size());
    }
    return &cell;
  }

 private:
  const std::string name_;
  const std::vector<double> limits_;
  std::map<std::string, Cell> cells_;
};

}  // namespace

#define RF_LIST(...) __VA_ARGS__
#define RF_DEFINE_METRIC(Kind, count, parameters, arguments, ...)                                \
  using Kind##count = Metric<TFE_Monitoring##Kind##Cell>;                                        \
  TFE_Monitoring##Kind##count* TFE_MonitoringNew##Kind##count(                                   \
      RF_LIST parameters, TF_Status* status, const char* TFE_LABELS_##count) {                   \
    return reinterpret_cast<TFE_Monitoring##Kind##count*>(                                       \
        Guard(status, [&] { return new Kind##count arguments; }));                               \
  }                                                                                              \
  void TFE_MonitoringDelete##Kind##count(TFE_Monitoring##Kind##count* metric) {                  \
    delete reinterpret_cast<Kind##count*>(metric);                                               \
  }                                                                                              \
  TFE_Monitoring##Kind##Cell* TFE_MonitoringGetCell##Kind##count(                                \
      TFE_Monitoring##Kind##count* metric TFE_LABELS_##count) {                                  \
    return Guard(nullptr, [&] {                                                                  \
      return Required(reinterpret_cast<Kind##count*>(metric), "the metric").Find({__VA_ARGS__}); \
    });                                                                                          \
  }
#define RF_DEFINE_METRICS(Kind, parameters, arguments)     \
  RF_DEFINE_METRIC(Kind, 0, parameters, arguments)         \
  RF_DEFINE_METRIC(Kind, 1, parameters, arguments, label1) \
  RF_DEFINE_METRIC(Kind, 2, parameters, arguments, label1, label2)

RF_DEFINE_METRICS(Counter, (const char* name), (name))
RF_DEFINE_METRICS(IntGauge, (const char* name), (name))
RF_DEFINE_METRICS(BoolGauge, (const char* name), (name))
RF_DEFINE_METRICS(StringGauge, (const char* name), (name))
RF_DEFINE_METRIC(StringGauge, 3, (const char* name), (name), label1, label2, label3)
RF_DEFINE_METRIC(StringGauge, 4, (const char* name), (name), label1, label2, label3, label4)
RF_DEFINE_METRICS(Sampler, (const char* name, TFE_MonitoringBuckets* buckets), (name, buckets))

void TFE_MonitoringCounterCellIncrementBy(TFE_MonitoringCounterCell* cell, int64_t step) {
  if (cell) cell->value += step;
}

int64_t TFE_MonitoringCounterCellValue(TFE_MonitoringCounterCell* cell) {
  return cell ? cell->value.load() : 0;
}

void TFE_MonitoringIntGaugeCellSet(TFE_MonitoringIntGaugeCell* cell, int64_t value) {
  if (cell) cell->value = value;
}

int64_t TFE_MonitoringIntGaugeCellValue(TFE_MonitoringIntGaugeCell* cell) {
  return cell ? cell->value.load() : 0;
}

void TFE_MonitoringBoolGaugeCellSet(TFE_MonitoringBoolGaugeCell* cell, bool value) {
  if (cell) cell->value = value;
}

bool TFE_MonitoringBoolGaugeCellValue(TFE_MonitoringBoolGaugeCell* cell) {
  return cell && cell->value;
}

void TFE_MonitoringStringGaugeCellSet(TFE_MonitoringStringGaugeCell* cell, const char* value) {
  const std::lock_guard lock(mutex);
  Guard(nullptr, [&] { Required(cell, "the cell").value = RequiredText(value, "the value"); });
}

void TFE_MonitoringStringGaugeCellValue(TFE_MonitoringStringGaugeCell* cell, TF_Buffer* value) {
  const std::lock_guard lock(mutex);
  Guard(nullptr, [&] { FillBuffer(value, Required(cell, "the cell").value); });
}

TFE_MonitoringBuckets* TFE_MonitoringNewExponentialBuckets(double scale, double growth, int count) {
  if (!(scale > 0 && growth > 1 && count > 0)) return nullptr;
  return Guard(nullptr, [&] {
    std::vector<double> limits;
    for (double limit = scale; std::ssize(limits) < count && limit < DBL_MAX; limit *= growth)
      limits.push_back(limit);
    limits.push_back(DBL_MAX);
    return new TFE_MonitoringBuckets{std::move(limits)};
  });
}

void TFE_MonitoringDeleteBuckets(TFE_MonitoringBuckets* buckets) { delete buckets; }

void TFE_MonitoringSamplerCellAdd(TFE_MonitoringSamplerCell* cell, double value) {
  if (!cell) return;
  const std::lock_guard lock(mutex);
  const auto limits = cell->limits.begin();
  ++cell->counts[std::upper_bound(limits, cell->limits.end() - 1, value) - limits];
  cell->least = std::min(cell->least, value);
  cell->most = std::max(cell->most, value);
  ++cell->count;
  cell->sum += value;
  cell->sum_of_squares += value * value;
}

void TFE_MonitoringSamplerCellValue(TFE_MonitoringSamplerCell* cell, TF_Buffer* histogram) {
  const std::lock_guard lock(mutex);
  Guard(nullptr, [&] {
    MessageArena arena;
    tensorflow_HistogramProto* proto = Allocated(tensorflow_HistogramProto_new(arena.get()));
    tensorflow_HistogramProto_set_min(proto, Required(cell, "the cell").least);
    tensorflow_HistogramProto_set_max(proto, cell->most);
    tensorflow_HistogramProto_set_num(proto, cell->count);
    tensorflow_HistogramProto_set_sum(proto, cell->sum);
    tensorflow_HistogramProto_set_sum_squares(proto, cell->sum_of_squares);
    for (size_t i = 0; i < cell->limits.size(); ++i) {
      Allocated(tensorflow_HistogramProto_add_bucket_limit(proto, cell->limits[i], arena.get()));
      Allocated(tensorflow_HistogramProto_add_bucket(proto, cell->counts[i], arena.get()));
    }
    FillBuffer(histogram, RF_SERIALIZE(HistogramProto, proto));
  });
}
