// Metrics. Each has a name that is unique in the process, and a cell for each combination of the
// values of its labels. A cell lasts as long as its metric. All are safe to share among threads.
#pragma once

#include <stdbool.h>

#include "tensorflow/c/eager/c_api.h"

// A name ends in the number of labels, as in TFE_MonitoringNewCounter1.
#define TFE_LABELS_0
#define TFE_LABELS_1 , const char* label1
#define TFE_LABELS_2 TFE_LABELS_1, const char* label2
#define TFE_LABELS_3 TFE_LABELS_2, const char* label3
#define TFE_LABELS_4 TFE_LABELS_3, const char* label4

// The arguments after `count` are the first parameters of the function that makes the metric.
#define TFE_DECLARE_METRIC(Kind, count, ...)                                                  \
  typedef struct TFE_Monitoring##Kind##count TFE_Monitoring##Kind##count;                     \
  TF_CAPI_EXPORT TFE_Monitoring##Kind##count* TFE_MonitoringNew##Kind##count(                 \
      __VA_ARGS__, TF_Status* status, const char* description TFE_LABELS_##count);            \
  TF_CAPI_EXPORT void TFE_MonitoringDelete##Kind##count(TFE_Monitoring##Kind##count* metric); \
  TF_CAPI_EXPORT TFE_Monitoring##Kind##Cell* TFE_MonitoringGetCell##Kind##count(              \
      TFE_Monitoring##Kind##count* metric TFE_LABELS_##count)

TF_BEGIN_DECLARATIONS

typedef struct TFE_MonitoringCounterCell TFE_MonitoringCounterCell;
TFE_DECLARE_METRIC(Counter, 0, const char* name);
TFE_DECLARE_METRIC(Counter, 1, const char* name);
TFE_DECLARE_METRIC(Counter, 2, const char* name);
TF_CAPI_EXPORT void TFE_MonitoringCounterCellIncrementBy(TFE_MonitoringCounterCell* cell,
                                                         int64_t step);
TF_CAPI_EXPORT int64_t TFE_MonitoringCounterCellValue(TFE_MonitoringCounterCell* cell);

typedef struct TFE_MonitoringIntGaugeCell TFE_MonitoringIntGaugeCell;
TFE_DECLARE_METRIC(IntGauge, 0, const char* name);
TFE_DECLARE_METRIC(IntGauge, 1, const char* name);
TFE_DECLARE_METRIC(IntGauge, 2, const char* name);
TF_CAPI_EXPORT void TFE_MonitoringIntGaugeCellSet(TFE_MonitoringIntGaugeCell* cell, int64_t value);
TF_CAPI_EXPORT int64_t TFE_MonitoringIntGaugeCellValue(TFE_MonitoringIntGaugeCell* cell);

typedef struct TFE_MonitoringBoolGaugeCell TFE_MonitoringBoolGaugeCell;
TFE_DECLARE_METRIC(BoolGauge, 0, const char* name);
TFE_DECLARE_METRIC(BoolGauge, 1, const char* name);
TFE_DECLARE_METRIC(BoolGauge, 2, const char* name);
TF_CAPI_EXPORT void TFE_MonitoringBoolGaugeCellSet(TFE_MonitoringBoolGaugeCell* cell, bool value);
TF_CAPI_EXPORT bool TFE_MonitoringBoolGaugeCellValue(TFE_MonitoringBoolGaugeCell* cell);

typedef struct TFE_MonitoringStringGaugeCell TFE_MonitoringStringGaugeCell;
TFE_DECLARE_METRIC(StringGauge, 0, const char* name);
TFE_DECLARE_METRIC(StringGauge, 1, const char* name);
TFE_DECLARE_METRIC(StringGauge, 2, const char* name);
TFE_DECLARE_METRIC(StringGauge, 3, const char* name);
TFE_DECLARE_METRIC(StringGauge, 4, const char* name);
TF_CAPI_EXPORT void TFE_MonitoringStringGaugeCellSet(TFE_MonitoringStringGaugeCell* cell,
                                                     const char* value);
TF_CAPI_EXPORT void TFE_MonitoringStringGaugeCellValue(TFE_MonitoringStringGaugeCell* cell,
                                                       TF_Buffer* value);

// The upper limits are scale, scale * growth, and so on. One more bucket takes the rest. Null
// unless the scale and the count are positive and the growth is above 1.
typedef struct TFE_MonitoringBuckets TFE_MonitoringBuckets;
TF_CAPI_EXPORT TFE_MonitoringBuckets* TFE_MonitoringNewExponentialBuckets(double scale,
                                                                          double growth, int count);
TF_CAPI_EXPORT void TFE_MonitoringDeleteBuckets(TFE_MonitoringBuckets* buckets);

typedef struct TFE_MonitoringSamplerCell TFE_MonitoringSamplerCell;
TFE_DECLARE_METRIC(Sampler, 0, const char* name, TFE_MonitoringBuckets* buckets);
TFE_DECLARE_METRIC(Sampler, 1, const char* name, TFE_MonitoringBuckets* buckets);
TFE_DECLARE_METRIC(Sampler, 2, const char* name, TFE_MonitoringBuckets* buckets);
TF_CAPI_EXPORT void TFE_MonitoringSamplerCellAdd(TFE_MonitoringSamplerCell* cell, double value);
// Gives a serialized HistogramProto.
TF_CAPI_EXPORT void TFE_MonitoringSamplerCellValue(TFE_MonitoringSamplerCell* cell,
                                                   TF_Buffer* histogram);

TF_END_DECLARATIONS
