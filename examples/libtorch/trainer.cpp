// A LibTorch trainer that takes only its loss from Winnow. It uses CUDA if there is a device.
#include "RobustLoss.h"

#include <torch/cuda.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/adam.h>

#include <algorithm>
#include <cstdio>
#include <exception>

namespace {

constexpr int classCount = 10;
constexpr int featureCount = 32;
constexpr int trainingRows = 8000;
constexpr int testRows = 2000;
constexpr int batchSize = 200;
constexpr int epochs = 10;
constexpr float noiseRate = 0.4F;
constexpr double learningRate = 0.01;

struct Data {
  torch::Tensor features;
  torch::Tensor labels;
};

/// Each class is a cloud of points round its centre. A wrong label is any other class.
Data simulate(const torch::Tensor &centres, int rows, float flipRate) {
  const torch::Tensor truth = torch::randint(classCount, rows, centres.options().dtype(at::kLong));
  const torch::Tensor other = (truth + torch::randint_like(truth, 1, classCount)) % classCount;
  const torch::Tensor isFlipped = torch::rand(rows, centres.options()) < flipRate;
  return {centres.index_select(0, truth) + torch::randn({rows, featureCount}, centres.options()),
          torch::where(isFlipped, other, truth)};
}

void train(torch::Device device) {
  torch::manual_seed(0);
  const torch::Tensor centres = torch::randn({classCount, featureCount}, device);
  const Data noisy = simulate(centres, trainingRows, noiseRate);
  const Data test = simulate(centres, testRows, 0);

  torch::nn::Linear model(featureCount, classCount);
  model->to(device);
  torch::optim::Adam optimizer(model->parameters(), learningRate);

  for (int epoch = 0; epoch < epochs; ++epoch) {
    const float keep = 1 - noiseRate * std::min(static_cast<float>(epoch) / 3, 1.0F);
    for (const auto &rows :
         torch::randperm(trainingRows, noisy.labels.options()).split(batchSize)) {
      optimizer.zero_grad();
      const torch::Tensor logits = model(noisy.features.index_select(0, rows));
      robustLoss(logits, noisy.labels.index_select(0, rows), keep).backward();
      optimizer.step();
    }
    finishRobustLosses();
  }

  const torch::Tensor isRight = model(test.features).argmax(1) == test.labels;
  std::printf("test accuracy %.3f on %s\n", isRight.to(at::kFloat).mean().item<float>(),
              device.str().c_str());
}

} // namespace

int main() {
  try {
    train(torch::cuda::is_available() ? torch::kCUDA : torch::kCPU);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
