// Softmax and its relatives over the rows of a [rows, classes] matrix, for float and double.
//
// A logit of -inf has probability 0, and a row's only +inf has probability 1. A row that has no
// limit (several +inf, nothing but -inf, or a NaN) gives NaN. A matrix output may be `logits`.
#pragma once

#include <cstdint>

namespace rillflow::cpu {

template <typename T>
void Softmax(int64_t rows, int64_t classes, const T* logits, T* probabilities);

template <typename T>
void LogSoftmax(int64_t rows, int64_t classes, const T* logits, T* log_probabilities);

// Writes each row's loss, and its derivative by the logits. The labels need not sum to 1, and a
// class whose label is 0 adds nothing to the loss, whatever its logit.
template <typename T>
void SoftmaxCrossEntropy(int64_t rows, int64_t classes, const T* logits, const T* labels, T* losses,
                         T* derivative);

// The same for one class per row, which must lie in [0, classes).
template <typename T>
void SparseSoftmaxCrossEntropy(int64_t rows, int64_t classes, const T* logits,
                               const int64_t* labels, T* losses, T* derivative);

}  // namespace rillflow::cpu
