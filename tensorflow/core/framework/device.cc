#include "tensorflow/core/framework/device.h"

namespace rillflow {

Device::Device(std::string type, int index, Memory memory)
    : type_(std::move(type)),
      index_(index),
      memory_(memory),
      name_(StrCat("/job:localhost/replica:0/task:0/device:", type_, ":", index)) {}

Device::~Device() = default;

}  // namespace rillflow
