#include "train/backend/fused_operations.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include "nn/eigen_backend.hpp"

namespace earshot::train {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// A contiguous tensor as a matrix, or one example of it.
Eigen::Map<Matrix> rows_of(const at::Tensor& tensor) {
  return {tensor.data_ptr<float>(), tensor.numel() / tensor.size(-1), tensor.size(-1)};
}

Eigen::Map<Matrix> example_of(const at::Tensor& tensor, std::int64_t example) {
  return {tensor.data_ptr<float>() + example * tensor.size(1) * tensor.size(2), tensor.size(1),
          tensor.size(2)};
}

float inverse_rms(const Eigen::Ref<const Eigen::RowVectorXf>& row) {
  return 1 / std::sqrt(row.array().square().mean() + nn::kVarianceFloor);
}

struct FusedNormalize : torch::autograd::Function<FusedNormalize> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input) {
    context->save_for_backward({input});
    at::Tensor output = at::empty_like(input);
    const auto from = rows_of(input);
    auto to = rows_of(output);
    for (Eigen::Index row = 0; row < from.rows(); ++row)
      to.row(row) = from.row(row) * inverse_rms(from.row(row));
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const at::Tensor input = context->get_saved_variables()[0];
    const at::Tensor output_gradient = gradients[0].contiguous();
    const at::Tensor input_gradient = at::empty_like(input);
    const auto values = rows_of(input);
    const auto from = rows_of(output_gradient);
    auto to = rows_of(input_gradient);
    for (Eigen::Index row = 0; row < values.rows(); ++row) {
      const float scale = inverse_rms(values.row(row));
      const float radial =
          from.row(row).dot(values.row(row)) * scale * scale / static_cast<float>(values.cols());
      to.row(row) = (from.row(row) - values.row(row) * radial) * scale;
    }
    return {input_gradient};
  }
};

struct FusedGelu : torch::autograd::Function<FusedGelu> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input) {
    context->save_for_backward({input});
    at::Tensor output = at::empty_like(input);
    const float* values = input.const_data_ptr<float>();
    std::transform(values, values + input.numel(), output.data_ptr<float>(),
                   [](float value) { return value * nn::gelu_gate(value); });
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const at::Tensor input = context->get_saved_variables()[0];
    const at::Tensor output_gradient = gradients[0].contiguous();
    const at::Tensor input_gradient = at::empty_like(input);
    const float* values = input.const_data_ptr<float>();
    std::transform(values, values + input.numel(), output_gradient.const_data_ptr<float>(),
                   input_gradient.data_ptr<float>(), [](float value, float gradient) {
                     const float gate = nn::gelu_gate(value);
                     const float slope = nn::kGeluSlope + 3 * nn::kGeluCubic * value * value;
                     return gradient * gate * (1 + value * (1 - gate) * slope);
                   });
    return {input_gradient};
  }
};

struct FusedRecurrence : torch::autograd::Function<FusedRecurrence> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& values, const at::Tensor& rates) {
    at::Tensor output = at::empty_like(values);
    for (std::int64_t example = 0; example < values.size(0); ++example) {
      nn::EigenBackend::State state;
      example_of(output, example) =
          nn::EigenBackend::recurrence(example_of(values, example), example_of(rates, example), state);
    }
    context->save_for_backward({values, rates, output});
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor output_gradient = gradients[0].contiguous();
    variable_list result{at::empty_like(saved[0]), at::empty_like(saved[0])};
    const auto values = rows_of(saved[0]);
    const auto rates = rows_of(saved[1]);
    const auto states = rows_of(saved[2]);
    const auto from = rows_of(output_gradient);
    auto to_values = rows_of(result[0]);
    auto to_rates = rows_of(result[1]);
    Eigen::RowVectorXf carried = Eigen::RowVectorXf::Zero(values.cols());
    for (Eigen::Index row = values.rows() - 1; row >= 0; --row) {
      carried += from.row(row);
      to_values.row(row) = carried.cwiseProduct(rates.row(row));
      if (row % saved[0].size(1) == 0) {
        to_rates.row(row) = carried.cwiseProduct(values.row(row));
        carried.setZero();
      } else {
        to_rates.row(row) = carried.cwiseProduct(values.row(row) - states.row(row - 1));
        carried -= to_values.row(row);
      }
    }
    return result;
  }
};

/// The filtering in `gated_convolution`, at one step.
class FilteredStep {
 public:
  /// `zeros` stands in for the rows past either end.
  FilteredStep(const Eigen::Map<Matrix>& input, const Eigen::Map<Matrix>& taps, int dilation,
               Eigen::Index step, const Eigen::RowVectorXf& zeros)
      : before_(step >= dilation ? input.row(step - dilation).data() : zeros.data()),
        now_(input.row(step).data()),
        after_(step + dilation < input.rows() ? input.row(step + dilation).data() : zeros.data()),
        taps_(taps.data()),
        width_(taps.cols()) {}

  float operator[](Eigen::Index channel) const {
    return before_[channel] * taps_[channel] + now_[channel] * taps_[width_ + channel] +
           after_[channel] * taps_[2 * width_ + channel];
  }

 private:
  const float* before_;
  const float* now_;
  const float* after_;
  const float* taps_;
  Eigen::Index width_;
};

struct FusedGatedConvolution : torch::autograd::Function<FusedGatedConvolution> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& taps,
                            int dilation) {
    context->save_for_backward({input, taps});
    context->saved_data["dilation"] = dilation;
    at::Tensor output = at::empty({input.size(0), input.size(1), input.size(2) / 2}, input.options());
    for (std::int64_t example = 0; example < input.size(0); ++example) {
      forward_example(example_of(input, example), rows_of(taps), dilation, example_of(output, example));
    }
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto dilation = static_cast<int>(context->saved_data["dilation"].toInt());
    const at::Tensor output_gradient = gradients[0].contiguous();
    const at::Tensor input_gradient = at::empty_like(saved[0]);
    const at::Tensor taps_gradient = at::zeros_like(saved[1]);
    for (std::int64_t example = 0; example < saved[0].size(0); ++example) {
      backward_example(example_of(saved[0], example), rows_of(saved[1]), dilation,
                       example_of(output_gradient, example), example_of(input_gradient, example),
                       rows_of(taps_gradient));
    }
    return {input_gradient, taps_gradient, at::Tensor()};
  }

  static void forward_example(const Eigen::Map<Matrix>& input, const Eigen::Map<Matrix>& taps, int dilation,
                              Eigen::Map<Matrix> output) {
    const Eigen::RowVectorXf zeros = Eigen::RowVectorXf::Zero(input.cols());
    const Eigen::Index half = output.cols();
    for (Eigen::Index step = 0; step < input.rows(); ++step) {
      const FilteredStep filtered(input, taps, dilation, step, zeros);
      float* gated = output.row(step).data();
#pragma omp simd
      for (Eigen::Index channel = 0; channel < half; ++channel) {
        const float gate = filtered[channel];
        gated[channel] = (gate > 0 ? gate : 0) * filtered[half + channel];
      }
    }
  }

  static void backward_example(const Eigen::Map<Matrix>& input, const Eigen::Map<Matrix>& taps, int dilation,
                               const Eigen::Map<Matrix>& output_gradient, Eigen::Map<Matrix> input_gradient,
                               Eigen::Map<Matrix> taps_gradient) {
    const Eigen::Index half = output_gradient.cols();
    const Eigen::RowVectorXf zeros = Eigen::RowVectorXf::Zero(input.cols());
    Eigen::RowVectorXf gradient(input.cols());
    input_gradient.setZero();
    for (Eigen::Index step = 0; step < input.rows(); ++step) {
      const FilteredStep filtered(input, taps, dilation, step, zeros);
      const float* outer = output_gradient.row(step).data();
      float* inner = gradient.data();
#pragma omp simd
      for (Eigen::Index channel = 0; channel < half; ++channel) {
        const float gate = filtered[channel];
        const float passed = outer[channel] * static_cast<float>(gate > 0);
        inner[channel] = passed * filtered[half + channel];
        inner[half + channel] = passed * gate;
      }
      for (Eigen::Index tap = 0; tap < 3; ++tap) {
        const Eigen::Index source = step + (tap - 1) * dilation;
        if (source < 0 || source >= input.rows()) continue;
        input_gradient.row(source) += gradient.cwiseProduct(taps.row(tap));
        taps_gradient.row(tap) += gradient.cwiseProduct(input.row(source));
      }
    }
  }
};

}  // namespace

at::Tensor fused_normalize(const at::Tensor& input) { return FusedNormalize::apply(input.contiguous()); }

at::Tensor fused_gelu(const at::Tensor& input) { return FusedGelu::apply(input.contiguous()); }

at::Tensor fused_recurrence(const at::Tensor& values, const at::Tensor& rates) {
  return FusedRecurrence::apply(values.contiguous(), rates.contiguous());
}

at::Tensor fused_gated_convolution(const at::Tensor& input, const at::Tensor& taps, int dilation) {
  return FusedGatedConvolution::apply(input.contiguous(), taps, dilation);
}

}  // namespace earshot::train
