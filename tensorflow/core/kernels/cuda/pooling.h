// Pooling, with the rules of kernels/cpu/nn/pooling.h. Each thread makes one element, so gradients
// need no atomics.
#pragma once

#include "tensorflow/core/kernels/cuda/elements.h"

namespace rillflow::cuda {

// An element of images of the input's or the output's size.
struct Pixel {
  static Pixel At(const PoolArguments& a, int item, bool is_output) {
    Pixel pixel;
    unsigned rest = item;
    pixel.channel = rest % a.channels;
    rest /= a.channels;
#pragma unroll
    for (int axis = 2; axis >= 0; --axis) {
      const unsigned size = is_output ? a.axes[axis].output : a.axes[axis].input;
      pixel.place[axis] = rest % size;
      rest /= size;
    }
    pixel.image = rest;
    return pixel;
  }

  int Item(const PoolArguments& a, bool is_output) const {
    int item = image;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      item = item * (is_output ? a.axes[axis].output : a.axes[axis].input) + place[axis];
    }
    return item * a.channels + channel;
  }

  int image, place[3], channel;
};

// A box of the pixels that share an image and a channel.
struct Box {
  // The inputs in the window of an output.
  static Box Window(const PoolArguments& a, const Pixel& output) {
    Box box{output};
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const int start = output.place[i] * a.axes[i].stride - a.axes[i].padding;
      box.Set(i, start, start + a.axes[i].size, a.axes[i].input);
    }
    return box;
  }

  // The outputs whose windows hold an input.
  static Box Readers(const PoolArguments& a, const Pixel& input) {
    Box box{input};
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const int padded = input.place[i] + a.axes[i].padding, stride = a.axes[i].stride;
      box.Set(i, (padded - a.axes[i].size + stride) / stride, padded / stride + 1,
              a.axes[i].output);
    }
    return box;
  }

  void Set(int axis, int first, int last, int limit) {
    begin[axis] = first < 0 ? 0 : first;
    end[axis] = last > limit ? limit : last;
  }

  int size() const { return (end[0] - begin[0]) * (end[1] - begin[1]) * (end[2] - begin[2]); }

  void ForEach(auto visit) const {
    for (int z = begin[0]; z < end[0]; ++z) {
      for (int y = begin[1]; y < end[1]; ++y) {
        for (int x = begin[2]; x < end[2]; ++x) visit(Pixel{plane.image, {z, y, x}, plane.channel});
      }
    }
  }

  Pixel plane;
  int begin[3], end[3];
};

// The place of a window's first NaN, or else of its first maximum.
template <typename T>
int Winner(const PoolArguments& a, const Pixel& output) {
  int winner = -1;
  Widened<T> best = 0;
  Box::Window(a, output).ForEach([&](const Pixel& input) {
    const int item = input.Item(a, false);
    const Widened<T> value = Widen(static_cast<const T*>(a.images)[item]);
    if (winner < 0 || value > best || (value != value && best == best)) winner = item, best = value;
  });
  return winner;
}

template <typename T>
void MakeEach(const PoolArguments& a, bool is_output, auto make) {
  const int size = Pixel{a.batch, {0, 0, 0}, 0}.Item(a, is_output);
  for (int64_t item = FirstItem(); item < size; item += ItemStep()) {
    static_cast<T*>(a.output)[item] = Convert<T>(make(Pixel::At(a, item, is_output), int(item)));
  }
}

template <typename T, bool kTakesMaximum>
void Pool(const PoolArguments& a) {
  const T* const images = static_cast<const T*>(a.images);
  MakeEach<T>(a, true, [&](const Pixel& output, int) -> Widened<T> {
    if (kTakesMaximum) return Widen(images[Winner<T>(a, output)]);
    const Box window = Box::Window(a, output);
    Widened<T> sum = 0;
    window.ForEach([&](const Pixel& input) { sum += Widen(images[input.Item(a, false)]); });
    return sum / window.size();
  });
}

template <typename T, bool kTakesMaximum>
void PoolGradient(const PoolArguments& a) {
  MakeEach<T>(a, false, [&](const Pixel& input, int item) {
    Widened<T> sum = 0;
    Box::Readers(a, input).ForEach([&](const Pixel& output) {
      const Widened<T> gradient = Widen(static_cast<const T*>(a.gradient)[output.Item(a, true)]);
      if (!kTakesMaximum) {
        sum += gradient / Box::Window(a, output).size();
      } else if (Winner<T>(a, output) == item) {
        sum += gradient;
      }
    });
    return sum;
  });
}

}  // namespace rillflow::cuda
