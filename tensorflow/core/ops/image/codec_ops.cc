// Image files as ops. Each decoder goes by the data and not by its own name, as in TensorFlow,
// since a file called x.jpg is often a PNG.
#include "tensorflow/core/formats/images/codecs.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow::image {
namespace {

// What a decoder does with the axis of frames.
enum class Frames { kOnlyOne, kAlways, kIfAnimated };

const AttrValue* AttrIfAny(const OpContext& context, std::string_view name) {
  return context.op().FindAttr(name) >= 0 ? &context.attr(name) : nullptr;
}

int Channels(const OpContext& context) {
  const AttrValue* attr = AttrIfAny(context, "channels");
  const int64_t channels = attr ? attr->as_int() : 3;
  RF_REQUIRE(channels == 0 || channels == 1 || channels == 3 || channels == 4,
             "channels must be 0, 1, 3 or 4, but is ", channels);
  return channels;
}

JpegReading JpegSettings(const KernelContext& context) {
  if (!AttrIfAny(context, "ratio")) return {};
  const int64_t ratio = context.attr("ratio").as_int();
  RF_REQUIRE(ratio == 1 || ratio == 2 || ratio == 4 || ratio == 8,
             "ratio must be 1, 2, 4 or 8, but is ", ratio);
  return {static_cast<int>(ratio),
          context.attr("fancy_upscaling").as_bool(),
          context.attr("dct_method").as_string() == "INTEGER_ACCURATE",
          context.attr("try_recover_truncated").as_bool(),
          context.attr("acceptable_fraction").as_float(),
          context.num_inputs() > 1 ? context.input(1).ToInts() : Dims()};
}

// To [0, 1] or to 16 bits. As in TensorFlow, only a PNG's new low byte repeats the high one.
Tensor Rescaled(const Tensor& image, DType dtype, bool is_png) {
  if (image.dtype() == dtype) return image;
  const Tensor result = nested::Converted(image, dtype);
  if (dtype == DType::kUInt16) {
    for (uint16_t& level : std::span(result.mutable_data<uint16_t>(), result.size()))
      level *= 256 + is_png;
  } else {
    const float scale = 1.0f / (image.dtype() == DType::kUInt8 ? UINT8_MAX : UINT16_MAX);
    for (float& level : std::span(result.mutable_data<float>(), result.size())) level *= scale;
  }
  return result;
}

void DecodeCpu(KernelContext& context, Frames frames) {
  const std::string& file = *context.input(0).data<std::string>();
  const AttrValue* expands = AttrIfAny(context, "expand_animations");
  const bool wants_first = expands && !expands->as_bool();
  RF_REQUIRE(context.num_inputs() == 1 || IsJpeg(file), "the data is not a JPEG file");
  Tensor image = DecodeImage(file, {Channels(context), context.output_dtype(0) != DType::kUInt8,
                                    wants_first, JpegSettings(context)});
  if (image.rank() == 3 && frames == Frames::kAlways) {
    image = image.Reshaped(Concatenate({1}, image.shape()));
  } else if (image.rank() == 4 && (wants_first || frames == Frames::kOnlyOne)) {
    RF_REQUIRE(wants_first || image.dim(0) == 1, "the file has ", image.dim(0),
               " frames; read it with tf.io.decode_image or tf.io.decode_gif");
    image = image.View(0, image.shape().Slice(1));
  }
  context.set_output(0, Rescaled(image, context.output_dtype(0), file.starts_with("\x89PNG")));
}

OpDef& Decoder(std::string_view name, std::string_view rest, Frames frames = Frames::kOnlyOne) {
  const bool has_dtype = rest.find("dtype") != rest.npos;
  const auto shape = [frames](ShapeContext& context) {
    WithRank(context.shape(0), 0, "contents");
    Shape shape = {kUnknownDim, kUnknownDim, Channels(context) ? Channels(context) : kUnknownDim};
    if (context.num_inputs() > 1) {
      RequireShape(context, 1, {4}, "crop_window");
      if (const auto window = context.IntsInput(1); window && (*window)[2] > 0 && (*window)[3] > 0)
        shape[0] = (*window)[2], shape[1] = (*window)[3];
    }
    if (frames == Frames::kIfAnimated && context.attr("expand_animations").as_bool()) return;
    context.set_output_shape(0,
                             frames == Frames::kAlways ? Concatenate({kUnknownDim}, shape) : shape);
  };
  OpDef& op =
      Op(StrCat(name, "(contents: string", rest, ") -> image: ", has_dtype ? "dtype" : "uint8"));
  if (has_dtype) op.Types("dtype", DType::kUInt8 | DType::kUInt16 | DType::kFloat32);
  return op.Traits(kMayBlock)
      .Shape(shape)
      .Cpu([frames](KernelContext& context) { DecodeCpu(context, frames); })
      .NoGrad();
}

void JpegShape(ShapeContext& context) {
  const Shape shape = WithRank(context.shape(0), 3, "the image");
  const AttrValue* format = AttrIfAny(context, "format");
  const std::string_view name = format ? std::string_view(format->as_string()) : "";
  RF_REQUIRE((Compatible(shape[2], 1) && name != "rgb") ||
                 (Compatible(shape[2], 3) && name != "grayscale"),
             "a JPEG has 1 channel for grayscale or 3 for rgb, but the image has shape ", shape);
  if (context.num_inputs() > 1) WithRank(context.shape(1), 0, "quality");
  ScalarOutputs(context);
}

void EncodeJpegCpu(KernelContext& context) {
  JpegWriting settings;
  if (context.num_inputs() > 1) {
    settings.quality = context.input(1).IntAt(0);
  } else {
    settings = {context.attr("quality").as_int(),
                context.attr("progressive").as_bool(),
                context.attr("optimize_size").as_bool(),
                context.attr("chroma_downsampling").as_bool(),
                context.attr("density_unit").as_string() == "cm",
                context.attr("x_density").as_int(),
                context.attr("y_density").as_int(),
                context.attr("xmp_metadata").as_string()};
  }
  *context.output().mutable_data<std::string>() = EncodeJpeg(context.input(0), settings);
}

void PngShape(ShapeContext& context) {
  const Shape& shape = context.shape(0);
  RequireMinRank(shape, 3, "the image");
  RF_REQUIRE(shape.dim(-1) != 0 && shape.dim(-1) <= 4,
             "a PNG has 1 to 4 channels, but the image has shape ", shape);
  const int64_t compression = context.attr("compression").as_int();
  RF_REQUIRE(compression >= -1 && compression <= 9, "compression must be in [-1, 9], but is ",
             compression);
  context.set_output_shape(0, shape.Slice(0, -3));
}

void EncodePngCpu(KernelContext& context) {
  const Shape shape = context.shape(0).Slice(-3);
  for (int64_t i = 0; i < context.output().size(); ++i) {
    context.output().mutable_data<std::string>()[i] =
        EncodePng(context.input(0).View(i * shape.num_elements(), shape),
                  context.attr("compression").as_int());
  }
}

RF_OP_FAMILY(Codecs) {
  constexpr std::string_view kTyped = "; channels: int = 0, dtype: type = uint8";
  constexpr std::string_view kJpeg =
      "; channels: int = 0, ratio: int = 1, fancy_upscaling: bool = true,"
      " try_recover_truncated: bool = false, acceptable_fraction: float = 1,"
      " dct_method: {'', 'INTEGER_FAST', 'INTEGER_ACCURATE'} = ''";
  Decoder("DecodeJpeg", kJpeg);
  Decoder("DecodeAndCropJpeg", StrCat(", crop_window: int32", kJpeg));
  Decoder("DecodePng", kTyped);
  Decoder("DecodeJxl", kTyped);
  Decoder("DecodeBmp", "; channels: int = 0");
  Decoder("DecodeGif", "", Frames::kAlways);
  Decoder("DecodeWebP", kTyped, Frames::kAlways);
  Decoder("DecodeImage", StrCat(kTyped, ", expand_animations: bool = true"), Frames::kIfAnimated);
  Op("ExtractJpegShape(contents: string; output_type: type = int32) -> image_shape: output_type")
      .Types("output_type", kIndices)
      .Shape([](ShapeContext& context) {
        WithRank(context.shape(0), 0, "contents");
        context.set_output_shape(0, {3});
      })
      .Cpu([](KernelContext& context) {
        const Shape shape = ShapeOfJpeg(*context.input(0).data<std::string>());
        nested::ConvertInto(Tensor::Ints(shape.dims()), context.output());
      })
      .NoGrad();
  for (std::string_view start :
       {"EncodeJpeg(image: uint8; format: {'', 'grayscale', 'rgb'} = '', quality: int = 95,"
        " progressive: bool = false, optimize_size: bool = false, chroma_downsampling: bool = true,"
        " density_unit: {'in', 'cm'} = 'in', x_density: int = 300, y_density: int = 300,"
        " xmp_metadata: string = ''",
        "EncodeJpegVariableQuality(images: uint8, quality: int32"}) {
    Op(StrCat(start, ") -> contents: string")).Shape(JpegShape).Cpu(EncodeJpegCpu).NoGrad();
  }
  Op("EncodePng(image: T; compression: int = -1) -> contents: string")
      .Types("T", DType::kUInt8 | DType::kUInt16)
      .Shape(PngShape)
      .Cpu(EncodePngCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::image
