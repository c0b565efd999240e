// Changes to the colours of float32 or float64 images, whose channels are the last axis.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow::image {

enum class ColorChange { kToHsv, kToRgb, kTurnHue, kScaleSaturation };

// For three channels. `amount` is the turn of the hue, or the factor of the saturation.
void ChangeColors(ColorChange change, double amount, const Tensor& input, const Tensor& output);

// Scales each element's distance from the mean of its channel in its image.
void ScaleContrast(double factor, const Tensor& input, const Tensor& output);

}  // namespace rillflow::image
