// A trainer with its own data, model and optimiser, which takes only its loss from Winnow.
#include "noisy_loss.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr int classCount = 4;
constexpr int featureCount = 16;
constexpr int batchSize = 100;
constexpr int epochs = 10;
constexpr float noiseRate = 0.4F;
constexpr float learningRate = 0.05F;

using Features = std::array<float, featureCount>;
using Logits = std::array<float, classCount>;

struct Batch {
  std::array<Features, batchSize> features;
  std::array<int, batchSize> labels;
};

/// Each class is a cloud of points round a centre of its own. A wrong label names the next class.
std::vector<Batch> simulate(int batches, float flipRate, std::mt19937 &random) {
  std::uniform_int_distribution<int> anyClass(0, classCount - 1);
  std::normal_distribution<float> scatter(0, 0.6F);
  std::bernoulli_distribution isFlipped(flipRate);
  std::vector<Batch> data(batches);
  for (Batch &batch : data)
    for (int row = 0; row < batchSize; ++row) {
      const int truth = anyClass(random);
      for (int d = 0; d < featureCount; ++d)
        batch.features[row][d] = (d % classCount == truth ? 1.0F : 0.0F) + scatter(random);
      batch.labels[row] = isFlipped(random) ? (truth + 1) % classCount : truth;
    }
  return data;
}

class LinearModel {
public:
  [[nodiscard]] Logits logits(const Features &x) const {
    Logits z{};
    for (int k = 0; k < classCount; ++k)
      z[k] = std::inner_product(x.begin(), x.end(), weights[k].begin(), 0.0F);
    return z;
  }

  /// Takes a step of gradient descent, given the gradient with respect to the logits of `x`.
  void descend(const Features &x, const Logits &gradient) {
    for (int k = 0; k < classCount; ++k)
      for (int d = 0; d < featureCount; ++d)
        weights[k][d] -= learningRate * gradient[k] * x[d];
  }

private:
  std::array<Features, classCount> weights{};
};

/// Learns from one batch, and gives its loss.
float learn(winnow::Context &context, LinearModel &model, const Batch &batch, int epoch) {
  std::array<Logits, batchSize> logits;
  for (int row = 0; row < batchSize; ++row)
    logits[row] = model.logits(batch.features[row]);

  float loss = 0;
  std::array<Logits, batchSize> gradient;
  std::array<bool, batchSize> kept;
  noisy_loss::step(context, {logits[0].data(), {batchSize, classCount}},
                   {batch.labels.data(), {batchSize}}, noiseRate, epoch, /*scale=*/1, &loss,
                   {gradient[0].data(), {batchSize, classCount}}, {kept.data(), {batchSize}});

  // A dropped row has a gradient of zero, so its backward pass can be skipped.
  for (int row = 0; row < batchSize; ++row)
    if (kept[row])
      model.descend(batch.features[row], gradient[row]);
  return loss;
}

double accuracy(const LinearModel &model, const std::vector<Batch> &data) {
  int correct = 0;
  for (const Batch &batch : data)
    for (int row = 0; row < batchSize; ++row) {
      const Logits z = model.logits(batch.features[row]);
      correct += std::ranges::max_element(z) - z.begin() == batch.labels[row];
    }
  return correct / static_cast<double>(data.size() * batchSize);
}

} // namespace

int main() try {
  std::mt19937 random(1);
  const std::vector<Batch> train = simulate(40, noiseRate, random);
  const std::vector<Batch> test = simulate(20, 0, random);

  winnow::Context context;
  LinearModel model;
  for (int epoch = 0; epoch < epochs; ++epoch) {
    double total = 0;
    for (const Batch &batch : train)
      total += learn(context, model, batch, epoch);
    std::printf("epoch %d: loss %.4f\n", epoch + 1, total / static_cast<double>(train.size()));
  }
  std::printf("test accuracy %.4f\n", accuracy(model, test));
} catch (const std::exception &error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
